//! Times `select` on any checkout, as ratios to parsing alone and to `git status` in the same run.
//!
//! `cargo bench --bench select -- CHECKOUT [EDITS] [SEED]`. The checkout is cloned, and left as it is.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use testreach::syntax::{Language, mix, parse};

const COLD_ROUNDS: usize = 3;
const WARM_ROUNDS: usize = 5;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let checkout =
        Path::new(arguments.first().context("usage: cargo bench --bench select -- CHECKOUT [EDITS] [SEED]")?);
    let number = |at: usize, default: u64| arguments.get(at).map_or(Ok(default), |text| text.parse());
    let (edits, seed) = (number(1, 20)?, number(2, 1)?);
    let scratch = tempfile::tempdir()?;
    let clone = scratch.path().join("clone");
    run(Command::new("git").args(["clone", "--quiet", "--shared"]).arg(checkout).arg(&clone))?;
    // Until its index is newer than the files, git reads them all on every `status`.
    std::thread::sleep(std::time::Duration::from_secs(2));
    run(git(&clone).args(["status", "--porcelain"]))?;
    let listing = git(&clone).args(["ls-files", "-z"]).output()?.stdout;
    let paths = std::str::from_utf8(&listing)?.split('\0');
    let sources: Vec<(PathBuf, Language)> =
        paths.filter_map(|path| Some((clone.join(path), Language::of(path)?))).collect();
    ensure!(!sources.is_empty(), "{} has no Java or Groovy sources", checkout.display());

    let (mut parsing, mut cold, mut memory) = (Vec::new(), Vec::new(), 0);
    for round in 0..COLD_ROUNDS {
        let start = Instant::now();
        sources
            .par_iter()
            .with_max_len(8)
            .for_each(|(path, language)| drop(parse(*language, &std::fs::read(path).unwrap_or_default())));
        parsing.push(start.elapsed().as_secs_f64());
        let _edit = Edit::make(&sources, mix(seed, round as u64))?;
        if round > 0 {
            std::fs::remove_dir_all(clone.join(".testreach"))?;
        }
        cold.push(run(&mut select(&clone))?);
        memory = memory.max(peak_memory_of_children());
    }
    let (parsing, cold) = (median(&mut parsing), median(&mut cold));
    println!("{} sources, {} threads", sources.len(), rayon::current_num_threads());
    println!("cold: {cold:.2} s, parsing alone {parsing:.2} s, ratio {:.2}, peak memory {memory} MB", cold / parsing);

    let (mut ratios, mut selects, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..edits {
        let _edit = Edit::make(&sources, mix(seed, COLD_ROUNDS as u64 + number))?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..WARM_ROUNDS {
            ours.push(run(&mut select(&clone))?);
            theirs.push(run(git(&clone).args(["status", "--porcelain"]))?);
        }
        let (ours, theirs) = (median(&mut ours), median(&mut theirs));
        ratios.push(ours / theirs);
        selects.push(ours * 1000.0);
        statuses.push(theirs * 1000.0);
    }
    let (ours, theirs, ratio) = (median(&mut selects), median(&mut statuses), median(&mut ratios));
    println!(
        "warm, {edits} one-line edits: {ours:.1} ms, git status {theirs:.1} ms, ratio {ratio:.2}, worst {:.2}",
        ratios.last().unwrap_or(&0.0)
    );
    Ok(())
}

fn git(clone: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(clone);
    command
}

fn select(clone: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_testreach"));
    command.current_dir(clone).args(["select", "--base", "HEAD", "--format", "json"]);
    command
}

/// Gives the seconds that it took.
fn run(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    ensure!(command.stdout(Stdio::null()).status()?.success(), "{command:?} failed");
    Ok(start.elapsed().as_secs_f64())
}

/// Also sorts them.
fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// In MB; 0 where the system does not tell.
fn peak_memory_of_children() -> u64 {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: all zeros is a valid `rusage`, and the call only fills it.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
        usage.ru_maxrss as u64 / 1024
    }
    #[cfg(not(target_os = "linux"))]
    0
}

/// A statement inserted before some `return` of production code, until this is dropped.
struct Edit {
    path: PathBuf,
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
