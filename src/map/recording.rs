//! Line-level coverage as an instrumenter reports it, before it is tied to statements.

use roaring::RoaringBitmap;

use crate::suite::TestId;

/// Everything that one instrumented run observed.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub instrumenter: Instrumenter,
    /// The commit that a foreign format names.
    pub commit: Option<String>,
    /// Whether a foreign format says that it was taken on uncommitted changes.
    pub dirty: bool,
    /// JDK, OS and build arguments as one line; empty when unknown.
    pub environment: String,
    pub actors: Vec<Actor>,
    /// Pairs of an actor and an initializer that ran in its time, as positions in `actors`.
    pub needs: Vec<(u32, u32)>,
    pub sources: Vec<SourceCoverage>,
    pub accesses: Vec<FileAccess>,
}

/// Who took a recording, which decides its blind spots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Instrumenter {
    /// Probes at the start of each line; initializers and class fixtures are actors of their own.
    #[default]
    Native,
    /// Probes before each statement; credits code that runs once to the first test.
    OpenClover,
    /// Also behind Teamscale. Like OpenClover, and loses lines that end in an exception.
    JaCoCo,
}

/// Something that code runs on behalf of.
#[derive(Clone, Debug, PartialEq)]
pub enum Actor {
    /// `id.module` is empty when the format does not tell.
    Test { id: TestId, task: String, passed: bool, millis: Option<u32> },
    /// A class's static initializer, with all that it calls. `class` is a binary name.
    Initializer { class: String },
    /// What ran inside a test class but outside its tests: class-level fixtures, data providers, extensions.
    ClassFixture { class: String, module: String },
    /// What ran outside every test class: discovery, launcher listeners, suite fixtures.
    Ambient { module: String },
    /// The building of the cached contexts that a test class asked for, whichever class came first.
    Context { class: String },
}

/// The coverage of one source file. Several entries may name the same file.
#[derive(Clone, Debug, Default)]
pub struct SourceCoverage {
    /// With `/`. Relative to the repository, or only the end of the path, such as `shop/Cart.java`.
    pub path: String,
    /// The module whose tests ran, to choose among files with the same ending; empty when unknown.
    pub module: String,
    /// Every probed region, run or not. A line in no region is unknown, not unexecuted.
    pub regions: Vec<Region>,
}

/// Lines that one probe stands for, counted from 1. Line-based instrumenters have `first == last`.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub first: u32,
    pub last: u32,
    /// Whether this is the entry of a whole method rather than a statement.
    pub is_method: bool,
    /// Indexes into [`Recording::actors`].
    pub actors: RoaringBitmap,
}

/// A file that was read or probed for, or a folder that was listed.
#[derive(Clone, Debug, Default)]
pub struct FileAccess {
    /// With `/`. Relative to the project, or to the class path when `on_class_path`.
    pub path: String,
    pub on_class_path: bool,
    pub is_listing: bool,
    /// Indexes into [`Recording::actors`].
    pub actors: RoaringBitmap,
}
