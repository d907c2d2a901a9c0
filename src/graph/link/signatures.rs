//! What other files can see of a class, in parts, and which files a change to a part can bind differently.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::graph::Index;
use crate::graph::unit::with_encoded;
use crate::resolve::lookups::{all_members_of, members_named};
use crate::syntax::{Declaration, TypeDecl, hash_text, mix};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    /// A hash of the class's simple name.
    pub class: u64,
    /// A hash of all but the members.
    header: u64,
    /// For each member in order, hashes of its name and of all but its body.
    members: Vec<[Hash; 2]>,
}

/// As bytes, which are stored faster than a number of varying length.
type Hash = [u8; 8];

/// A part of a class that other files now see differently.
pub enum Difference {
    Class(u64),
    /// With the names of those members. There are none if only their order differs.
    Members(u64, Vec<u64>),
}

impl Signature {
    /// `declarations` has the class's own entry and then its members'.
    pub(super) fn of(decl: &TypeDecl, declarations: &[Declaration]) -> Self {
        let TypeDecl { name, binary, kind, flags, outer, type_params, supers, annotations, members } = decl;
        let header = (name, binary, kind, flags, outer, type_params, supers, annotations);
        let header = mix(with_encoded(&header, xxh3_64), declarations[0].binding);
        let members = members.iter().zip(&declarations[1..]).map(|(member, declaration)| {
            [hash_text(&member.name), mix(with_encoded(member, xxh3_64), declaration.binding)].map(u64::to_le_bytes)
        });
        Self { class: hash_text(name), header, members: members.collect() }
    }
}

/// Compares the classes of two versions of a file.
pub fn differences(old: &[Signature], new: &[Signature]) -> Vec<Difference> {
    let twin = |of: &Signature, among: &[Signature]| among.iter().position(|other| other.header == of.header);
    let mut found: Vec<_> =
        old.iter().filter(|old| twin(old, new).is_none()).map(|old| Difference::Class(old.class)).collect();
    for new in new {
        match twin(new, old).map(|at| &old[at]) {
            None => found.push(Difference::Class(new.class)),
            Some(old) if old.members == new.members => {}
            Some(old) => {
                let [before, after] =
                    [old, new].map(|side| side.members.iter().map(|[name, hash]| (*name, *hash)).into_group_map());
                let names = before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
                found.push(Difference::Members(new.class, names.map(|name| u64::from_le_bytes(*name)).collect()));
            }
        }
    }
    found
}

impl Difference {
    /// The files of `index` whose links may depend on it.
    pub fn users(&self, index: &Index) -> Vec<u32> {
        match self {
            Self::Class(class) => index.users(*class).collect(),
            Self::Members(class, names) => {
                let lookups = names.iter().map(|name| members_named(*name)).chain([all_members_of(*class)]);
                let asking: FxHashSet<u32> = lookups.flat_map(|lookup| index.users(lookup)).collect();
                index.users(*class).filter(|file| asking.contains(file)).collect()
            }
        }
    }
}
