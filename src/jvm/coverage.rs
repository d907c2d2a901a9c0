//! Turns the probes and hits of all JVMs into one [`Recording`].

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Request;
use super::sources::relative;
use super::tally::Tally;
use crate::map::recording::{Actor, FileAccess, Recording, Region, SourceCoverage};
use crate::suite::TestId;

/// One JVM's coverage, in that JVM's numbers for actors and probes.
#[derive(Default)]
pub(super) struct JvmCoverage {
    /// Kind, class and method.
    actors: Vec<[String; 3]>,
    shares: Vec<(u32, u32)>,
    needs: Vec<(u32, u32)>,
    /// For each probe, the actors that hit it, perhaps repeatedly.
    hits: Vec<Vec<u32>>,
    /// For each source, pairs of line and probe.
    lines: Vec<(String, Vec<u32>)>,
    unknown: Vec<(String, Vec<u32>)>,
    /// Probe, kind and path.
    accesses: Vec<(u32, String, String)>,
    class_path: Vec<PathBuf>,
}

fn numbers(list: &str) -> impl Iterator<Item = u32> {
    list.split_ascii_whitespace().filter_map(|number| number.parse().ok())
}

impl JvmCoverage {
    /// Takes in a row of the journal; false if it is none of ours.
    pub fn apply(&mut self, row: &[&str]) -> bool {
        match *row {
            ["hits", actors, probes] => {
                let actors: Vec<u32> = numbers(actors).collect();
                for probe in numbers(probes).map(|probe| probe as usize) {
                    if self.hits.len() <= probe {
                        self.hits.resize_with(probe + 1, Vec::new);
                    }
                    self.hits[probe].extend_from_slice(&actors);
                }
            }
            ["actor", kind, class, method] => self.actors.push([kind, class, method].map(String::from)),
            ["shares", pair] => self.shares.extend(numbers(pair).zip(numbers(pair).skip(1))),
            ["needs", pair] => self.needs.extend(numbers(pair).zip(numbers(pair).skip(1))),
            ["lines", source, pairs] => self.lines.push((source.to_owned(), numbers(pairs).collect())),
            ["unknown", source, lines] => self.unknown.push((source.to_owned(), numbers(lines).collect())),
            ["access", probe, kind, path] => {
                self.accesses.extend(numbers(probe).map(|probe| (probe, kind.to_owned(), path.to_owned())));
            }
            ["classpath", path] => self.class_path.push(path.into()),
            _ => return false,
        }
        true
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Party {
    Test {
        id: TestId,
        task: String,
    },
    Initializer {
        class: String,
    },
    ClassFixture {
        class: String,
        module: String,
    },
    Context {
        class: String,
    },
    Ambient {
        module: String,
    },
    /// Not reported: its hits count only for those who share them.
    Work {
        name: String,
    },
}

/// The coverage of all JVMs, with parties numbered in common.
#[derive(Default)]
pub(super) struct Coverage {
    parties: Vec<Party>,
    numbers: FxHashMap<Party, u32>,
    /// For each party, those that its hits count for too.
    heirs: FxHashMap<u32, Vec<u32>>,
    /// Pairs of a party and an initializer that ran in its time.
    needs: Vec<(u32, u32)>,
    /// By module and source, then by line.
    lines: BTreeMap<(String, String), BTreeMap<u32, RoaringBitmap>>,
    unknown: BTreeSet<(String, String, u32)>,
    /// By kind and path.
    accesses: BTreeMap<(String, String), RoaringBitmap>,
    class_path: BTreeSet<PathBuf>,
}

impl Coverage {
    pub fn add(&mut self, jvm: JvmCoverage, module: &str, task: &str) {
        let parties: Vec<u32> = jvm.actors.into_iter().map(|actor| self.number(actor, module, task)).collect();
        let party = |actor: u32| parties.get(actor as usize).copied();
        let hitters = |probe: u32| -> RoaringBitmap {
            jvm.hits.get(probe as usize).into_iter().flatten().filter_map(|&actor| party(actor)).collect()
        };
        for (heir, source) in jvm.shares.iter().filter_map(|&(heir, source)| party(heir).zip(party(source))) {
            self.heirs.entry(source).or_default().push(heir);
        }
        self.needs.extend(jvm.needs.iter().filter_map(|&(user, initializer)| party(user).zip(party(initializer))));
        for (source, pairs) in jvm.lines {
            let lines = self.lines.entry((module.to_owned(), source)).or_default();
            pairs.as_chunks().0.iter().for_each(|&[line, set]| *lines.entry(line).or_default() |= hitters(set));
        }
        for (source, lines) in jvm.unknown {
            self.unknown.extend(lines.into_iter().map(|line| (module.to_owned(), source.clone(), line)));
        }
        for (probe, kind, path) in jvm.accesses {
            *self.accesses.entry((kind, path)).or_default() |= hitters(probe);
        }
        self.class_path.extend(jvm.class_path);
    }

    fn number(&mut self, [kind, class, method]: [String; 3], module: &str, task: &str) -> u32 {
        let module = module.to_owned();
        let party = match kind.as_str() {
            "test" => Party::Test { id: TestId { class, method, module }, task: task.to_owned() },
            "initializer" => Party::Initializer { class },
            "fixture" => Party::ClassFixture { class, module },
            "context" => Party::Context { class },
            "ambient" => Party::Ambient { module },
            _ => Party::Work { name: class },
        };
        *self.numbers.entry(party).or_insert_with_key(|party| {
            self.parties.push(party.clone());
            self.parties.len() as u32 - 1
        })
    }

    pub fn into_recording(mut self, tally: &Tally, request: &Request<'_>) -> Recording {
        // A test that was skipped has a result but never became an actor.
        for result in &tally.results {
            let TestId { class, method, module } = result.id.clone();
            self.number(["test".to_owned(), class, method], &module, &result.task);
        }
        let mut actors = Vec::new();
        let mut positions = Vec::new();
        for party in &self.parties {
            let actor = actor_of(party.clone(), tally);
            positions.push(actor.is_some().then_some(actors.len() as u32));
            actors.extend(actor);
        }
        let credited: Vec<Vec<u32>> =
            (0..self.parties.len() as u32).map(|party| self.credited(party, &positions)).collect();
        let actors_of = |parties: &RoaringBitmap| -> RoaringBitmap {
            parties.iter().flat_map(|party| &credited[party as usize]).collect()
        };

        let mut sources = Vec::new();
        for ((module, path), lines) in &self.lines {
            let is_known =
                |line: u32| self.unknown.is_empty() || !self.unknown.contains(&(module.clone(), path.clone(), line));
            let known = lines.iter().filter(|(line, _)| is_known(**line));
            let regions = known.map(|(&line, parties)| Region {
                first: line,
                last: line,
                is_method: false,
                actors: actors_of(parties),
            });
            sources.push(SourceCoverage { path: path.clone(), module: module.clone(), regions: regions.collect() });
        }

        let mut accesses: BTreeMap<(String, bool, bool), RoaringBitmap> = BTreeMap::new();
        for ((kind, name), parties) in self.accesses.iter().filter(|(_, parties)| !parties.is_empty()) {
            let place = match kind.as_str() {
                "resource" => Some((resource_name(name), true)),
                _ => self.place_of(Path::new(name), kind == "folder", request),
            };
            if let Some((path, on_class_path)) = place {
                *accesses.entry((path, on_class_path, kind == "folder")).or_default() |= actors_of(parties);
            }
        }
        let accesses = accesses.into_iter().map(|((path, on_class_path, is_listing), actors)| FileAccess {
            path,
            on_class_path,
            is_listing,
            actors,
        });

        let platforms = tally.platforms.iter().cloned().collect::<Vec<_>>().join(" and ");
        let environment =
            [platforms].into_iter().chain(request.build_arguments.iter().cloned()).collect::<Vec<_>>().join(" ");
        let users = |&(party, initializer): &(u32, u32)| {
            credited[party as usize].iter().copied().zip(positions[initializer as usize].into_iter().cycle())
        };
        let needs = self.needs.iter().flat_map(users).collect();
        Recording { environment, actors, needs, sources, accesses: accesses.collect(), ..Recording::default() }
    }

    /// The positions of the actors that a party's hits count for.
    fn credited(&self, party: u32, positions: &[Option<u32>]) -> Vec<u32> {
        let mut reached = RoaringBitmap::from([party]);
        let mut pending = vec![party];
        while let Some(source) = pending.pop() {
            pending.extend(self.heirs.get(&source).into_iter().flatten().filter(|&&heir| reached.insert(heir)));
        }
        reached.iter().filter_map(|party| positions[party as usize]).collect()
    }

    /// A file's name, and whether that is relative to the class path. The build's copy of a resource goes by its name
    /// on the class path, which leads back to its source.
    fn place_of(&self, file: &Path, is_listing: bool, request: &Request<'_>) -> Option<(String, bool)> {
        let holder = self.class_path.iter().rev().find(|entry| file.starts_with(entry) && **entry != request.root);
        match holder {
            // Opening an entry is part of loading classes.
            Some(entry) if entry == file && !is_listing => None,
            Some(entry) if !is_source_root(entry, request) => Some((relative(entry, file)?, true)),
            _ if file.starts_with(&request.state_dir) => None,
            _ => Some((relative(&request.root, file)?, false)),
        }
    }
}

fn is_source_root(folder: &Path, request: &Request<'_>) -> bool {
    request
        .layout
        .modules
        .iter()
        .flat_map(|module| &module.source_roots)
        .any(|root| request.folder(&root.dir) == folder)
}

/// Class loaders accept names such as `shop/../rates.csv`.
fn resource_name(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn actor_of(party: Party, tally: &Tally) -> Option<Actor> {
    Some(match party {
        Party::Test { id, task } => {
            let millis =
                tally.result_of(&id, &task).map(|result| result.duration.as_millis().try_into().unwrap_or(u32::MAX));
            Actor::Test { passed: tally.has_valid_record(&id, &task), id, task, millis }
        }
        Party::Initializer { class } => Actor::Initializer { class },
        Party::ClassFixture { class, module } => Actor::ClassFixture { class, module },
        Party::Context { class } => Actor::Context { class },
        Party::Ambient { module } => Actor::Ambient { module },
        Party::Work { .. } => return None,
    })
}
