//! The tests of a tree, numbered as the lanes of its index are, with the new ones after those.

use std::sync::OnceLock;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::index::Lane;
use super::link::TestDecl;
use super::node::{Key, Kind};
use super::tree::Tree;
use crate::layout::{ModuleId, Role};
use crate::suite::TestId;
use crate::syntax::{hash_text, mix};

pub struct Roster {
    lanes: Vec<Lane>,
    /// The tests that the tree has.
    pub all: RoaringBitmap,
    /// Those of them that its index does not have.
    pub new: RoaringBitmap,
    /// Those that need other tests to run first.
    pub dependents: RoaringBitmap,
    /// Lanes of classes that run in the build.
    pub build_tools: RoaringBitmap,
    /// The tests of each module.
    by_module: Vec<RoaringBitmap>,
    /// By file; decoded when a test's name is first needed.
    names: Vec<OnceLock<Vec<TestDecl>>>,
}

/// What tells a test from all others, in any version of the project.
pub fn identity(key: Key, module: &str) -> u64 {
    mix(key.bits(), hash_text(module))
}

impl Roster {
    pub fn of(tree: &Tree) -> Self {
        let mut lanes = tree.index().lanes().to_vec();
        let (mut present, mut new, mut build_tools) =
            (vec![true; lanes.len()], RoaringBitmap::new(), RoaringBitmap::new());
        let overlaid = tree.overlaid();
        let mut replaced: FxHashMap<u64, usize> = FxHashMap::default();
        let tests = lanes.partition_point(|lane| lane.key.kind() == Kind::Test);
        build_tools.extend((tests..lanes.len()).filter(|lane| tree.has(lanes[*lane].file)).map(|lane| lane as u32));
        present[tests..].fill(false);
        for &file in overlaid.iter().filter(|file| tree.is_in_index(**file)) {
            let first = lanes[..tests].partition_point(|lane| lane.file < file);
            for number in (first..tests).take_while(|number| lanes[*number].file == file) {
                present[number] = false;
                replaced.insert(identity(lanes[number].key, tree.module_dir(file)), number);
            }
        }
        for &file in overlaid.iter().filter(|file| tree.has(**file)) {
            for (test, position) in tree.unit(file).tests().iter().zip(0..) {
                let lane = Lane::of_test(test, file, position);
                if let Some(number) = replaced.remove(&identity(lane.key, tree.module_dir(file))) {
                    (lanes[number], present[number]) = (lane, true);
                } else {
                    new.insert(lanes.len() as u32);
                    lanes.push(lane);
                    present.push(true);
                }
            }
        }
        let mut by_module = vec![RoaringBitmap::new(); tree.layout().modules.len()];
        let mut first = 0;
        for run in lanes.chunk_by(|first, second| first.file == second.file) {
            let numbers = first..first + run.len() as u32;
            first = numbers.end;
            if tree.has(run[0].file) && may_hold_tests(tree, run[0].file) {
                by_module[tree.module(run[0].file) as usize].extend(numbers.filter(|number| present[*number as usize]));
            }
        }
        let all: RoaringBitmap = by_module.iter().fold(RoaringBitmap::new(), |all, tests| all | tests);
        let dependents =
            lanes.iter().zip(0..).filter(|(lane, _)| lane.has_prerequisites()).map(|(_, test)| test).collect();
        Self {
            lanes,
            new: new & &all,
            all,
            dependents,
            build_tools,
            by_module,
            names: vec![OnceLock::new(); tree.file_slots()],
        }
    }

    pub fn lane(&self, test: u32) -> &Lane {
        &self.lanes[test as usize]
    }

    pub fn lane_count(&self) -> usize {
        self.lanes.len()
    }

    pub fn of_module(&self, module: ModuleId) -> &RoaringBitmap {
        &self.by_module[module as usize]
    }

    /// The tests of the modules that can use `module`.
    pub fn downstream(&self, tree: &Tree, module: ModuleId) -> RoaringBitmap {
        let users = self.by_module.iter().zip(0..).filter(|(_, user)| tree.layout().sees(*user, module));
        users.fold(RoaringBitmap::new(), |all, (tests, _)| all | tests)
    }

    pub fn declaration(&self, tree: &Tree, test: u32) -> &TestDecl {
        let lane = self.lane(test);
        &self.names[lane.file as usize].get_or_init(|| tree.unit(lane.file).tests())[lane.position()]
    }

    /// The tests that must run before `test`.
    pub fn prerequisites(&self, tree: &Tree, test: u32) -> RoaringBitmap {
        let needs = &self.declaration(tree, test).needs;
        let needs_group = needs.iter().any(|needed| needed.kind() != Kind::Test);
        let is_needed = |other: &u32| {
            needs.contains(&self.lane(*other).key)
                || (needs_group && self.declaration(tree, *other).groups.iter().any(|group| needs.contains(group)))
        };
        self.by_module[tree.module(self.lane(test).file) as usize].iter().filter(is_needed).collect()
    }

    pub fn id(&self, tree: &Tree, test: u32) -> TestId {
        let TestDecl { class, method, .. } = self.declaration(tree, test);
        TestId {
            class: class.to_string(),
            method: method.to_string(),
            module: tree.module_dir(self.lane(test).file).into(),
        }
    }

    pub fn identity(&self, tree: &Tree, test: u32) -> u64 {
        identity(self.lane(test).key, tree.module_dir(self.lane(test).file))
    }
}

/// No build runs the tests among production sources, which are there for others to inherit.
fn may_hold_tests(tree: &Tree, file: u32) -> bool {
    let place = tree.place(file);
    place.role != Role::Source { is_test: false } || !tree.path(file)[..place.root_len].contains("src/main/")
}
