//! One version of the project: an index, and an overlay of the files that differ from it or bind differently.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::index::Index;
use super::link::signatures::{self, Difference};
use super::link::{self, Links, text};
use super::node::{Edge, Key, Kind};
use super::unit::{Linked, Reading, Unit};
use crate::layout::{Config, Layout, ModuleId, Place};
use crate::repo::{Entry, Snapshot, listed_service};
use crate::resolve::{ClassId, Program, Sources};
use crate::syntax::{Outline, hash_text};

/// Gives a file's content, or `None` when the clone lacks it.
pub type Reader<'a> = &'a (dyn Fn(&Entry) -> Option<Vec<u8>> + Sync);

/// Files keep the numbers that they have in the index; added ones follow.
pub struct Tree {
    index: Arc<Index>,
    /// `None` when it is the index's.
    layout: Option<Layout>,
    /// `None` for a file that is gone.
    overlay: FxHashMap<u32, Option<Fresh>>,
    added: FxHashMap<String, u32>,
    classes: FxHashMap<u64, SmallVec<ClassId, 1>>,
    places: Vec<OnceLock<Place>>,
}

/// A file that was read or linked anew.
pub(super) struct Fresh {
    entry: Entry,
    unit: Unit<'static>,
    pub links: Links,
    /// The ids and positions of its top-level classes.
    pub classes: Vec<(u64, u32)>,
    pub declared: Vec<Key>,
}

impl Fresh {
    fn new(entry: Entry, unit: Unit<'static>, outline: &Outline) -> Self {
        let top_level = outline.types.iter().zip(0..).filter(|(decl, _)| decl.outer.is_none());
        let classes = top_level.map(|(decl, index)| (decl.id(), index)).collect();
        Self { entry, unit, links: Links::default(), classes, declared: Vec::new() }
    }
}

/// What linking one file gives.
#[derive(Default)]
struct Linking {
    /// `None` unless it is a source.
    linked: Option<Linked>,
    links: Links,
    declared: Vec<Key>,
    differences: Vec<Difference>,
}

impl Tree {
    /// The tree that `index` was made from.
    pub fn stored(index: Arc<Index>) -> Self {
        let places = vec![OnceLock::new(); index.snapshot().entries().len()];
        Self {
            index,
            layout: None,
            overlay: FxHashMap::default(),
            added: FxHashMap::default(),
            classes: FxHashMap::default(),
            places,
        }
    }

    /// Reads the files of `snapshot` that `index` lacks, and links those and all whose bindings they may change.
    pub fn derive(index: Arc<Index>, snapshot: &Snapshot, read: Reader<'_>, config: &Config) -> Self {
        let mut tree = Self::stored(index.clone());
        let mut paths = index.snapshot().changed_paths(snapshot);
        let keeps_layout = |layout: &&Layout| {
            let is_edit = |path: &String| index.snapshot().get(path).is_some() && snapshot.get(path).is_some();
            paths.iter().all(|path| is_edit(path) && !layout.depends_on(path))
        };
        if index.layout().filter(keeps_layout).is_none() {
            tree.layout = Some(Layout::read(snapshot, read, config)).filter(|layout| Some(layout) != index.layout());
        }
        let mut pending: Vec<u32> = Vec::new();
        if let Some((old, new)) = index.layout().zip(tree.layout.as_ref()) {
            let mut has_same_modules = old.has_same_modules(new);
            for Entry { path, .. } in snapshot.entries() {
                let (before, after) = (old.place(path), new.place(path));
                has_same_modules &= before.module == after.module;
                let is_read_anew = Reading::from(before.role) != Reading::from(after.role)
                    || before.root_len != after.root_len
                    || old.shares_test_instances != new.shares_test_instances;
                paths.extend(is_read_anew.then(|| path.clone()));
            }
            paths.sort_unstable();
            paths.dedup();
            // Which of two classes of one name is meant depends on the modules.
            if !has_same_modules {
                let namesakes = index.namesakes().flat_map(|file| index.unit(file).signatures());
                pending.extend(namesakes.flat_map(|namesake| index.users(namesake.class)));
            }
        }
        let mut differences = tree.read_files(&paths, snapshot, read);
        pending.extend(tree.overlay.iter().filter(|(_, fresh)| fresh.is_some()).map(|(file, _)| *file));
        let mut linked = FxHashSet::default();
        loop {
            pending.extend(differences.iter().flat_map(|difference| difference.users(&index)));
            pending.retain(|file| !matches!(tree.overlay.get(file), Some(None)) && linked.insert(*file));
            if pending.is_empty() {
                return tree;
            }
            differences = tree.link_files(&std::mem::take(&mut pending));
        }
    }

