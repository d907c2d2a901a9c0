//! Bodies, reduced to what resolving their names needs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Name, TypeRef};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    /// For each type of the outline, its own entry and then one for each member.
    pub bodies: Vec<Body>,
    /// The local variables and parameters of the whole file, which inner classes can capture.
    pub locals: Vec<Local>,
    /// Identifiers and qualified names in text that was not understood.
    pub words: Vec<Name>,
    /// Functions and values that such text declares outside any class.
    pub declared_words: Vec<Name>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// Annotations on the declaration and on its parameters.
    pub annotations: Vec<Expr>,
    pub params: Range<u32>,
    pub code: Vec<Expr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Local {
    pub name: Name,
    pub ty: TypeRef,
    /// In Groovy, whether a later value may have another type than the first.
    pub is_reassigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
    Void,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// Addition or concatenation.
    Plus,
    Arithmetic,
    /// Can throw, unlike the others.
    Division,
    /// Takes the type of its left operand.
    Shift,
    /// Yields a boolean.
    Test,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Expr {
    Literal(Primitive),
    Null,
    Text(Name),
    /// A field, a type or a package.
    Name(Name),
    /// `unsure` when an inherited field or a pattern's scope may give the name another meaning.
    Local {
        index: u32,
        unsure: bool,
    },
    /// A field of the enclosing class, taken directly and not through an accessor.
    OwnField(Name),
    This,
    Super,
    /// `Outer.this`, or `Outer.super` when `is_super`.
    Qualified {
        ty: Box<TypeRef>,
        is_super: bool,
    },
    Field {
        object: Box<Expr>,
        name: Name,
    },
    Call(Box<Call>),
    New(Box<New>),
    /// `this(...)` or `super(...)`.
    ConstructorCall {
        is_super: bool,
        args: Vec<Expr>,
    },
    /// An array, of the declared type when `ty` has no name.
    Array {
        ty: Box<TypeRef>,
        parts: Vec<Expr>,
    },
    Index {
        array: Box<Expr>,
        index: Box<Expr>,
    },
    Cast {
        ty: Box<TypeRef>,
        value: Box<Expr>,
    },
    /// A type that is tested for or caught.
    Type(Box<TypeRef>),
    ClassLiteral(Box<TypeRef>),
    Lambda {
        params: Range<u32>,
        body: Vec<Expr>,
    },
    MethodReference {
        object: Box<Expr>,
        name: Name,
    },
    /// `reads` for `+=`, `++` and their like.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
        reads: bool,
    },
    Operation {
        operator: Operator,
        operands: Vec<Expr>,
    },
    /// Has the value of one of `options`.
    Choice {
        condition: Box<Expr>,
        options: Vec<Expr>,
    },
    /// `arms` holds the labels and statements.
    Switch {
        subject: Box<Expr>,
        arms: Vec<Expr>,
    },
    /// A bare name after `case`, which may be a constant of the subject's enum.
    CaseName(Name),
    Declare {
        local: u32,
        value: Option<Box<Expr>>,
    },
    /// The variable of a loop over `source`.
    Each {
        local: u32,
        source: Box<Expr>,
    },
    Return(Box<Expr>),
    Annotation {
        ty: Box<TypeRef>,
        args: Vec<Expr>,
    },
    /// `index` points into the declaration's statements.
    Statement {
        index: u32,
        parts: Vec<Expr>,
    },
    /// Runs only under a condition that was evaluated before it.
    Conditional(Vec<Expr>),
    Finally(Vec<Expr>),
    Group(Vec<Expr>),
    /// A map's entry or a named argument. The key is empty when it is computed.
    Entry {
        key: Name,
        parts: Vec<Expr>,
    },
    /// Any number of arguments or elements.
    Spread(Vec<Expr>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub object: Option<Expr>,
    pub name: Name,
    pub type_args: Vec<TypeRef>,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct New {
    /// The enclosing instance in `outer.new Inner()`.
    pub outer: Option<Expr>,
    pub ty: TypeRef,
    pub args: Vec<Expr>,
    /// The anonymous class, as an index into the outline's types.
    pub anonymous: Option<u32>,
}

impl Expr {
    pub fn is_function(&self) -> bool {
        matches!(self, Self::Lambda { .. } | Self::MethodReference { .. })
    }

    /// Calls `visit` on each direct subexpression, in the order of evaluation.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        let (first, second, rest): (Option<&Expr>, Option<&Expr>, &[Expr]) = match self {
            Self::Field { object: one, .. }
            | Self::MethodReference { object: one, .. }
            | Self::Cast { value: one, .. }
            | Self::Each { source: one, .. }
            | Self::Return(one) => (Some(one), None, &[]),
            Self::Declare { value, .. } => (value.as_deref(), None, &[]),
            Self::Index { array: first, index: second } | Self::Assign { target: first, value: second, .. } => {
                (Some(first), Some(second), &[])
            }
            Self::Call(call) => (call.object.as_ref(), None, &call.args),
            Self::New(new) => (new.outer.as_ref(), None, &new.args),
            Self::Choice { condition: first, options: rest } | Self::Switch { subject: first, arms: rest } => {
                (Some(first), None, rest)
            }
            Self::ConstructorCall { args: list, .. }
            | Self::Array { parts: list, .. }
            | Self::Lambda { body: list, .. }
            | Self::Operation { operands: list, .. }
            | Self::Annotation { args: list, .. }
            | Self::Statement { parts: list, .. }
            | Self::Conditional(list)
            | Self::Finally(list)
            | Self::Entry { parts: list, .. }
            | Self::Spread(list)
            | Self::Group(list) => (None, None, list),
            _ => return,
        };
        first.into_iter().chain(second).chain(rest).for_each(&mut visit);
    }
}
