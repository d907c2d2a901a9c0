//! Completes a recording with what its probes cannot see, and makes a map of it.

use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::cast::Cast;
use super::format::Draft;
use super::instances::instances;
use super::probes::{Probes, regions_by_file};
use super::recording::Recording;
use super::wiring::{Nodes, Observed, Wiring};
use super::{About, Access, FileCoverage, Hits, Map, Surprise};
use crate::graph::{Index, Key, Reading, Roster, Tree};
use crate::syntax::Declaration;

/// Makes the map of `tree`, which must be exactly its index, from a recording taken on it.
///
/// `prefix` is the project's folder in the repository. Unless `is_trusted`, no record is valid.
pub fn bake(
    tree: &Tree,
    roster: &Roster,
    recording: &Recording,
    prefix: &str,
    mut about: About,
    is_trusted: bool,
) -> Map {
    assert!(tree.overlaid().is_empty(), "a recording is tied to a fully indexed tree");
    let cast = Cast::new(tree, roster, recording);
    let regions = regions_by_file(tree, recording, prefix);
    let probes = |file: u32| Probes {
        regions: regions.get(&file).map_or(&[], Vec::as_slice),
        instrumenter: recording.instrumenter,
    };
    let observe = |file: u32| {
        let (unit, probes) = (tree.unit(file), probes(file));
        let (shape, outline) = (unit.shape(), unit.outline());
        let observe = |declaration| probes.observe(&shape, declaration, outline.language.is_none());
        let actors: Vec<_> = shape.declarations.iter().map(observe).collect();
        (file, Observed { instances: instances(&outline, &shape, &actors), shape, actors, nodes: Vec::new() })
    };
    let sources: Vec<u32> = tree.files().filter(|file| tree.unit(*file).traits.reading() == Reading::Source).collect();
    let mut files: FxHashMap<u32, Observed> = sources.into_par_iter().map(observe).collect();

    let mut wiring = Wiring::new(tree.index(), &cast, recording.instrumenter);
    for observed in files.values_mut() {
        let declarations = observed.shape.declarations.iter().zip(&observed.actors);
        observed.nodes = declarations.map(|(declaration, actors)| wiring.statements(declaration, actors)).collect();
        observed.instances.iter().for_each(|instances| wiring.instances(instances));
    }
    wiring.edges(&files);
    let access_nodes: Vec<u32> = recording.accesses.iter().map(|access| wiring.actors(&access.actors)).collect();
    let reached = wiring.solve(
        files.values().flat_map(|file| file.nodes.iter().flatten()).map(|nodes| nodes.may).chain(access_nodes.clone()),
    );

    let entrants = |(file, observed): (&u32, &Observed)| {
        let methods = observed.shape.declarations.iter().filter(|declaration| is_method(declaration));
        methods.map(|method| (Key::of(method), cast.records_of(&probes(*file).entrants(method)))).collect::<Vec<_>>()
    };
    let entered: Vec<Surprise> = files.par_iter().flat_map_iter(entrants).collect();
    about.executed_pairs = entered.iter().map(|(_, records)| records.len()).sum();
    let surprises = surprises(tree.index(), &cast, entered);
    about.unreached_pairs = surprises.iter().map(|(_, records)| records.len()).sum();
    about.valid = if is_trusted { cast.passed.clone() } else { RoaringBitmap::new() };
    let access = |(access, node): (&super::recording::FileAccess, &u32)| Access {
        path: access.path.clone(),
        on_class_path: access.on_class_path,
        is_listing: access.is_listing,
        records: reached[node].clone(),
    };
    let accesses = recording.accesses.iter().zip(&access_nodes).map(access).collect();
    Map::assemble(tree, Draft { about, records: cast.records.clone(), accesses, surprises }, |file| {
        let Observed { shape, actors, nodes, .. } = &files[&file];
        let hits = |(actors, nodes): (&Option<RoaringBitmap>, &Nodes)| Hits {
            ran: actors.as_ref().map(|actors| cast.records_of(actors)).unwrap_or_default(),
            may: reached[&nodes.may].clone(),
            is_probed: actors.is_some(),
        };
        FileCoverage::new(
            shape.clone(),
            actors.iter().zip(nodes).map(|(actors, nodes)| actors.iter().zip(nodes).map(hits).collect()).collect(),
        )
    })
}

fn is_method(declaration: &Declaration) -> bool {
    use crate::syntax::DeclarationKind::{Constructor, Method};
    matches!(declaration.kind, Method | Constructor) && !declaration.statements.is_empty()
}

fn surprises(index: &Index, cast: &Cast, entered: Vec<Surprise>) -> Vec<Surprise> {
    let unreached = |(member, records): Surprise| {
        let reaching = if records.is_empty() { return None } else { index.reaching(member) };
        let records: RoaringBitmap =
            records.iter().filter(|record| !reaching.contains(cast.lanes[*record as usize])).collect();
        (!records.is_empty()).then_some((member, records))
    };
    let mut surprises: Vec<Surprise> = entered.into_par_iter().filter_map(unreached).collect();
    surprises.sort_by_key(|(member, _)| *member);
    surprises
}
