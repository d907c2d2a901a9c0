//! Times `select` on any checkout, as ratios to parsing alone and to `git status` in the same run.
//!
//! `cargo bench --bench select -- CHECKOUT [EDITS] [SEED]`. Warm runs use the checkout's map if it has one.

mod support;

use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;
use support::{Bench, median, seconds};
use testreach::syntax::{parse, parse_with_mimalloc};

const COLD_ROUNDS: u64 = 5;
const WARM_ROUNDS: usize = 5;

fn main() -> Result<()> {
    // SAFETY: nothing has run yet.
    unsafe { parse_with_mimalloc() };
    let bench = Bench::from_arguments()?;
    let (mut parsing, mut cold) = (Vec::new(), Vec::new());
    for round in 0..COLD_ROUNDS {
        let (start, sources) = (Instant::now(), bench.sources.par_iter().with_max_len(8));
        sources.for_each(|(path, language)| drop(parse(*language, &std::fs::read(path).unwrap_or_default())));
        parsing.push(start.elapsed().as_secs_f64());
        let _edit = bench.edit(round)?;
        if round > 0 {
            std::fs::remove_dir_all(bench.root.join(".testreach"))?;
        }
        cold.push(seconds(&mut bench.select())?);
    }
    let (parsing, cold, memory) = (median(&mut parsing), median(&mut cold), peak_memory_of_children());
    println!("{} sources, {} threads", bench.sources.len(), rayon::current_num_threads());
    println!("cold: {cold:.2} s, parsing alone {parsing:.2} s, ratio {:.2}, peak memory {memory} MB", cold / parsing);

    let with_map = bench.take_map()?;
    let (mut ratios, mut selects, mut statuses) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..bench.edits {
        let _edit = bench.edit(COLD_ROUNDS + number)?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..WARM_ROUNDS {
            ours.push(seconds(&mut bench.select())?);
            theirs.push(seconds(&mut bench.git(&["status", "--porcelain"]))?);
        }
        let (ours, theirs) = (median(&mut ours), median(&mut theirs));
        ratios.push(ours / theirs);
        selects.push(ours * 1000.0);
        statuses.push(theirs * 1000.0);
    }
    let (ours, theirs, ratio) = (median(&mut selects), median(&mut statuses), median(&mut ratios));
    let worst = ratios.last().unwrap_or(&0.0);
    println!("warm, {with_map}: {ours:.1} ms, git status {theirs:.1} ms, ratio {ratio:.2}, worst edit {worst:.2}");
    Ok(())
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
