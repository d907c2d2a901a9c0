//! Which modules can use which: the closure of their dependencies, as a matrix of bits.

use serde::{Deserialize, Serialize};

use super::place::Places;
use super::{Module, ModuleId, paths};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Visibility {
    words_per_row: usize,
    bits: Vec<u64>,
}

impl Visibility {
    /// A module also sees the sourceless modules around it, so that an unexplained file at the top of a build affects
    /// the whole build. Their dependencies are not passed on that way, and they have no code that could see anything.
    pub fn of(modules: &[Module], places: &Places) -> Self {
        let umbrellas_around = |module: &Module| -> Vec<ModuleId> {
            let around = paths::ancestors(&module.dir).filter_map(|dir| places.module_at(dir));
            around.filter(|&outer| modules[outer as usize].source_roots.is_empty()).collect()
        };
        let umbrellas: Vec<Vec<ModuleId>> = modules.iter().map(umbrellas_around).collect();
        let mut is_umbrella = vec![false; modules.len()];
        umbrellas.iter().flatten().for_each(|&umbrella| is_umbrella[umbrella as usize] = true);

        let words_per_row = modules.len().div_ceil(64);
        let mut bits = vec![0; words_per_row * modules.len()];
        for (user, row) in bits.chunks_mut(words_per_row).enumerate() {
            let mut insert = |module: ModuleId| {
                let (word, bit) = (&mut row[module as usize / 64], 1 << (module % 64));
                std::mem::replace(word, *word | bit) & bit == 0
            };
            insert(user as ModuleId);
            let mut reached = vec![user as ModuleId];
            let mut next = usize::from(is_umbrella[user]);
            while let Some(&module) = reached.get(next) {
                reached.extend(modules[module as usize].dependencies.iter().filter(|&&used| insert(used)));
                next += 1;
            }
            reached.iter().flat_map(|&module| &umbrellas[module as usize]).for_each(|&umbrella| _ = insert(umbrella));
        }
        Self { words_per_row, bits }
    }

    pub fn sees(&self, user: ModuleId, used: ModuleId) -> bool {
        self.bits[user as usize * self.words_per_row + used as usize / 64] >> (used % 64) & 1 == 1
    }
}
