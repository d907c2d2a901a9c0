//! What someone who is about to write tests for a class needs to know.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::coverage::{Counts, add_lines};
use super::declared::{classes, member_node};
use super::evidence::{Evidence, State, Verdict, branches, has_code};
use super::surroundings::{Collaborator, TestFile, collaborators, test_file, unused};
use crate::graph::{Key, Reading};
use crate::repo::file_stem;
use crate::resolve::{ClassId, Program};
use crate::syntax::{Declaration, DeclarationKind, Flags, MemberDecl, mix};

#[derive(Debug, thiserror::Error)]
pub enum BriefError {
    #[error("no Java or Groovy class is named {0}; give its name, with or without the package, or its file")]
    Unknown(String),
    #[error("several classes are named {name}; give one of these files: {}", files.join(", "))]
    Ambiguous { name: String, files: Vec<String> },
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Brief {
    pub class: String,
    pub path: String,
    pub module: String,
    pub test_file: TestFile,
    /// The class and those inside it that have code. The lines and branches are theirs too.
    pub classes: Counts,
    pub lines: Counts,
    pub branches: Counts,
    pub test_count: u64,
    /// The tests that run the class, or that have no valid record and can reach it.
    pub tests: Vec<String>,
    pub method_count: usize,
    /// Those that a test can call, and private ones with a gap. The ones with gaps come first.
    pub methods: Vec<Method>,
    pub collaborators: Vec<Collaborator>,
    /// Private members that nothing leads to.
    pub unreachable: Vec<String>,
    /// Other methods that no code in the repository calls.
    pub uncalled: Vec<String>,
    /// Tests of one test class that run the same statements of this class. They may be worth merging or
    /// parameterizing; they may also check different things.
    pub same_coverage: Vec<Vec<String>>,
    /// The command that runs the tests.
    pub run: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Method {
    #[serde(flatten)]
    pub entry: Way,
    pub branches: Vec<Way>,
}

/// A method's entry or one of its branches, with the tests that take it.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Way {
    pub line: u32,
    /// The method's signature, or the line that opens the branch.
    pub code: String,
    pub state: State,
    pub test_count: u64,
    pub tests: Vec<String>,
}

impl Method {
    fn is_covered(&self) -> bool {
        self.branches.iter().chain([&self.entry]).all(|way| way.state == State::Covered)
    }
}

struct Member<'p> {
    class: ClassId,
    decl: &'p MemberDecl,
    declaration: &'p Declaration,
    verdicts: Vec<Verdict>,
}

