//! What a file declares, without bodies or positions: all that other files can depend on.

use serde::{Deserialize, Serialize};

use super::{Language, Name, hash_text, mix};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// `None` for a file that is only scanned for words.
    pub language: Option<Language>,
    pub package: Name,
    pub imports: Vec<Import>,
    /// Every type, nested, local and anonymous ones too; an outer type comes before its inner ones.
    pub types: Vec<TypeDecl>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub path: Name,
    /// The name that it introduces; empty for a wildcard.
    pub alias: Name,
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    #[default]
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
    /// Declared in a file that is not parsed; its members and supertypes are unknown.
    Opaque,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypeDecl {
    /// Empty for an anonymous class.
    pub name: Name,
    /// The binary name. Local and anonymous classes are named after their member, which survives edits elsewhere.
    pub binary: Name,
    pub kind: TypeKind,
    pub flags: Flags,
    pub outer: Option<u32>,
    pub type_params: Vec<TypeParam>,
    /// The superclass first, if one is written.
    pub supers: Vec<TypeRef>,
    pub annotations: Vec<Annotation>,
    pub members: Vec<MemberDecl>,
}

impl TypeDecl {
    pub fn id(&self) -> u64 {
        hash_text(&self.binary)
    }

    pub fn is_interface(&self) -> bool {
        matches!(self.kind, TypeKind::Interface | TypeKind::Annotation)
    }

    pub fn is_concrete(&self) -> bool {
        !self.is_interface() && !self.flags.has(Flags::ABSTRACT)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemberKind {
    #[default]
    Method,
    Constructor,
    Field,
    /// Static field initializers and blocks, in order.
    StaticInit,
    /// Instance field initializers and blocks, in order.
    InstanceInit,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemberDecl {
    pub name: Name,
    pub kind: MemberKind,
    pub flags: Flags,
    pub type_params: Vec<TypeParam>,
    pub params: Vec<TypeRef>,
    /// How many of them have a default value.
    pub optional: u8,
    /// The field's or the result's type.
    pub ty: TypeRef,
    pub annotations: Vec<Annotation>,
    /// A string constant's value, or the field whose value a method hands out.
    pub value: Name,
}

impl MemberDecl {
    /// Tells overloads apart within one type.
    pub fn selector(&self) -> u64 {
        let start = mix(hash_text(&self.name), self.kind as u64);
        self.params.iter().fold(start, |hash, param| mix(mix(hash, hash_text(param.simple_name())), param.dims.into()))
    }

    pub fn label(&self) -> String {
        if !matches!(self.kind, MemberKind::Method | MemberKind::Constructor) {
            return self.name.to_string();
        }
        let param = |param: &TypeRef| format!("{}{}", param.simple_name(), "[]".repeat(param.dims.into()));
        format!("{}({})", self.name, self.params.iter().map(param).collect::<Vec<_>>().join(", "))
    }

    pub fn is_static(&self) -> bool {
        self.flags.has(Flags::STATIC)
    }

    /// Whether a call to it is dispatched on the receiver's class.
    pub fn is_virtual(&self) -> bool {
        self.kind == MemberKind::Method && !self.flags.has(Flags::STATIC | Flags::PRIVATE)
    }

    pub fn accepts(&self, arity: usize) -> bool {
        let is_variadic = self.flags.has(Flags::VARARGS);
        arity + usize::from(self.optional) + usize::from(is_variadic) >= self.params.len()
            && (is_variadic || arity <= self.params.len())
    }
}

/// A type as written. An empty name stands for a type left to inference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypeRef {
    pub name: Name,
    pub args: Vec<TypeRef>,
    pub dims: u8,
}

impl TypeRef {
    /// The name of `? super T`, whose one argument is `T`. An upper bound stands for its wildcard.
    pub const LOWER_BOUND: &str = "-";

    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn simple_name(&self) -> &str {
        last_segment(&self.name)
    }
}

/// By convention: `Cart`, unlike `cart` and `MAX_SIZE`.
pub fn looks_like_class(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

pub fn last_segment(name: &str) -> &str {
    &name[name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeParam {
    pub name: Name,
    pub bounds: Vec<TypeRef>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub name: Name,
    pub values: Vec<AnnotationValue>,
}

impl Annotation {
    pub fn simple_name(&self) -> &str {
        last_segment(&self.name)
    }

    pub fn values_of<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a AnnotationValue> {
        self.values.iter().filter(move |value| value.key == key)
    }
}

/// One element of an annotation; an array gives one for each of its items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnotationValue {
    pub key: Name,
    /// A string's content, a class literal's type, or else the expression as written.
    pub text: Name,
    pub is_string: bool,
}

/// Modifiers, and what a member's body shows about its effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags(u32);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const STATIC: Self = Self(1);
    pub const PRIVATE: Self = Self(1 << 1);
    pub const PUBLIC: Self = Self(1 << 2);
    pub const PROTECTED: Self = Self(1 << 3);
    pub const FINAL: Self = Self(1 << 4);
    pub const ABSTRACT: Self = Self(1 << 5);
    pub const VARARGS: Self = Self(1 << 6);
    /// Supplied by the compiler.
    pub const IMPLICIT: Self = Self(1 << 7);
    /// A field whose value the compiler may copy into its readers.
    pub const CONSTANT: Self = Self(1 << 8);
    /// A class declared inside a body.
    pub const LOCAL: Self = Self(1 << 9);
    /// Changes the state of its receiver.
    pub const MUTATES_SELF: Self = Self(1 << 10);
    /// A method with labelled blocks, as Spock's features have.
    pub const HAS_BLOCKS: Self = Self(1 << 11);
    /// May overwrite static state, so that its callers decide what is stored, or whether.
    pub const SETS_STATIC: Self = Self(1 << 12);
    /// Its only writes fill a cache, so callers cannot change what is stored.
    pub const MEMOIZES: Self = Self(1 << 13);
    /// A Groovy trait: an interface that has state.
    pub const TRAIT: Self = Self(1 << 14);
    /// A constructor that does nothing but put its arguments into fields.
    pub const STORES: Self = Self(1 << 15);
    /// A field whose value is a function with statements.
    pub const FUNCTION: Self = Self(1 << 16);

    /// Changes the state of the argument at `position`. The last flag serves all later positions.
    pub fn mutates_argument(position: usize) -> Self {
        Self(1 << (24 + position.min(7)))
    }

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
