//! The graph's nodes and edges. A node is named by a hash, so a file's edges depend on no other file's numbering.

use bytemuck::{Pod, Zeroable};
use strum::FromRepr;

use crate::syntax::{Declaration, DeclarationKind, Statement, hash_text, mix};

/// What reaching a node means for a test. Maps store the numbers of the first two, which must stay first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum Kind {
    /// It runs or reads the member, or reflects on it.
    Member,
    Test,
    /// The part of a method that computes what it writes to its own object.
    Write,
    /// It reads a root that the method overwrites, and so depends on those who call that.
    Callers,
    /// It depends on the type's header.
    Type,
    /// It initializes the class.
    Init,
    /// It may hold an instance of the class or of a subclass.
    Live,
    /// It may hold an instance that other tests use too. Only a recording tells.
    Shared,
    /// It may hold the `Class` object, and so reflect on it.
    Class,
    /// It asks an instance for its class.
    ClassOfInstance,
    Methods,
    Fields,
    Constructors,
    /// It uses a property of an instance by a computed name.
    Properties,
    /// It reflects on the class's own modifiers and annotations.
    Header,
    /// A library may do anything with the class.
    Exposed,
    Serialized,
    /// It depends on the version that serialization computes from the class's members.
    SerialVersion,
    Mocked,
    /// It uses a member of the class that has no source.
    Generated,
    /// It runs inside that test class.
    Fixture,
    /// It runs all tests of the class, as a suite does.
    Tests,
    /// The class runs in the build.
    BuildTool,
    /// The part of one member that computes what it writes to one root.
    RootWrite,
    /// It reads the literals that one statement of a class initializer stores.
    Literals,
    /// It calls a method on a receiver of some static type.
    Slot,
    /// It uses a member by its name alone.
    Named,
    /// It holds a string that may name a file, a class or a package.
    Text,
    /// Code that is not parsed has that identifier.
    Word,
    Package,
    File,
    /// It depends on whether the file exists.
    FileName,
    /// It reads a system property or a JVM default.
    State,
    /// See [`Ability`].
    Ability,
}

/// Something that a test does anywhere in its run, which opens edges elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum Ability {
    /// Every test has this one.
    Runs,
    ReflectsMethods,
    ReflectsFields,
    /// May read a private static field without naming it.
    ReflectsStatics,
    ReflectsConstructors,
    ReflectsHeaders,
    ReflectsNested,
    /// Asks a member for its type or its parameters'.
    ReflectsTypes,
    AsksPackage,
    /// Can make the name of a class from a package's: by listing, by scanning or by joining strings.
    SearchesPackages,
    LoadsClasses,
    LoadsServices,
    Serializes,
    MakesProxies,
    CallsRealMethods,
    /// Asks an object of unknown type for its class.
    GetsClass,
    /// Asks a class or an enum's constant for its name, which may be a file's too.
    NamesCode,
    FindsFiles,
    ReadsFiles,
    ListsFolders,
    Scans,
    RunsTests,
    /// Calls any library but the JDK and the test frameworks.
    UsesLibrary,
    /// Calls a library that may reflect.
    UsesUnknownLibrary,
    /// Hands such a library an object whose class is not known.
    ExposesAnything,
    /// Uses a class that a build generates.
    UsesGenerated,
    RunsGroovy,
    /// Runs source text from a string or a file.
    Evaluates,
    /// Uses a category or an extension module.
    ExtendsTypes,
    /// Not a test's ability: the start of all that runs in the build.
    Builds,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable, serde::Serialize, serde::Deserialize,
)]
#[repr(transparent)]
pub struct Key(u64);

impl Key {
    /// The guard of an edge that has none.
    pub const ALWAYS: Self = Self(u64::MAX);

    /// The kind is kept in the low byte, which leaves keys evenly spread.
    pub fn new(kind: Kind, id: u64) -> Self {
        Self((id << 8) | kind as u64)
    }

    pub fn named(kind: Kind, name: &str) -> Self {
        Self::new(kind, hash_text(name))
    }

    /// For a statement that only stores literals. Its binding tells the field and the constructor.
    pub fn literals(statement: &Statement) -> Self {
        Self::new(Kind::Literals, statement.binding)
    }

    /// Asking for a member of that name, as against using it.
    pub fn lookup(member: &str) -> Self {
        Self::new(Kind::Named, mix(hash_text(member), 1))
    }

    pub fn test(class: &str, method: &str) -> Self {
        Self::new(Kind::Test, mix(hash_text(class), hash_text(method)))
    }

    pub fn of(declaration: &Declaration) -> Self {
        Self::new(if declaration.kind == DeclarationKind::Type { Kind::Type } else { Kind::Member }, declaration.id)
    }

    pub fn kind(self) -> Kind {
        Kind::from_repr(self.0 as u8).unwrap_or(Kind::Ability)
    }

    /// Another aspect of the same type or member.
    pub fn with(self, kind: Kind) -> Self {
        Self((self.0 & !0xFF) | kind as u64)
    }

    /// The root that any call of this method may overwrite, where a container shares the method's object.
    pub fn on_shared_instance(self) -> Self {
        self.with(Kind::RootWrite)
    }

    /// The type or member that this is an aspect of.
    pub fn declaration(self) -> Option<Self> {
        match self.kind() {
            Kind::Member | Kind::Write | Kind::Callers => Some(self.with(Kind::Member)),
            kind if (Kind::Type as u8..=Kind::BuildTool as u8).contains(&(kind as u8)) => Some(self.with(Kind::Type)),
            _ => None,
        }
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

impl Ability {
    pub fn of(key: Key) -> Option<Self> {
        Self::from_repr((key.0 >> 8) as usize).filter(|_| key.kind() == Kind::Ability)
    }
}

impl From<Ability> for Key {
    fn from(ability: Ability) -> Self {
        Self::new(Kind::Ability, ability as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum EdgeKind {
    Uses,
    Calls,
    /// To code that may have run before the test, on another test's behalf.
    Inherits,
    /// To a fixture that runs outside the test itself.
    Prepares,
    /// From a statement to a root that it overwrites. Tests do not follow it.
    Sets,
    /// From a statement to the write that it is a part of. Tests do not follow it.
    Feeds,
    /// From a statement to a thread-local root that it empties. Tests do not follow it.
    Clears,
}

impl EdgeKind {
    pub fn is_followed(self) -> bool {
        !matches!(self, Self::Sets | Self::Feeds | Self::Clears)
    }
}

/// An edge's kind, and the statement of its source that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Label(u32);

impl Label {
    pub const USES: Self = Self(0);

    pub fn new(kind: EdgeKind, statement: Option<u32>) -> Self {
        Self((statement.map_or(0, |index| index + 1) << 3) | kind as u32)
    }

    pub fn kind(self) -> EdgeKind {
        EdgeKind::from_repr(self.0 as u8 & 7).unwrap_or(EdgeKind::Uses)
    }

    pub fn statement(self) -> Option<u32> {
        (self.0 >> 3).checked_sub(1)
    }
}

/// A test that reaches both `from` and `guard` reaches `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: Key,
    pub to: Key,
    pub guard: Key,
    pub label: Label,
}

impl Edge {
    pub fn guarded(from: Key, to: Key, guard: impl Into<Key>) -> Self {
        Self { from, to, guard: guard.into(), label: Label::USES }
    }

    /// Tells edges apart as surely as a key does nodes.
    pub fn id(&self) -> u64 {
        mix(mix(self.from.0, self.to.0), mix(self.guard.0, self.label.0.into()))
    }
}
