//! Ties a recording's lines to the files, members and statements of a tree.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::recording::{Instrumenter, Recording, Region, SourceCoverage};
use crate::graph::{Reading, Tree};
use crate::repo::file_name;
use crate::syntax::{Declaration, DeclarationKind, Shape, StatementKind};

pub(super) fn content_hash(set: &RoaringBitmap) -> u128 {
    let values: Vec<u32> = set.iter().collect();
    xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(&values))
}

/// The regions of each source file, by first line.
pub(super) fn regions_by_file<'r>(
    tree: &Tree,
    recording: &'r Recording,
    prefix: &str,
) -> FxHashMap<u32, Vec<&'r Region>> {
    let name = |path: &str| file_name(path).to_lowercase();
    let mut by_name: FxHashMap<String, Vec<u32>> = FxHashMap::default();
    for file in tree.files().filter(|file| tree.unit(*file).traits.reading() == Reading::Source) {
        by_name.entry(name(tree.path(file))).or_default().push(file);
    }
    let mut regions: FxHashMap<u32, Vec<&Region>> = FxHashMap::default();
    for source in &recording.sources {
        for file in matching(tree, source, prefix, by_name.get(&name(&source.path)).map_or(&[], Vec::as_slice)) {
            regions.entry(file).or_default().extend(&source.regions);
        }
    }
    regions.values_mut().for_each(|regions| regions.sort_by_key(|region| region.first));
    regions
}

/// The files among `namesakes` that a recorded path stands for. When it is not clear which, it stands for each.
fn matching(tree: &Tree, source: &SourceCoverage, prefix: &str, namesakes: &[u32]) -> Vec<u32> {
    let in_project = source.path.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('/')).unwrap_or(&source.path);
    if let Some(file) = tree.file(in_project).filter(|file| namesakes.contains(file)) {
        return vec![file];
    }
    let folder = source.path.rsplit_once('/').map_or("", |(folder, _)| folder).replace('/', ".");
    let (lower, ends_with) =
        (source.path.to_lowercase(), |long: &str, short: &str| long == short || long.ends_with(&format!("/{short}")));
    let mut files: Vec<u32> =
        namesakes.iter().copied().filter(|file| tree.unit(*file).outline().package == folder).collect();
    if files.is_empty() {
        let fits = |path: String| (!folder.is_empty() && ends_with(&path, &lower)) || ends_with(&lower, &path);
        files = namesakes.iter().copied().filter(|file| fits(tree.path(*file).to_lowercase())).collect();
    }
    let Some(user) = tree.layout().module_at(&source.module).filter(|_| !source.module.is_empty()) else {
        return files;
    };
    let seen: Vec<u32> = files.iter().copied().filter(|file| tree.layout().sees(user, tree.module(*file))).collect();
    if seen.is_empty() { files } else { seen }
}

/// What the probes say about one file.
pub(super) struct Probes<'r> {
    pub regions: &'r [&'r Region],
    pub instrumenter: Instrumenter,
}

impl Probes<'_> {
    fn within(&self, first: u32, last: u32) -> &[&Region] {
        let from = &self.regions[self.regions.partition_point(|region| region.first < first)..];
        &from[..from.partition_point(|region| region.first <= last)]
    }

    fn actors(&self, first: u32, last: u32) -> Option<RoaringBitmap> {
        let regions = self.within(first, last);
        (!regions.is_empty()).then(|| regions.iter().fold(RoaringBitmap::new(), |all, region| all | &region.actors))
    }

    /// The actors that entered a method or constructor, as against those that ran a lambda or a class inside it.
    pub fn entrants(&self, declaration: &Declaration) -> RoaringBitmap {
        let Some(first) = self.within(declaration.first_line, declaration.last_line).first() else {
            return RoaringBitmap::new();
        };
        self.actors(first.first, first.first).unwrap_or_default()
    }

    /// For each statement, the actors that ran it, or `None` when no probe tells. A declaration without
    /// statements has one entry if it has code all the same.
    pub fn observe(&self, shape: &Shape, declaration: &Declaration, is_opaque: bool) -> Vec<Option<RoaringBitmap>> {
        let is_initializer = matches!(declaration.kind, DeclarationKind::StaticInit | DeclarationKind::InstanceInit);
        if declaration.statements.is_empty() {
            // An implicit constructor carries the line of its class.
            let header = &shape.declarations[declaration.owner as usize];
            let has_code = is_opaque || declaration.kind == DeclarationKind::Constructor;
            return Vec::from_iter(has_code.then(|| self.actors(header.first_line, header.last_line)));
        }
        let mut observed: Vec<_> =
            (0..declaration.statements.len()).map(|index| self.statement(declaration, index)).collect();
        observed[0] = match is_initializer {
            true => declaration
                .children(0)
                .map(|index| observed[index].clone())
                .reduce(|all, one| Some(all? | one?))
                .flatten(),
            false => self.actors(declaration.first_line, declaration.last_line),
        };
        // The class's initializer runs the line on which a field's function is made.
        if declaration.kind == DeclarationKind::Field {
            let made = declaration.statements[0].first_line;
            let on_that_line = declaration.statements.iter().take_while(|statement| statement.first_line == made);
            observed[..on_that_line.count()].fill(None);
        }
        // OpenClover does not probe field initializers, and enters a constructor only after its `super(...)`.
        if self.instrumenter == Instrumenter::OpenClover
            && (is_initializer || declaration.kind == DeclarationKind::Constructor)
        {
            let unprobed = if is_initializer {
                declaration.children(0).collect()
            } else {
                Vec::from_iter(declaration.children(0).next())
            };
            unprobed.into_iter().chain([0]).for_each(|index| observed[index] = None);
        }
        observed
    }

    fn statement(&self, declaration: &Declaration, index: usize) -> Option<RoaringBitmap> {
        let statement = &declaration.statements[index];
        if matches!(statement.kind, StatementKind::Block | StatementKind::Silent) {
            return None;
        }
        if statement.kind == StatementKind::Entering {
            let first = declaration.children(index).next().and_then(|block| declaration.children(block).next())?;
            return self
                .statement(declaration, first)
                .and_then(|_| self.actors(statement.first_line, statement.last_line));
        }
        let inner = || {
            declaration
                .children(index)
                .flat_map(|block| declaration.children(block))
                .map(|inner| &declaration.statements[inner])
        };
        let is_own = |line: u32| {
            line == statement.first_line || !inner().any(|inner| (inner.first_line..=inner.last_line).contains(&line))
        };
        let is_probed = if self.instrumenter == Instrumenter::OpenClover {
            // It probes statements, not lines, so each of those that start on the line needs a region.
            let starting = declaration
                .statements
                .iter()
                .filter(|other| other.first_line == statement.first_line && other.kind != StatementKind::Block);
            self.within(statement.first_line, statement.first_line).iter().filter(|region| !region.is_method).count()
                >= starting.count()
        } else {
            // A probe after the first nested statement, as on a `catch` line, does not show that the statement began.
            let first_inner = inner().next().map_or(u32::MAX, |inner| inner.first_line);
            self.within(statement.first_line, statement.last_line)
                .iter()
                .any(|region| is_own(region.first) && region.first <= first_inner)
        };
        self.actors(statement.first_line, statement.last_line).filter(|_| is_probed)
    }
}
