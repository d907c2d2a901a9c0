//! A clone of the checkout under test, edits to it, and timing.

// Each benchmark uses only a part.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use testreach::syntax::{Language, mix};

/// From the arguments `CHECKOUT [EDITS] [SEED]`. The checkout is left as it is.
pub struct Bench {
    _scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub sources: Vec<(PathBuf, Language)>,
    pub edits: u64,
    pub seed: u64,
    map: Option<PathBuf>,
}

impl Bench {
    pub fn from_arguments() -> Result<Self> {
        let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
        let checkout = Path::new(arguments.first().context("the arguments are CHECKOUT [EDITS] [SEED]")?);
        let number = |at: usize, default: u64| arguments.get(at).map_or(Ok(default), |text| text.parse());
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().join("clone");
        seconds(
            Command::new("git")
                .args(["-c", "advice.detachedHead=false", "clone", "--quiet", "--shared"])
                .arg(checkout)
                .arg(&root),
        )?;
        let map = Some(std::path::absolute(checkout.join(".testreach/map"))?).filter(|map| map.exists());
        let (edits, seed) = (number(1, 20)?, number(2, 1)?);
        let mut bench = Self { _scratch: scratch, root, sources: Vec::new(), edits, seed, map };
        // Until its index is newer than the files, git reads them all on every `status`.
        std::thread::sleep(Duration::from_secs(2));
        seconds(&mut bench.git(&["status", "--porcelain"]))?;
        let listing = bench.git(&["ls-files", "-z"]).output()?.stdout;
        let paths = std::str::from_utf8(&listing)?.split('\0');
        bench.sources = paths.filter_map(|path| Some((bench.root.join(path), Language::of(path)?))).collect();
        ensure!(!bench.sources.is_empty(), "{} has no Java or Groovy sources", checkout.display());
        Ok(bench)
    }

    pub fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args(arguments);
        command
    }

    pub fn testreach(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_testreach"));
        command.current_dir(&self.root).args(arguments).stderr(Stdio::null());
        command
    }

    pub fn select(&self) -> Command {
        self.testreach(&["select", "--base", "HEAD", "--format", "json"])
    }

    /// Gives the clone the checkout's map, if that has one. The clone must have a cache already.
    pub fn take_map(&self) -> Result<&'static str> {
        let Some(map) = &self.map else { return Ok("without a map") };
        std::fs::copy(map, self.root.join(".testreach/map"))?;
        Ok("with a map")
    }

    pub fn edit(&self, number: u64) -> Result<Edit> {
        Edit::make(&self.sources, mix(self.seed, number))
    }
}

/// Exit code 1 is an answer too.
pub fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    ensure!(matches!(command.stdout(Stdio::null()).status()?.code(), Some(0 | 1)), "{command:?} failed");
    Ok(start.elapsed().as_secs_f64())
}

/// Also sorts them.
pub fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// A statement inserted before some `return` of production code, until this is dropped.
pub struct Edit {
    pub path: PathBuf,
    original: String,
}

impl Edit {
    fn make(sources: &[(PathBuf, Language)], seed: u64) -> Result<Self> {
        for attempt in 0..10_000 {
            let (path, _) = &sources[mix(seed, attempt) as usize % sources.len()];
            let original = std::fs::read_to_string(path).unwrap_or_default();
            let is_statement = |at: &usize| {
                original[..*at]
                    .trim_end_matches([' ', '\t'])
                    .strip_suffix('\n')
                    .is_some_and(|before| before.trim_end().ends_with(['{', '}', ';']))
            };
            let places: Vec<usize> = original.match_indices("return ").map(|(at, _)| at).filter(is_statement).collect();
            if !places.is_empty() && path.components().any(|part| part.as_os_str() == "main") {
                let (before, after) = original.split_at(places[seed as usize % places.len()]);
                std::fs::write(path, format!("{before}Thread.onSpinWait(); {after}"))?;
                return Ok(Self { path: path.clone(), original });
            }
        }
        anyhow::bail!("no source under a `main` folder has a return statement")
    }
}

impl Drop for Edit {
    fn drop(&mut self) {
        std::fs::write(&self.path, &self.original).expect("the clone is writable");
    }
}
