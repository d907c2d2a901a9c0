//! Which of the changed lines and branches the tests execute.

mod jacoco;

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::Serialize;

pub use jacoco::Reports;

use super::diff::FileDiff;
use super::evidence::{Evidence, State, Verdict, branches, has_code};
use crate::graph::{Key, Kind};
use crate::syntax::Declaration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Counts {
    pub covered: u32,
    /// No test runs these.
    pub uncovered: u32,
    /// A test may run these, but nothing shows that one does.
    pub unknown: u32,
}

impl Counts {
    pub fn total(self) -> u32 {
        self.covered + self.uncovered + self.unknown
    }

    /// Of those that are known.
    pub fn percent(self) -> Option<f64> {
        let known = self.covered + self.uncovered;
        (known > 0).then(|| f64::from(self.covered) * 100.0 / f64::from(known))
    }

    /// What is not known counts as not covered, so that a missing report passes no threshold.
    pub fn meets(self, percent: f64) -> bool {
        f64::from(self.covered) * 100.0 >= percent * f64::from(self.total())
    }
}

impl From<State> for Counts {
    fn from(state: State) -> Self {
        let one = |of: State| u32::from(state == of);
        Self { covered: one(State::Covered), uncovered: one(State::Uncovered), unknown: one(State::Unknown) }
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |all, one| Self {
            covered: all.covered + one.covered,
            uncovered: all.uncovered + one.uncovered,
            unknown: all.unknown + one.unknown,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub state: State,
    pub branches: Counts,
}

impl Line {
    fn new(state: State) -> Self {
        Self { state, branches: Counts::default() }
    }
}

/// Neighbouring lines of one member that lack coverage in the same way.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gap {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
    /// `covered` for a line that runs although one of its branches does not.
    pub state: State,
    pub member: Option<String>,
    /// The existing test to extend.
    pub nearest_test: Option<String>,
}

pub struct FileCoverage {
    pub file: u32,
    /// The changed lines that have code.
    pub lines: BTreeMap<u32, Line>,
    pub gaps: Vec<Gap>,
}

/// A member with changed lines.
struct Member {
    declaration: Declaration,
    verdicts: Vec<Verdict>,
    reaching: RoaringBitmap,
}

impl Evidence<'_> {
    /// An entry for each of `diffs`. With `reports`, they decide what ran; the records only help to name tests.
    pub fn coverage(&self, diffs: &[&FileDiff], reports: Option<&Reports>) -> Vec<FileCoverage> {
        let touched = |diff: &&FileDiff| {
            let mut all = self.comparison.head.unit(diff.file).shape().declarations;
            all.retain(|one| !one.statements.is_empty() && diff.changed.range_cardinality(span(one)) > 0);
            all
        };
        let declarations: Vec<Vec<Declaration>> = diffs.iter().map(touched).collect();
        let mut reaching = self.reaching(&declarations.iter().flatten().map(Key::of).collect::<Vec<_>>()).into_iter();
        let file = |(diff, declarations): (&&FileDiff, Vec<Declaration>)| {
            let member = |(declaration, reaching)| Member {
                verdicts: self.statements(diff.file, &declaration, &reaching),
                declaration,
                reaching,
            };
            let members: Vec<Member> = declarations.into_iter().zip(&mut reaching).map(member).collect();
            let mut lines = BTreeMap::new();
            match reports.map(|reports| reports.lines(self.comparison, diff.file)) {
                Some(Some(all)) => lines.extend(all.into_iter().filter(|(line, _)| diff.changed.contains(*line))),
                _ if self.comparison.head.unit(diff.file).outline().language.is_none() => {
                    let written = diff.changed.iter().filter(|line| !diff.new[*line as usize - 1].trim().is_empty());
                    lines.extend(written.map(|line| (line, Line::new(State::Unknown))));
                }
                reported => {
                    let state = |verdict: &Verdict| if reported.is_some() { State::Unknown } else { verdict.state };
                    let states = |member: &Member| member.verdicts.iter().map(state).collect::<Vec<_>>();
                    members.iter().for_each(|one| add_lines(&mut lines, diff, &one.declaration, &states(one)));
                }
            }
            FileCoverage { file: diff.file, gaps: self.gaps(diff.file, &lines, &members), lines }
        };
        diffs.iter().zip(declarations).map(file).collect()
    }

