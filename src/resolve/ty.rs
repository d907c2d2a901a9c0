//! Resolved types.

use std::sync::Arc;

use crate::syntax::{Name, Primitive};

/// A class of the repository or of the JDK table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId {
    pub file: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId {
    pub class: ClassId,
    pub index: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    Null,
    Primitive(Primitive),
    Class(ClassId, TypeArgs),
    Array(Arc<Ty>),
    /// A type variable: a hash of its owner and name, and its bound.
    Var(u64, Arc<Ty>),
    /// `? super T`.
    AtLeast(Arc<Ty>),
    /// A class without source or signatures here.
    Foreign(Arc<Foreign>),
    /// Whatever a call into that foreign class gave. It may well be one of the repository's objects.
    From(Arc<Foreign>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Foreign {
    /// The qualified names that it may have: one, or one for each wildcard import that may supply it.
    pub names: Vec<Name>,
    /// Whether it should be in the repository but is not, as with generated sources.
    pub is_missing: bool,
    pub args: TypeArgs,
}

impl Foreign {
    pub fn simple_name(&self) -> &str {
        self.names.first().map_or("", |name| crate::syntax::last_segment(name))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypeArgs(Option<Arc<[Ty]>>);

impl TypeArgs {
    pub const NONE: Self = Self(None);
}

impl std::ops::Deref for TypeArgs {
    type Target = [Ty];

    fn deref(&self) -> &[Ty] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl FromIterator<Ty> for TypeArgs {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> Self {
        let mut types = types.into_iter().peekable();
        Self(types.peek().is_some().then(|| types.collect()))
    }
}

/// Values of type variables.
pub(super) type Substitution = smallvec::SmallVec<(u64, Ty), 4>;

impl Ty {
    pub fn of(class: ClassId) -> Self {
        Self::Class(class, TypeArgs::NONE)
    }

    pub fn foreign(names: Vec<Name>, is_missing: bool) -> Self {
        Self::Foreign(Arc::new(Foreign { names, is_missing, args: TypeArgs::NONE }))
    }

    /// A type variable's bound; any other type itself.
    pub fn bound(&self) -> &Self {
        match self {
            Self::Var(_, bound) => bound.bound(),
            other => other,
        }
    }

    pub fn class(&self) -> Option<ClassId> {
        match self.bound() {
            Self::Class(class, _) => Some(*class),
            _ => None,
        }
    }

    pub fn args(&self) -> &[Ty] {
        match self.bound() {
            Self::Class(_, args) => args,
            Self::Foreign(foreign) => &foreign.args,
            _ => &[],
        }
    }

    pub(super) fn without_arguments(&self) -> Self {
        match self {
            Self::Class(class, _) => Self::of(*class),
            Self::Foreign(foreign) => Self::foreign(foreign.names.clone(), foreign.is_missing),
            other => other.clone(),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::From(_) | Self::AtLeast(_))
    }

    pub fn array_of(self, dims: u8) -> Self {
        (0..dims).fold(self, |element, _| Self::Array(Arc::new(element)))
    }

    /// Calls `visit` on this type and on every type in its arguments or elements.
    pub fn for_each_part(&self, visit: &mut impl FnMut(&Ty)) {
        visit(self);
        match self {
            Self::Array(inner) | Self::AtLeast(inner) | Self::Var(_, inner) => inner.for_each_part(visit),
            _ => self.args().iter().for_each(|arg| arg.for_each_part(visit)),
        }
    }

    /// Replaces the variables that `values` has.
    pub(super) fn substitute(&self, values: &[(u64, Ty)]) -> Self {
        let each = |args: &TypeArgs| args.iter().map(|arg| arg.substitute(values)).collect();
        match self {
            _ if values.is_empty() => self.clone(),
            Self::Var(id, _) => values.iter().find(|(var, _)| var == id).map_or(self, |(_, value)| value).clone(),
            Self::Class(class, args) => Self::Class(*class, each(args)),
            Self::Array(element) => Self::Array(Arc::new(element.substitute(values))),
            Self::AtLeast(bound) => Self::AtLeast(Arc::new(bound.substitute(values))),
            Self::Foreign(foreign) if !foreign.args.is_empty() => {
                Self::Foreign(Arc::new(Foreign { args: each(&foreign.args), ..(**foreign).clone() }))
            }
            _ => self.clone(),
        }
    }

    /// The type that a lambda's parameter takes from a wildcard.
    pub(super) fn without_wildcard(&self) -> &Self {
        match self {
            Self::AtLeast(bound) => bound.without_wildcard(),
            other => other,
        }
    }

    /// The type of a value that is one of two. Guessing a narrower type would lose calls, so a conflict is unknown.
    pub(super) fn or(self, other: &Ty) -> Self {
        match (self, other) {
            (Self::Null, other) => other.clone(),
            (this, Self::Null) => this,
            (this, other) if this == *other => this,
            (Self::Class(class, _), Self::Class(other, _)) if class == *other => Self::of(class),
            (this @ Self::From(_), _) => this,
            (_, Self::From(_)) => other.clone(),
            _ => Self::Unknown,
        }
    }
}

const PRIMITIVES: [(&str, &str, Primitive); 9] = [
    ("boolean", "java.lang.Boolean", Primitive::Boolean),
    ("byte", "java.lang.Byte", Primitive::Byte),
    ("short", "java.lang.Short", Primitive::Short),
    ("char", "java.lang.Character", Primitive::Char),
    ("int", "java.lang.Integer", Primitive::Int),
    ("long", "java.lang.Long", Primitive::Long),
    ("float", "java.lang.Float", Primitive::Float),
    ("double", "java.lang.Double", Primitive::Double),
    ("void", "java.lang.Void", Primitive::Void),
];

pub(super) fn primitive_named(name: &str) -> Option<Primitive> {
    PRIMITIVES.iter().find(|(keyword, ..)| *keyword == name).map(|(.., primitive)| *primitive)
}

/// The wrapper classes' names, in the order of [`Primitive`].
pub(super) fn wrappers() -> impl Iterator<Item = (&'static str, Primitive)> {
    PRIMITIVES.into_iter().map(|(_, wrapper, primitive)| (wrapper, primitive))
}
