//! Carries the records of several maps over to one tree.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::format::Draft;
use super::{About, Access, Coverage, FileCoverage, Hits, Map, MappedFile, Record};
use crate::graph::{Roster, Tree, identity};
use crate::syntax::DeclarationKind;

/// A map, and for each of its records the number that it gets, if it is kept.
struct Source<'m> {
    coverage: Coverage<'m>,
    numbers: Vec<Option<u32>>,
}

impl<'m> Source<'m> {
    fn new(map: &'m Map, tree: &Tree) -> Self {
        let has_changed =
            |file: &&MappedFile| tree.file(&file.path).is_none_or(|now| tree.unit(now).traits.digest != file.digest);
        let changed = map.files().iter().filter(has_changed).map(|file| file.path.as_str());
        Self { coverage: Coverage::new(map, changed), numbers: vec![None; map.tests().len()] }
    }

    fn renumber(&self, records: &RoaringBitmap) -> RoaringBitmap {
        let mut numbers: Vec<u32> = records.iter().filter_map(|record| *self.numbers.get(record as usize)?).collect();
        numbers.sort_unstable();
        RoaringBitmap::from_sorted_iter(numbers).expect("records get distinct numbers")
    }
}

/// Each map comes with those of its records that are valid for `tree`; the others stay stale. Of two records of
/// one test and task the later map's is kept, or with `prefers_valid` a valid one. Tests that are gone are dropped.
pub fn combine(tree: &Tree, roster: &Roster, maps: &[(&Map, RoaringBitmap)], prefers_valid: bool) -> Map {
    let lanes: FxHashMap<u64, u32> = roster.all.iter().map(|test| (roster.identity(tree, test), test)).collect();
    let mut winners: BTreeMap<(u32, String), (usize, u32, Record, bool)> = BTreeMap::new();
    for (position, (map, valid)) in maps.iter().enumerate() {
        for ((record, (key, module)), number) in map.records().into_iter().zip(map.tests()).zip(0..) {
            let Some(lane) = lanes.get(&identity(key, module)) else { continue };
            let (slot, is_valid) = ((*lane, record.task.clone()), valid.contains(number));
            if !(prefers_valid && !is_valid && winners.get(&slot).is_some_and(|(.., was_valid)| *was_valid)) {
                winners.insert(slot, (position, number, record, is_valid));
            }
        }
    }
    let mut sources: Vec<Source<'_>> = maps.iter().map(|(map, _)| Source::new(map, tree)).collect();
    let latest = maps.last().map(|(map, _)| map.about.clone()).unwrap_or_default();
    let mut draft = Draft {
        about: About { valid: RoaringBitmap::new(), ..latest },
        records: Vec::new(),
        accesses: Vec::new(),
        surprises: Vec::new(),
    };
    for ((position, old, record, is_valid), number) in winners.into_values().zip(0..) {
        sources[position].numbers[old as usize] = Some(number);
        draft.records.push(record);
        draft.about.valid.extend(is_valid.then_some(number));
    }

    let (mut accesses, mut surprises) = (BTreeMap::<_, RoaringBitmap>::new(), BTreeMap::<_, RoaringBitmap>::new());
    for source in &sources {
        for Access { path, on_class_path, is_listing, records } in source.coverage.map.accesses() {
            *accesses.entry((path, on_class_path, is_listing)).or_default() |= source.renumber(&records);
        }
        for (member, records) in source.coverage.map.surprises() {
            *surprises.entry(member).or_default() |= source.renumber(&records);
        }
    }
    let access = |((path, on_class_path, is_listing), records)| Access { path, on_class_path, is_listing, records };
    draft.accesses = accesses.into_iter().map(access).filter(|access| !access.records.is_empty()).collect();
    draft.surprises = surprises.into_iter().filter(|(_, records)| !records.is_empty()).collect();
    Map::assemble(tree, draft, |file| file_coverage(tree, file, &sources))
}

fn file_coverage(tree: &Tree, file: u32, sources: &[Source<'_>]) -> FileCoverage {
    let shape = tree.unit(file).shape();
    let mut all = Vec::new();
    for declaration in &shape.declarations {
        let mut statements = vec![Hits::default(); declaration.statements.len()];
        for source in sources {
            let Some(recorded) = source.coverage.of(tree.path(file), declaration) else { continue };
            let entry = recorded
                .entry()
                .filter(|_| declaration.statements.is_empty() && declaration.kind != DeclarationKind::Method);
            if entry.is_some() {
                statements.resize(1, Hits::default());
            }
            for (hits, index) in statements.iter_mut().zip(0..) {
                if let Some(old) = entry.clone().or_else(|| recorded.at(index)) {
                    hits.add(&Hits { ran: source.renumber(&old.ran), may: source.renumber(&old.may), ..old });
                }
            }
        }
        all.push(statements);
    }
    FileCoverage::new(shape, all)
}
