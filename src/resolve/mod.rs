//! Turns facts into types, a hierarchy and bindings.
//!
//! A type is inferred only where it is certain. Anything else is unknown, and a call on it binds by name.

mod annotations;
mod binder;
mod calls;
mod dynamic;
mod fields;
mod hierarchy;
mod inference;
mod jdk;
mod lambdas;
mod libraries;
pub mod lookups;
mod names;
mod overloads;
mod program;
mod ty;
mod uses;
mod writes;

pub use annotations::Applied;
pub use binder::{Binder, Bound};
pub use calls::property_name;
pub use dynamic::ANY_PROPERTY;
pub use hierarchy::Ancestry;
pub use libraries::{Effect, Effects};
pub use names::{Resolver, Site};
pub use program::{Program, Signature, Sources};
pub use ty::{ClassId, Foreign, MemberId, Ty, TypeArgs};
pub use uses::{LibraryCall, Owner, Root, Target, Use, Value, Write, WriteStyle};
