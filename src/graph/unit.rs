//! One file's facts in the form that the index stores.

use std::borrow::Cow;
use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::link::signatures::Signature;
use super::link::{Summary, TestDecl};
use crate::layout::Role;
use crate::syntax::{self, Code, Facts, Outline, Shape};

/// How a file's text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Not at all; only its path and id count.
    Skipped,
    Source,
    /// For the names in it.
    Data,
}

impl From<Role> for Reading {
    fn from(role: Role) -> Self {
        match role {
            Role::Source { .. } => Self::Source,
            Role::Resource | Role::Other => Self::Data,
            _ => Self::Skipped,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Traits {
    /// A hash of the shape and its bindings; 0 for a file that is not a source.
    pub digest: u64,
    reading: u32,
    has_errors: u32,
}

impl Traits {
    pub fn reading(self) -> Reading {
        [Reading::Skipped, Reading::Source, Reading::Data]
            .get(self.reading as usize)
            .copied()
            .unwrap_or(Reading::Skipped)
    }

    pub fn has_errors(self) -> bool {
        self.has_errors != 0
    }
}

pub(super) const PARTS: usize = 5;

/// Each part is decoded only when it is needed.
#[derive(Clone, Default)]
pub struct Unit<'a> {
    pub traits: Traits,
    pub(super) parts: [Cow<'a, [u8]>; PARTS],
}

/// Shows `read` the value's bytes, in a buffer that the thread reuses.
pub(super) fn with_encoded<R>(value: &impl Serialize, read: impl FnOnce(&[u8]) -> R) -> R {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        postcard::to_extend(value, buffer).expect("facts have no map keys or unsized lists");
        read(buffer)
    })
}

fn encode(value: &impl Serialize) -> Cow<'static, [u8]> {
    with_encoded(value, <[u8]>::to_vec).into()
}

/// The parts that linking sets.
pub(super) struct Linked {
    shape: Cow<'static, [u8]>,
    tests: Cow<'static, [u8]>,
    signatures: Cow<'static, [u8]>,
    digest: u64,
}

impl Linked {
    pub fn new(shape: &Shape, summary: &Summary) -> Self {
        let shape = encode(shape);
        let digest = xxhash_rust::xxh3::xxh3_64(&shape);
        Self { digest, shape, tests: encode(&summary.tests), signatures: encode(&summary.signatures) }
    }

    pub fn is_as_in(&self, unit: &Unit<'_>) -> bool {
        [&self.shape, &self.tests, &self.signatures].into_iter().eq(&unit.parts[2..])
    }
}

impl Unit<'static> {
    /// `content` is `None` when the clone lacks it.
    pub fn read(path: &str, reading: Reading, content: Option<&[u8]>) -> (Self, Facts) {
        let mut facts = match reading {
            Reading::Skipped => Facts::default(),
            Reading::Source => syntax::read_source(path, content.unwrap_or_default()),
            Reading::Data => syntax::scan_data(path, content.unwrap_or_default()),
        };
        facts.has_errors |= reading == Reading::Source && content.is_none();
        let traits = Traits { digest: 0, reading: reading as u32, has_errors: facts.has_errors.into() };
        let parts = match reading {
            Reading::Skipped => Default::default(),
            _ => [encode(&facts.outline), encode(&facts.code), encode(&facts.shape), Cow::default(), Cow::default()],
        };
        (Self { traits, parts }, facts)
    }

    pub(super) fn set_links(&mut self, linked: Linked) {
        (self.parts[2], self.parts[3], self.parts[4]) = (linked.shape, linked.tests, linked.signatures);
        self.traits.digest = linked.digest;
    }
}

impl Unit<'_> {
    fn decode<T: DeserializeOwned + Default>(&self, part: usize) -> T {
        if self.parts[part].is_empty() {
            return T::default();
        }
        postcard::from_bytes(&self.parts[part]).expect("an index is used only by the build that wrote it, unmodified")
    }

    pub fn outline(&self) -> Outline {
        self.decode(0)
    }

    pub fn code(&self) -> Code {
        self.decode(1)
    }

    pub fn shape(&self) -> Shape {
        self.decode(2)
    }

    pub fn tests(&self) -> Vec<TestDecl> {
        self.decode(3)
    }

    pub(super) fn signatures(&self) -> Vec<Signature> {
        self.decode(4)
    }

    pub(super) fn borrowed(&self) -> Unit<'_> {
        Unit { traits: self.traits, parts: self.parts.each_ref().map(|part| Cow::Borrowed(&**part)) }
    }

    pub(super) fn into_owned(self) -> Unit<'static> {
        Unit { traits: self.traits, parts: self.parts.map(|part| Cow::Owned(part.into_owned())) }
    }
}