impl Evidence<'_> {
    /// Unless `is_verbose`, long lists of tests are cut short. The command is left to the caller.
    pub fn brief(&self, name: &str, is_verbose: bool) -> Result<Brief, BriefError> {
        let head = &self.comparison.head;
        let program = Program::new(head);
        let class = self.find_class(&program, name)?;
        let inside: Vec<ClassId> = classes(&program, class.file)
            .filter(|inner| program.enclosing(*inner).any(|outer| outer == class))
            .collect();
        let (shape, text) = (head.unit(class.file).shape(), self.comparison.whole(class.file));
        let declarations: FxHashMap<Key, &Declaration> =
            shape.declarations.iter().map(|one| (Key::of(one), one)).collect();
        let all: Vec<_> = inside.iter().flat_map(|class| program.members(*class)).collect();
        let keys: Vec<Key> = all.iter().map(|(member, _)| member_node(&program, *member)).collect();
        let (mut members, mut tests) = (Vec::new(), RoaringBitmap::new());
        for (((member, decl), key), reaching) in all.into_iter().zip(&keys).zip(self.reaching(&keys)) {
            let declaration = declarations[key];
            let verdicts = self.statements(class.file, declaration, &reaching);
            let has_run = verdicts.first().map(|entry| &entry.tests);
            tests |= has_run.into_iter().fold(reaching & &self.undecided, |all, more| all | more);
            members.extend((!verdicts.is_empty()).then_some(Member {
                class: member.class,
                decl,
                declaration,
                verdicts,
            }));
        }
        let (mut lines, mut states) = (BTreeMap::new(), BTreeMap::new());
        for Member { class, declaration, verdicts, .. } in &members {
            add_lines(
                &mut lines,
                &text,
                declaration,
                &verdicts.iter().map(|verdict| verdict.state).collect::<Vec<_>>(),
            );
            let state = states.entry(class.index).or_insert(State::Uncovered);
            *state = verdicts[0].state.max(*state);
        }
        let limit = |few: usize| if is_verbose { usize::MAX } else { few };
        let method = |member: &Member<'_>| self.method(&program, class, member, &text.new, limit(2));
        let mut methods: Vec<Method> = members.iter().filter_map(method).collect();
        methods.sort_by_key(|method| (method.is_covered(), method.entry.line));
        let (unreachable, uncalled) = unused(&program, &self.selection.graph, &inside);
        Ok(Brief {
            class: program.decl(class).binary.to_string(),
            path: head.path(class.file).into(),
            module: head.module_dir(class.file).into(),
            test_file: test_file(&program, head, class),
            classes: states.into_values().map(Counts::from).sum(),
            lines: lines.values().map(|line| line.state.into()).sum(),
            branches: lines.values().map(|line| line.branches).sum(),
            test_count: tests.len(),
            tests: self.ids(&tests, limit(64)),
            method_count: methods.len(),
            methods,
            collaborators: collaborators(&program, &self.selection.graph, class, &keys),
            unreachable,
            uncalled,
            same_coverage: self.same_coverage(&members, limit(8)),
            run: None,
        })
    }

    fn find_class(&self, program: &Program<'_>, typed: &str) -> Result<ClassId, BriefError> {
        let head = &self.comparison.head;
        let file = self.comparison.project.repo.relative_path(typed.trim().as_ref()).and_then(|path| head.file(&path));
        let name = file.map_or(typed.trim().trim_end_matches(".java").trim_end_matches(".groovy"), |file| {
            file_stem(head.path(file))
        });
        let name = name.replace('$', ".");
        let fits = |class: &ClassId| {
            let binary = program.decl(*class).binary.replace('$', ".");
            program.outline(class.file).language.is_some()
                && binary.strip_suffix(&name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let among = |is_candidate: &dyn Fn(u32) -> bool| {
            let sources =
                head.files().filter(|file| is_candidate(*file) && head.unit(*file).traits.reading() == Reading::Source);
            Some(sources.flat_map(|file| classes(program, file)).filter(fits).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        // A class is mostly in the file of its name, which spares reading every outline.
        let found = match file {
            Some(file) => among(&|other| other == file),
            None => among(&|file| name.split('.').any(|part| part == file_stem(head.path(file))))
                .or_else(|| among(&|_| true)),
        };
        match &found.unwrap_or_default()[..] {
            [] => Err(BriefError::Unknown(typed.into())),
            [class] => Ok(*class),
            all => Err(BriefError::Ambiguous {
                name: typed.into(),
                files: all.iter().map(|class| head.path(class.file).into()).collect(),
            }),
        }
    }

    fn method(
        &self,
        program: &Program<'_>,
        top: ClassId,
        member: &Member<'_>,
        text: &[String],
        limit: usize,
    ) -> Option<Method> {
        let Member { class, decl, declaration, verdicts } = member;
        if !matches!(declaration.kind, DeclarationKind::Method | DeclarationKind::Constructor) {
            return None;
        }
        let way = |line: u32, code: String, Verdict { state, tests, .. }: &Verdict| Way {
            line,
            code,
            state: *state,
            test_count: tests.len(),
            tests: self.ids(tests, limit),
        };
        let branch = |branch: &super::evidence::Branch| {
            let code = text.get(branch.line as usize - 1).map_or("", |line| line.trim_matches([' ', '\t', '{', '}']));
            way(branch.line, code.into(), &verdicts[branch.first])
        };
        let inner = program.decl(*class).binary.strip_prefix(&format!("{}$", program.decl(top).binary));
        let owner = inner.map(|inner| format!("{inner}.")).unwrap_or_default();
        let is_private = decl.flags.has(Flags::PRIVATE);
        let signature = format!("{}{owner}{}", if is_private { "private " } else { "" }, declaration.label);
        let method = Method {
            entry: way(declaration.first_line, signature, &verdicts[0]),
            branches: branches(declaration, text).iter().map(branch).collect(),
        };
        let has_gap = method.branches.iter().chain([&method.entry]).any(|way| way.state == State::Uncovered);
        (!decl.flags.has(Flags::IMPLICIT) && (!is_private || has_gap)).then_some(method)
    }

    /// The largest groups first, at most `limit` of them.
    fn same_coverage(&self, members: &[Member<'_>], limit: usize) -> Vec<Vec<String>> {
        let roster = &self.comparison.roster;
        let (mut prints, mut takers) = (vec![0; roster.lane_count()], RoaringBitmap::new());
        for Member { declaration, verdicts, .. } in members {
            let mut last = None;
            for (index, verdict) in verdicts.iter().enumerate().filter(|(index, _)| has_code(declaration, *index)) {
                if last.replace(&verdict.tests) != Some(&verdict.tests) {
                    let statement = mix(declaration.id, index as u64);
                    verdict.tests.iter().for_each(|test| prints[test as usize] = mix(prints[test as usize], statement));
                }
            }
            // Tests that only create or initialize the class say nothing about it.
            if declaration.kind == DeclarationKind::Method {
                takers |= &verdicts[0].tests;
            }
        }
        if takers.len() < 2 {
            return Vec::new();
        }
        // Tests that meet the class only on their way elsewhere are alike here by accident.
        let users = members.iter().flat_map(|member| self.selection.graph.incoming(Key::of(member.declaration)));
        let users: FxHashSet<u32> = users.filter_map(|arrow| arrow.file).collect();
        let mut groups: BTreeMap<(u32, u64), RoaringBitmap> = BTreeMap::new();
        for test in takers.iter().filter(|test| users.contains(&roster.lane(*test).file)) {
            groups.entry((roster.lane(test).file, prints[test as usize])).or_default().insert(test);
        }
        let mut groups: Vec<RoaringBitmap> = groups.into_values().filter(|group| group.len() > 1).collect();
        groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group.min()));
        groups.iter().take(limit).map(|group| self.ids(group, usize::MAX)).collect()
    }
}
