//! Recordings on disk. They are kept instead of maps, which also hold what the analysis made of them.

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use crate::map::recording::{Actor, FileAccess, Recording, Region, SourceCoverage};
use crate::suite::TestId;

/// A native recording.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredRecording {
    actors: Vec<StoredActor>,
    /// Path, module and regions.
    sources: Vec<(String, String, Vec<StoredRegion>)>,
    /// Path, whether it is on the class path, whether it was listed, and the actors.
    accesses: Vec<(String, bool, bool, RoaringBitmap)>,
    needs: Vec<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
struct StoredRegion(u32, u32, bool, RoaringBitmap);

#[derive(Serialize, Deserialize)]
struct StoredActor(#[serde(with = "ActorFields")] Actor);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Actor")]
enum ActorFields {
    Test { id: TestId, task: String, passed: bool, millis: Option<u32> },
    Initializer { class: String },
    ClassFixture { class: String, module: String },
    Ambient { module: String },
    Context { class: String },
}

impl From<Recording> for StoredRecording {
    fn from(recording: Recording) -> Self {
        let region = |Region { first, last, is_method, actors }| StoredRegion(first, last, is_method, actors);
        let source =
            |SourceCoverage { path, module, regions }| (path, module, regions.into_iter().map(region).collect());
        let access = |FileAccess { path, on_class_path, is_listing, actors }| (path, on_class_path, is_listing, actors);
        Self {
            actors: recording.actors.into_iter().map(StoredActor).collect(),
            sources: recording.sources.into_iter().map(source).collect(),
            needs: recording.needs,
            accesses: recording.accesses.into_iter().map(access).collect(),
        }
    }
}

impl From<StoredRecording> for Recording {
    fn from(stored: StoredRecording) -> Self {
        let region = |StoredRegion(first, last, is_method, actors)| Region { first, last, is_method, actors };
        let source = |(path, module, regions): (_, _, Vec<_>)| SourceCoverage {
            path,
            module,
            regions: regions.into_iter().map(region).collect(),
        };
        let access = |(path, on_class_path, is_listing, actors)| FileAccess { path, on_class_path, is_listing, actors };
        Self {
            actors: stored.actors.into_iter().map(|actor| actor.0).collect(),
            sources: stored.sources.into_iter().map(source).collect(),
            needs: stored.needs,
            accesses: stored.accesses.into_iter().map(access).collect(),
            ..Self::default()
        }
    }
}
