//! Aligns the statements of two versions of a member.

use gix::diff::blob::{Algorithm, Diff, InternedInput};

use crate::syntax::{Declaration, StatementKind, mix};

/// A run of statements that was replaced, removed or inserted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hunk {
    pub old: Side,
    pub new: Side,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Side {
    /// The statements that differ, with those nested in them, as a range of indexes.
    pub edited: std::ops::Range<u32>,
    /// A test meets the hunk only if it runs one of these: the edited statements, or those beside an empty range.
    pub places: Vec<u32>,
}

#[derive(Debug, Default)]
pub struct Alignment {
    pub hunks: Vec<Hunk>,
    /// Pairs of an old and a new statement that are the same but for the blocks in them.
    pub kept: Vec<(u32, u32)>,
}

/// Whether two bodies compile to the same behaviour.
pub fn is_same_body(old: &Declaration, new: &Declaration) -> bool {
    old.body == new.body
        && old.statements.iter().map(|old| old.binding).eq(new.statements.iter().map(|new| new.binding))
}

pub fn align(old: &Declaration, new: &Declaration) -> Alignment {
    let mut alignment = Alignment::default();
    if is_same_body(old, new) {
        alignment.kept = (0..old.statements.len() as u32).map(|index| (index, index)).collect();
    } else if old.statements.is_empty() || new.statements.is_empty() {
        alignment.hunks.push(Hunk { old: whole(old), new: whole(new) });
    } else {
        Aligner { old, new, alignment: &mut alignment }.blocks(0, 0, (0, 0));
        // Only which variable a name stands for differs, as when two parameters swap names.
        if alignment.hunks.is_empty() {
            alignment.hunks.push(Hunk { old: whole(old), new: whole(new) });
        }
    }
    alignment
}

pub fn whole(declaration: &Declaration) -> Side {
    Side {
        edited: 0..declaration.statements.len() as u32,
        places: Vec::from_iter((!declaration.statements.is_empty()).then_some(0)),
    }
}

struct Aligner<'a> {
    old: &'a Declaration,
    new: &'a Declaration,
    alignment: &'a mut Alignment,
}

fn own_hash(declaration: &Declaration, index: usize) -> u64 {
    let statement = &declaration.statements[index];
    mix(mix(statement.syntax, statement.binding), declaration.children(index).count() as u64)
}

fn full_hash(declaration: &Declaration, index: usize) -> u64 {
    let all = &declaration.statements[index..=index + declaration.statements[index].nested as usize];
    all.iter()
        .fold(0, |hash, statement| mix(mix(hash, statement.syntax), mix(statement.binding, statement.nested.into())))
}

/// The differing ranges of two lists.
fn differences(old: impl Iterator<Item = u64>, new: impl Iterator<Item = u64>) -> Vec<[std::ops::Range<usize>; 2]> {
    let mut input = InternedInput::default();
    input.update_before(old);
    input.update_after(new);
    let widen = |range: std::ops::Range<u32>| range.start as usize..range.end as usize;
    Diff::compute(Algorithm::Myers, &input).hunks().map(|hunk| [widen(hunk.before), widen(hunk.after)]).collect()
}

impl Aligner<'_> {
    /// `parents` are the statements that hold the two blocks.
    fn blocks(&mut self, old_block: usize, new_block: usize, parents: (usize, usize)) {
        self.alignment.kept.push((old_block as u32, new_block as u32));
        let (old, new): (Vec<usize>, Vec<usize>) =
            (self.old.children(old_block).collect(), self.new.children(new_block).collect());
        // Whole statements are matched first, so that two alike on the outside are not confused.
        let mut unmatched = Vec::new();
        for [before, after] in
            differences(old.iter().map(|at| full_hash(self.old, *at)), new.iter().map(|at| full_hash(self.new, *at)))
        {
            let outsides = (
                old[before.clone()].iter().map(|at| own_hash(self.old, *at)),
                new[after.clone()].iter().map(|at| own_hash(self.new, *at)),
            );
            let shifted = |range: std::ops::Range<usize>, by: usize| range.start + by..range.end + by;
            unmatched.extend(
                differences(outsides.0, outsides.1)
                    .into_iter()
                    .map(|[a, b]| [shifted(a, before.start), shifted(b, after.start)]),
            );
        }
        let (mut next_old, mut next_new) = (0, 0);
        for [before, after] in unmatched.into_iter().chain([[old.len()..old.len(), new.len()..new.len()]]) {
            for (&old_index, &new_index) in old[next_old..before.start].iter().zip(&new[next_new..after.start]) {
                self.alignment.kept.push((old_index as u32, new_index as u32));
                for (old_block, new_block) in self.old.children(old_index).zip(self.new.children(new_index)) {
                    self.blocks(old_block, new_block, (old_index, new_index));
                }
            }
            (next_old, next_new) = (before.end, after.end);
            if !before.is_empty() || !after.is_empty() {
                let hunk =
                    Hunk { old: side(self.old, &old, before, parents.0), new: side(self.new, &new, after, parents.1) };
                self.alignment.hunks.push(hunk);
            }
        }
    }
}

fn side(declaration: &Declaration, siblings: &[usize], range: std::ops::Range<usize>, parent: usize) -> Side {
    debug_assert!(siblings.iter().all(|index| declaration.statements[*index].kind != StatementKind::Block));
    if let [first, .., last] | [first @ last] = siblings[range.clone()] {
        let places = siblings[range].iter().map(|index| *index as u32).collect();
        return Side { edited: first as u32..last as u32 + 1 + declaration.statements[last].nested, places };
    }
    // Whoever reaches the place goes on to the next statement; at the end, it has come through the last one.
    let beside = siblings.get(range.start).or(siblings.last()).copied().unwrap_or(parent) as u32;
    Side { edited: beside..beside, places: vec![beside] }
}
