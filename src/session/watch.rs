//! Waits for the user to save.

use std::time::{Duration, Instant};

use crate::repo::{Repo, Snapshot};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);

/// Returns once the working tree differs from `seen` and has come to rest.
///
/// It looks again and again instead of asking the system for events, so it sees exactly the files that git does,
/// on any file system. The pauses grow with the repository, which keeps it to a twentieth of the time.
pub fn wait_for_change(repo: &Repo, seen: &Snapshot) {
    let mut last = None;
    loop {
        let start = Instant::now();
        // A file can vanish while it is read, as when an editor saves or git switches branches.
        let now = repo.working_tree().ok();
        if now.as_ref().is_some_and(|now| now != seen) && now == last {
            return;
        }
        last = now;
        std::thread::sleep(SHORTEST_PAUSE.max(start.elapsed() * 20));
    }
}
