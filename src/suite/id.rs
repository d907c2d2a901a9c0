//! The identity of a test.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One test method of one concrete class in one module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestId {
    /// Binary name, such as `shop.CartTest$Empty`.
    pub class: String,
    /// Bare method name or Spock feature text. Empty for a class whose methods are not known.
    pub method: String,
    /// The module's folder, relative to the project; `.` for the root.
    pub module: String,
}

/// The short form, `binary.ClassName#method`.
impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.method.as_str() {
            "" => f.write_str(&self.class),
            method => write!(f, "{}#{method}", self.class),
        }
    }
}
