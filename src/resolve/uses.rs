//! What a body refers to, once its names are resolved.

use std::sync::Arc;

use super::ty::{ClassId, Foreign, MemberId, Ty};
use crate::syntax::Name;

#[derive(Clone, Debug)]
pub struct Use {
    pub target: Target,
    /// The statement that it is in; `None` in an annotation or a constant's value.
    pub statement: Option<u32>,
    /// Where the uses of its operands start; they end at this one.
    pub operands: u32,
    pub after_condition: bool,
    pub in_finally: bool,
}

impl Use {
    /// A field's value has statements only if it is one function, not for the functions inside it.
    pub fn statement_in(&self, member: &crate::syntax::Declaration) -> Option<u32> {
        self.statement.filter(|_| !member.statements.is_empty())
    }
}

#[derive(Clone, Debug)]
pub enum Target {
    /// A call that runs exactly this member.
    Call(MemberId),
    /// A call that runs `method` or an override, as the class of a `receiver` decides.
    Dispatch {
        method: MemberId,
        receiver: ClassId,
        on_this: bool,
    },
    /// A call on a receiver of unknown type. The arity is unknown for a method reference.
    AnyMethod {
        name: Name,
        arity: Option<usize>,
    },
    Field(MemberId),
    AnyField(Name),
    /// A member that the class does not declare, so it is generated or its file is not parsed.
    Undeclared(ClassId),
    /// A Groovy call or property access, which a category or a metaclass can also answer.
    Dynamic(Name),
    /// A Groovy call, which an overload that a subclass of the receiver adds can answer.
    Overloads {
        receiver: ClassId,
        name: Name,
    },
    /// Adds or replaces that member, or any, in a metaclass.
    MetaclassEdit(Option<Name>),
    /// A list, a map or a closure is turned into an instance of the class.
    Coerced(ClassId),
    /// A type that is only named.
    Mention(Ty),
    ClassLiteral(ClassId),
    /// The class from the use at that position is only compared with another.
    ClassCompared(u32),
    /// An object of that class, which came out of a library.
    Supplied {
        class: ClassId,
        by: Arc<Foreign>,
    },
    Annotation {
        ty: Ty,
        args: Vec<Value>,
    },
    Library(Box<LibraryCall>),
    /// A string whose whole value is known.
    Text(Name),
    /// A concatenation; `None` stands for a computed part.
    Pattern(Vec<Option<Name>>),
    /// `may_change` when the variable is assigned or holds something mutable.
    Local {
        index: u32,
        may_change: bool,
    },
    Write(Write),
    /// A field that is given its first value, which is not a read.
    Initialized(MemberId),
    /// A call of a method that may overwrite static state.
    Store(MemberId),
    /// The function with those uses is handed to something that may run it once, and keep the result for later tests.
    KeptResult(std::ops::Range<usize>),
}

/// What a value is, or is a part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    /// A field that outlives a test.
    Field(MemberId),
    /// The receiver of the enclosing method, which may be held in such a field.
    This,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub root: Root,
    pub style: WriteStyle,
    /// The method of the root's object that does the writing.
    pub through: Option<MemberId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteStyle {
    Overwrites,
    /// Fills a cache, so no caller can decide what later readers find.
    Memoizes,
    /// Takes everything out, so no value flows into it.
    Empties,
    /// Empties a thread-local variable.
    Clears,
}

impl WriteStyle {
    pub(super) fn memoizing_if(memoizes: bool) -> Self {
        if memoizes { Self::Memoizes } else { Self::Overwrites }
    }
}

/// A call to code without source here. A field is read by a call with its name and no arguments.
#[derive(Clone, Debug)]
pub struct LibraryCall {
    pub owner: Owner,
    pub name: Name,
    pub receiver: Value,
    pub args: Vec<Value>,
}

#[derive(Clone, Debug)]
pub enum Owner {
    Jdk(ClassId),
    Foreign(Arc<Foreign>),
    /// The receiver came out of an earlier call into that class.
    After(Arc<Foreign>),
    Unknown,
}

/// What is known about an expression's value.
#[derive(Clone, Debug, Default)]
pub struct Value {
    pub ty: Ty,
    /// A constant string's content.
    pub text: Option<Name>,
    pub root: Option<Root>,
    /// For a class literal or a call of `getClass`, the position of its use.
    pub class_use: Option<u32>,
    /// Whether it is a class literal, so that its type's argument is exact.
    pub is_class_literal: bool,
}

impl From<Ty> for Value {
    fn from(ty: Ty) -> Self {
        // A value out of `? super T` is only known to be an object.
        Self { ty: if matches!(ty, Ty::AtLeast(_)) { Ty::Unknown } else { ty }, ..Self::default() }
    }
}