    fn gaps(&self, file: u32, lines: &BTreeMap<u32, Line>, members: &[Member]) -> Vec<Gap> {
        let member_at = |line: u32| {
            let around = (0..members.len()).filter(|at| span(&members[*at].declaration).contains(&line));
            around.min_by_key(|at| members[*at].declaration.last_line - members[*at].declaration.first_line)
        };
        let lines: Vec<_> = lines.iter().map(|(number, line)| (*number, *line, member_at(*number))).collect();
        let is_gap = |line: &Line| line.state != State::Covered || line.branches.uncovered > 0;
        let runs = lines.chunk_by(|(_, one, ours), (_, other, theirs)| {
            ours == theirs && one.state == other.state && one.state != State::Covered
        });
        let gap = |run: &[(u32, Line, Option<usize>)]| {
            let (first_line, line, member) = run[0];
            let member = member.map(|at| &members[at]);
            let nearest =
                member.and_then(|one| self.nearest(file, &one.declaration, &self.near(file, one, first_line)));
            Gap {
                path: self.comparison.head.path(file).into(),
                first_line,
                last_line: run[run.len() - 1].0,
                state: line.state,
                member: member.map(|member| member.declaration.label.to_string()),
                nearest_test: nearest.map(|test| self.selection.id(test).to_string()),
            }
        };
        let mut gaps: Vec<Gap> = runs.filter(|run| is_gap(&run[0].1)).map(gap).collect();
        // An untaken arm whose own lines follow as a gap is one thing to fix, not two.
        let starts: RoaringBitmap =
            gaps.iter().filter(|gap| gap.state == State::Uncovered).map(|gap| gap.first_line).collect();
        gaps.retain(|gap| gap.state != State::Covered || !starts.contains(gap.last_line + 1));
        gaps
    }

    /// The tests that come closest to a line: up to the last statement before it, to its member, or to its class.
    fn near(&self, file: u32, member: &Member, line: u32) -> RoaringBitmap {
        let earlier = member.declaration.statements.iter().zip(&member.verdicts).rev();
        let mut nearby = earlier.filter(|(statement, _)| statement.first_line <= line).map(|(_, of)| &of.nearby);
        let found = nearby.find(|tests| !tests.is_empty()).or(Some(&member.reaching).filter(|tests| !tests.is_empty()));
        found.cloned().unwrap_or_else(|| {
            let class = self.comparison.head.unit(file).outline().types.first().map(|top| top.id());
            let keys = Vec::from_iter(class.map(|class| Key::new(Kind::Type, class)));
            self.selection.graph.reaching(&self.comparison.roster, &keys).pop().unwrap_or_default()
                & &self.comparison.roster.all
        })
    }
}

fn span(declaration: &Declaration) -> std::ops::RangeInclusive<u32> {
    declaration.first_line..=declaration.last_line
}

/// Counts each changed statement once, at the first of its own lines that changed, and each changed branch.
pub(super) fn add_lines(lines: &mut BTreeMap<u32, Line>, diff: &FileDiff, declaration: &Declaration, states: &[State]) {
    let mut counted = vec![None; states.len()];
    for (index, statement) in declaration.statements.iter().enumerate().filter(|(at, _)| has_code(declaration, *at)) {
        let is_own = |line: &u32| {
            let mut blocks = declaration.children(index).map(|block| &declaration.statements[block]);
            *line == statement.first_line || !blocks.any(|block| (block.first_line..=block.last_line).contains(line))
        };
        counted[index] = diff.changed.range(statement.first_line..=statement.last_line).find(is_own);
        if let Some(number) = counted[index] {
            let line = lines.entry(number).or_insert(Line::new(states[index]));
            line.state = line.state.max(states[index]);
        }
    }
    for branch in branches(declaration, &diff.new) {
        let opens_here = diff.changed.contains(branch.line).then_some(counted[branch.first]).flatten();
        if let Some(line) = counted[branch.owner].or(opens_here).and_then(|number| lines.get_mut(&number)) {
            line.branches = [line.branches, states[branch.first].into()].into_iter().sum();
        }
    }
}