    /// Puts those paths into the overlay. Gives the classes of the files that are gone.
    fn read_files(&mut self, paths: &[String], snapshot: &Snapshot, read: Reader<'_>) -> Vec<Difference> {
        let read_one = |path: &String| {
            let entry = snapshot.get(path)?;
            let reading = Reading::from(self.layout().place(path).role);
            let content = (reading != Reading::Skipped).then(|| read(entry)).flatten();
            let (unit, facts) = Unit::read(path, reading, content.as_deref());
            Some(Fresh::new(entry.clone(), unit, &facts.outline))
        };
        let files: Vec<Option<Fresh>> = paths.par_iter().with_max_len(8).map(read_one).collect();
        let mut gone = Vec::new();
        for (path, fresh) in paths.iter().zip(files) {
            let file = self.stored_number(path).unwrap_or_else(|| {
                self.places.push(OnceLock::new());
                self.added.insert(path.clone(), self.places.len() as u32 - 1);
                self.places.len() as u32 - 1
            });
            if let Some(fresh) = fresh {
                self.put(file, fresh);
            } else {
                gone.extend(signatures::differences(&self.index.unit(file).signatures(), &[]));
                self.overlay.insert(file, None);
            }
        }
        gone
    }

    /// Gives what other files now see differently. A stored file that links as before stays out of the overlay.
    fn link_files(&mut self, files: &[u32]) -> Vec<Difference> {
        let program = Program::new(self);
        let is_new = |(file, Linking { linked, links, .. }): &(u32, Linking)| {
            self.fresh(*file).is_some()
                || !linked.as_ref().is_some_and(|linked| linked.is_as_in(&self.index.unit(*file)))
                || !self.index.has_links(*file, links)
        };
        let linkings = files.par_iter().with_max_len(8).map(|&file| (file, self.link(&program, file)));
        let linkings: Vec<_> = linkings.filter(is_new).collect();
        drop(program);
        let mut differences = Vec::new();
        for (file, linking) in linkings {
            if self.fresh(file).is_none() {
                let unit = self.index.unit(file).into_owned();
                let outline = unit.outline();
                self.put(file, Fresh::new(self.entry(file).clone(), unit, &outline));
            }
            differences.extend(linking.differences);
            let fresh = self.overlay.get_mut(&file).and_then(Option::as_mut).expect("put there above");
            (fresh.links, fresh.declared) = (linking.links, linking.declared);
            linking.linked.into_iter().for_each(|linked| fresh.unit.set_links(linked));
        }
        differences
    }

    fn link(&self, program: &Program<'_>, file: u32) -> Linking {
        let (path, unit) = (self.path(file), self.unit(file));
        let (mut linking, mut signatures) = (Linking::default(), Vec::new());
        match unit.traits.reading() {
            Reading::Source => {
                let (mut shape, place) = (unit.shape(), (path, self.place(file).root_len));
                let (links, summary) = link::source(program, file, place, &unit.code(), &mut shape);
                (linking.linked, linking.links) = (Some(Linked::new(&shape, &summary)), links);
                (linking.declared, signatures) = (shape.declarations.iter().map(Key::of).collect(), summary.signatures);
            }
            Reading::Data => {
                linking.links.edges = text::data_edges(path, &unit.code().words);
                if !linking.links.edges.is_empty() {
                    linking.links.edges.extend(self.readers(path).all());
                    linking.declared.push(Key::named(Kind::File, path));
                }
            }
            Reading::Skipped => {}
        }
        let old = if self.is_in_index(file) { self.index.unit(file).signatures() } else { Vec::new() };
        Linking { differences: signatures::differences(&old, &signatures), ..linking }
    }

    fn put(&mut self, file: u32, fresh: Fresh) {
        fresh.classes.iter().for_each(|&(id, index)| self.classes.entry(id).or_default().push(ClassId { file, index }));
        self.overlay.insert(file, Some(fresh));
    }

