//! Times every command that needs no JVM on any checkout, as ratios to `select` on the same one-line edit.
//!
//! `cargo bench --bench commands -- CHECKOUT [EDITS] [SEED]`. The checkout's map is used if it has one.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use support::{Bench, median, seconds};

const ROUNDS: usize = 3;
const LARGE_CHANGE: u64 = 500;

/// `FILE` is the edited file, and `TEST` a selected test.
const COMMANDS: [&str; 12] = [
    "select --base HEAD",
    "select --base HEAD --format list",
    "select --base HEAD --format json --verbose",
    "select --base HEAD --format markdown",
    "select --base HEAD --format html",
    "coverage --base HEAD",
    "impact --base HEAD",
    "brief FILE",
    "explain TEST --base HEAD",
    "run --base HEAD --dry-run",
    "select --base HEAD --strategy class-graph",
    "status",
];

fn main() -> Result<()> {
    let bench = Bench::from_arguments()?;
    seconds(&mut bench.select())?;
    let with_map = bench.take_map()?;
    let (mut selects, mut ratios) = (Vec::new(), vec![Vec::new(); COMMANDS.len() + 1]);
    for number in 0..bench.edits {
        let edit = bench.edit(number)?;
        let listed = String::from_utf8(bench.testreach(&["--base", "HEAD", "--format", "list"]).output()?.stdout)?;
        let Some(test) = listed.lines().next() else { continue };
        let file = edit.path.to_str().context("a path is not UTF-8")?;
        let select = typical(|| seconds(&mut bench.select()))?;
        for (command, ratios) in COMMANDS.iter().zip(&mut ratios) {
            let filled =
                |word| [("FILE", file), ("TEST", test)].iter().find(|one| one.0 == word).map_or(word, |one| one.1);
            let arguments: Vec<&str> = command.split(' ').map(filled).collect();
            ratios.push(typical(|| seconds(&mut bench.testreach(&arguments)))? / select);
        }
        ratios[COMMANDS.len()].push(typical(|| mcp_select(&bench))? / select);
        selects.push(select);
    }
    let select = median(&mut selects);
    println!(
        "select --format json: {:.1} ms {with_map}, over {} edits that select a test",
        select * 1e3,
        selects.len()
    );
    println!("{:44} {:>7} {:>7}", "ratio to that", "median", "worst");
    for (name, ratios) in COMMANDS.iter().chain(&["mcp, with a call of select"]).zip(&mut ratios) {
        println!("{name:44} {:7.1} {:7.1}", median(ratios), ratios.last().unwrap_or(&0.0));
    }

    let once = |name: &str, seconds: f64| println!("{name:44} {:7.1}", seconds / select);
    once("graph --format json", seconds(&mut bench.testreach(&["graph", "--format", "json"]))?);
    let commit = |edits: std::ops::Range<u64>| -> Result<f64> {
        edits.into_iter().try_for_each(|number| bench.edit(number).map(std::mem::forget))?;
        let before = typical(|| seconds(&mut bench.select()))?;
        seconds(&mut bench.git(&[
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.org",
            "commit",
            "-qam",
            "edits",
        ]))?;
        Ok(before)
    };
    commit(0..1)?;
    once("select --head", typical(|| seconds(&mut bench.testreach(&["--base", "HEAD~", "--head", "HEAD"])))?);
    once("the first select on a new base", seconds(&mut bench.select())?);
    once(&format!("select after {LARGE_CHANGE} edits"), commit(1..1 + LARGE_CHANGE)?);
    seconds(&mut bench.git(&["checkout", "--quiet", "HEAD~2"]))?;
    once("select after a switch back to a known base", seconds(&mut bench.select())?);
    Ok(())
}

fn typical(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    Ok(median(&mut (0..ROUNDS).map(|_| measure()).collect::<Result<Vec<_>>>()?))
}

/// From the server's start to its answer.
fn mcp_select(bench: &Bench) -> Result<f64> {
    let start = Instant::now();
    let mut server = bench.testreach(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
    let call = json!({ "name": "select", "arguments": { "base": "HEAD" } });
    for message in [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
    ] {
        writeln!(input, "{message}")?;
    }
    let answer = BufReader::new(output).lines().nth(1).context("the server gave no answer")??;
    let elapsed = start.elapsed().as_secs_f64();
    anyhow::ensure!(answer.contains("testCount"), "the server answered {answer}");
    drop(input);
    server.wait()?;
    Ok(elapsed)
}
