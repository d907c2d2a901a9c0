//! Turns two versions of the project into a list of changes to statements, declarations and files.

mod declarations;
mod files;
mod statements;
mod what_if;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

pub use declarations::between;
pub use files::{Fingerprints, compare, file_kind};
pub use statements::{Alignment, Side, align, is_same_body};
pub use what_if::at_lines;

use crate::graph::{Edge, Key};
use crate::repo::BlobId;
use crate::syntax::{Declaration, Shape};

/// One version of a source file.
#[derive(Debug)]
pub struct Version {
    pub path: String,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Statement,
    /// The text is the same, but a name in it means something else.
    Rebinding,
    StaticInitializer,
    /// A field's declaration, or a constant's value.
    Field,
    /// A member's signature, modifiers or annotations.
    Declaration,
    /// What only reflection sees.
    Decoration,
    NewMember,
    RemovedMember,
    Type,
    NewType,
    RemovedType,
    /// A module declaration, or a package's annotations.
    Preamble,
    /// A source file's bytes, for tests that read it as text.
    SourceText,
    Resource,
    BuildFile,
    OtherFile,
}

impl ChangeKind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Statement => "changed statement",
            Self::Rebinding => "name bound anew",
            Self::StaticInitializer => "static initializer",
            Self::Field => "constant or field",
            Self::Declaration => "changed declaration",
            Self::Decoration => "declaration seen by reflection",
            Self::NewMember => "new member or override",
            Self::RemovedMember => "removed member",
            Self::Type => "changed type",
            Self::NewType => "new type",
            Self::RemovedType => "removed type",
            Self::Preamble => "module or package declaration",
            Self::SourceText => "source read as text",
            Self::Resource => "resource",
            Self::BuildFile => "build file",
            Self::OtherFile => "file",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    /// In the new version, if the thing is still there.
    pub path: String,
    pub lines: Option<(u32, u32)>,
    /// The declaration's name; empty for a file.
    pub subject: String,
    /// The nodes whose tests it affects.
    pub seeds: Vec<Key>,
    /// Where a record tells who ran the statements, the nodes whose tests are affected besides.
    pub seeds_beside_body: Vec<Key>,
    /// Edges into seeds that the graph itself lacks.
    pub edges: Vec<Edge>,
    /// The statements concerned, in each version that has them.
    pub old: Option<Spot>,
    pub new: Option<Spot>,
    /// Whether only the tests that run those statements are affected, not all that reach the member.
    pub is_in_body: bool,
    /// A changed file's old and new content.
    pub blobs: [Option<BlobId>; 2],
}

impl Change {
    pub fn of_file(kind: ChangeKind, path: &str) -> Self {
        let seeds = vec![Key::named(crate::graph::Kind::File, path)];
        Self {
            kind,
            path: path.into(),
            lines: None,
            subject: String::new(),
            seeds,
            seeds_beside_body: Vec::new(),
            edges: Vec::new(),
            old: None,
            new: None,
            is_in_body: false,
            blobs: [None; 2],
        }
    }

    /// `path`, `path:line` or `path:first-last`.
    pub fn location(&self) -> String {
        match self.lines {
            None => self.path.clone(),
            Some((first, last)) if first == last => format!("{}:{first}", self.path),
            Some((first, last)) => format!("{}:{first}-{last}", self.path),
        }
    }
}

/// Some statements of one declaration in one version of a file.
#[derive(Clone, Debug)]
pub struct Spot {
    pub file: Arc<Version>,
    pub index: usize,
    pub side: Side,
}

impl Spot {
    pub fn declaration(&self) -> &Declaration {
        &self.file.shape.declarations[self.index]
    }

    /// The lines of the edited statements, or of their place.
    fn lines(&self) -> (u32, u32) {
        let statement = |index: &u32| &self.declaration().statements[*index as usize];
        match (self.side.places.first().map(statement), self.side.places.last().map(statement)) {
            (Some(first), _) if self.side.edited.is_empty() => (first.first_line, first.first_line),
            (Some(first), Some(last)) => (first.first_line, last.last_line),
            _ => (self.declaration().first_line, self.declaration().last_line),
        }
    }
}
