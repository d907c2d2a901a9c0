//! Turns bindings and tests into edges, reachability and paths.
//!
//! An edge says that a test which reaches one node may reach another. Most are unconditional; a guarded one holds
//! only for tests that also reach its guard, as a virtual call needs an instance of the class.

mod explore;
pub mod flow;
mod index;
mod link;
mod node;
mod roster;
mod slice;
mod tree;
mod unit;
mod view;

pub use explore::Exploration;
pub use index::{Cache, Index, Lane};
pub use link::TestDecl;
pub use link::text::{Readers, keys_into_module, version_keys};
pub use node::{Ability, Edge, EdgeKind, Key, Kind, Label};
pub use roster::{Roster, identity};
pub use slice::{Lanes, Step};
pub use tree::{Reader, Tree};
pub use unit::{Reading, Traits, Unit};
pub use view::{Arrow, Graph};