    /// The edges by which tests come to read that file.
    pub fn readers(&self, path: &str) -> text::Readers {
        let place = self.layout().place(path);
        let mut readers = text::readers(path, place.root_len, Reading::from(place.role) == Reading::Source);
        let is_own =
            |service: &str| !self.classes_named(hash_text(service.split('$').next().unwrap_or(service))).is_empty();
        let is_conventional = match listed_service(path) {
            Some(service) => !is_own(service),
            None => path.ends_with(text::EXTENSION_MODULE) || self.layout().is_read_by_convention(path),
        };
        let reader = is_conventional.then(|| text::conventional_reader(path));
        readers
            .specific
            .extend(reader.map(|reader| Edge::guarded(reader.into(), Key::named(Kind::File, path), Key::ALWAYS)));
        readers
    }

    pub fn index(&self) -> &Arc<Index> {
        &self.index
    }

    pub fn layout(&self) -> &Layout {
        self.layout.as_ref().or(self.index.layout()).expect("a tree is derived or comes from an index that was")
    }

    /// One more than the highest file number.
    pub fn file_slots(&self) -> usize {
        self.places.len()
    }

    pub fn files(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.places.len() as u32).filter(|file| self.has(*file))
    }

    pub fn has(&self, file: u32) -> bool {
        !matches!(self.overlay.get(&file), Some(None))
    }

    /// The files that are gone, added, changed or bound differently since the index, in order.
    pub fn overlaid(&self) -> Vec<u32> {
        let mut files: Vec<u32> = self.overlay.keys().copied().collect();
        files.sort_unstable();
        files
    }

    pub fn overlaid_paths(&self) -> Vec<&str> {
        self.overlaid().into_iter().map(|file| self.path(file)).collect()
    }

    pub fn is_overlaid(&self, file: u32) -> bool {
        self.overlay.contains_key(&file)
    }

    pub fn is_in_index(&self, file: u32) -> bool {
        (file as usize) < self.index.snapshot().entries().len()
    }

    pub(super) fn fresh(&self, file: u32) -> Option<&Fresh> {
        self.overlay.get(&file)?.as_ref()
    }

    fn stored_number(&self, path: &str) -> Option<u32> {
        self.index
            .snapshot()
            .entries()
            .binary_search_by(|entry| entry.path.as_str().cmp(path))
            .ok()
            .map(|file| file as u32)
    }

    pub fn file(&self, path: &str) -> Option<u32> {
        self.stored_number(path).or_else(|| self.added.get(path).copied()).filter(|file| self.has(*file))
    }

    pub fn entry(&self, file: u32) -> &Entry {
        self.fresh(file).map_or_else(|| &self.index.snapshot().entries()[file as usize], |fresh| &fresh.entry)
    }

    pub fn path(&self, file: u32) -> &str {
        &self.entry(file).path
    }

    pub fn unit(&self, file: u32) -> Unit<'_> {
        self.fresh(file).map_or_else(|| self.index.unit(file), |fresh| fresh.unit.borrowed())
    }

    pub fn place(&self, file: u32) -> &Place {
        self.places[file as usize].get_or_init(|| self.layout().place(self.path(file)))
    }

    pub fn module(&self, file: u32) -> ModuleId {
        self.place(file).module
    }

    /// The folder of the file's module.
    pub fn module_dir(&self, file: u32) -> &str {
        &self.layout().modules[self.module(file) as usize].dir
    }
}

impl Sources for Tree {
    fn file_count(&self) -> usize {
        self.file_slots()
    }

    fn outline(&self, file: u32) -> Outline {
        self.unit(file).outline()
    }

    fn classes_named(&self, id: u64) -> SmallVec<ClassId, 2> {
        let stored = self.index.classes(id).filter(|(file, _)| !self.overlay.contains_key(file));
        stored
            .map(|(file, index)| ClassId { file, index })
            .chain(self.classes.get(&id).into_iter().flatten().copied())
            .collect()
    }

    fn shares_test_instances(&self) -> bool {
        self.layout().shares_test_instances
    }

    fn distance(&self, user: u32, used: u32) -> (u32, &str) {
        let (ours, theirs) = (self.module(user), self.module(used));
        let steps = [user == used, ours == theirs, self.layout().sees(ours, theirs)];
        (steps.iter().filter(|is_near| !**is_near).count() as u32, self.path(used))
    }
}
