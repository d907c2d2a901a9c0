//! Names why a tool that selects by coverage would overlook a test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::{Change, ChangeKind};
use crate::select::{Cause, Records, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BlindSpot {
    CoveredLine,
    StaticInitializer,
    Constant,
    NewBranch,
    UninstrumentedArm,
    RunsOnce,
    SharedState,
    NewMember,
    RemovedMember,
    Rebinding,
    Declaration,
    Resource,
    BuildFile,
    NewTest,
    StaleRecord,
    NoRecord,
    Reachable,
    Required,
}

impl BlindSpot {
    pub fn describe(self) -> &'static str {
        match self {
            Self::CoveredLine => "the map shows the test running the changed statement",
            Self::StaticInitializer => "an initializer runs once, so coverage credits it to one test or none",
            Self::Constant => "no test executes a constant or a field's declaration",
            Self::NewBranch => "inserted code has no coverage, but the test reaches its place",
            Self::UninstrumentedArm => "the instrumenter put no probe there",
            Self::RunsOnce => "the test uses what a fixture, an initializer or another test computed",
            Self::SharedState => "the test reads state that the changed code can write",
            Self::NewMember => "a new member or override takes calls that went elsewhere",
            Self::RemovedMember => "calls to a removed member or override now go elsewhere",
            Self::Rebinding => "unchanged text now means something else",
            Self::Declaration => "no test executes a signature, a supertype or an annotation",
            Self::Resource => "coverage does not show which files a test reads",
            Self::BuildFile => "the build decides what the test runs with",
            Self::NewTest => "the map was recorded before the test was written",
            Self::StaleRecord => "the test's code has changed since the map was recorded",
            Self::NoRecord => "the map does not have the test",
            Self::Reachable => "the test can reach the changed code, and there is no map to rule that out",
            Self::Required => "a rule in testreach.toml, another test or the lack of a base requires it",
        }
    }

    /// The blind spot behind a selected test, and the position of the change that selects it.
    pub(super) fn of(
        selection: &Selection<'_>,
        test: u32,
        in_body: &mut impl FnMut(usize) -> Self,
    ) -> (Self, Option<usize>) {
        let changes = &selection.comparison.changes;
        let validity = &selection.validity;
        match selection.cause(test) {
            Some(Cause::NewTest) => (Self::NewTest, None),
            Some(Cause::OneSidedRecord) => (Self::StaleRecord, None),
            Some(Cause::SharedState(at)) => (Self::SharedState, Some(at)),
            Some(Cause::Ran(at)) if changes[at].kind == ChangeKind::Rebinding => (Self::Rebinding, Some(at)),
            Some(Cause::Ran(at)) => {
                (if is_insertion(&changes[at]) { Self::NewBranch } else { Self::CoveredLine }, Some(at))
            }
            Some(Cause::Widened(at)) => (Self::of_kind(changes[at].kind).unwrap_or(Self::BuildFile), Some(at)),
            Some(Cause::Reaches(at)) => {
                let spot = Self::of_kind(changes[at].kind).unwrap_or_else(|| match () {
                    () if selection.comparison.map.is_none() => Self::Reachable,
                    () if !validity.recorded.contains(test) => Self::NoRecord,
                    () if selection.record_state(test).is_some() => Self::StaleRecord,
                    () => in_body(at),
                });
                (spot, Some(at))
            }
            _ => (Self::Required, None),
        }
    }

    /// `None` for a statement, where it depends on the record.
    fn of_kind(kind: ChangeKind) -> Option<Self> {
        Some(match kind {
            ChangeKind::Statement => return None,
            ChangeKind::StaticInitializer => Self::StaticInitializer,
            ChangeKind::Field => Self::Constant,
            ChangeKind::Rebinding => Self::Rebinding,
            ChangeKind::NewMember | ChangeKind::NewType => Self::NewMember,
            ChangeKind::RemovedMember | ChangeKind::RemovedType => Self::RemovedMember,
            ChangeKind::Declaration | ChangeKind::Decoration | ChangeKind::Type | ChangeKind::Preamble => {
                Self::Declaration
            }
            ChangeKind::SourceText | ChangeKind::Resource | ChangeKind::OtherFile => Self::Resource,
            ChangeKind::BuildFile => Self::BuildFile,
        })
    }

    /// For tests that depend on a changed statement although their valid records do not show it.
    pub(super) fn in_body(records: Option<&Records<'_>>, change: &Change) -> Self {
        let is_probed = records.and_then(|records| records.at(change)).is_some_and(|hits| hits.is_probed);
        match () {
            () if is_probed => Self::RunsOnce,
            () if is_insertion(change) => Self::NewBranch,
            () => Self::UninstrumentedArm,
        }
    }
}

fn is_insertion(change: &Change) -> bool {
    change.is_in_body && change.old.as_ref().is_some_and(|old| old.side.edited.is_empty())
}
