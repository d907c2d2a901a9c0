//! Compares the grammar with Groovy's own parser, and its speed with the Java grammar's.
//! Figures go to standard output, and each disagreement to standard error.

mod facts;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cpu_time::ThreadTime;
use tree_sitter::{Language, Node, Parser, Tree};
use walkdir::WalkDir;

use facts::{Fact, KINDS};

const USAGE: &str = "usage: measure accuracy ORACLE_OUTPUT | measure speed CHECKOUT...";
const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first() {
        Some((mode, [oracle])) if mode == "accuracy" => accuracy(Path::new(oracle)),
        Some((mode, checkouts)) if mode == "speed" => speed(checkouts),
        _ => bail!(USAGE),
    }
}

fn parser_for(language: impl Into<Language>) -> Result<Parser> {
    let mut parser = Parser::new();
    parser.set_language(&language.into())?;
    Ok(parser)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn parse(parser: &mut Parser, source: &[u8]) -> Result<Tree> {
    parser.parse(source, None).context("the parser gave no tree")
}

#[derive(Default)]
struct Tally {
    expected: usize,
    missed: usize,
    extra: usize,
}

fn accuracy(oracle: &Path) -> Result<()> {
    let files = facts::read_oracle(&String::from_utf8(read(oracle)?)?)?;
    ensure!(!files.is_empty(), "{} lists no accepted file", oracle.display());
    let mut parser = parser_for(tree_sitter_groovy::LANGUAGE)?;
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (path, expected) in &files {
        let source = read(path)?;
        let tree = parse(&mut parser, &source)?;
        let tally = tallies.entry("file").or_default();
        tally.expected += 1;
        if tree.root_node().has_error() {
            tally.missed += 1;
            eprintln!("error\t{}:{}", path.display(), first_error(tree.root_node()).start_position().row + 1);
        } else {
            compare(path, expected, &facts::find(&tree, &source), &mut tallies);
        }
    }
    for kind in ["file"].into_iter().chain(KINDS) {
        if let Some(Tally { expected, missed, extra }) = tallies.get(kind) {
            let share = 100.0 * (expected - missed) as f64 / *expected as f64;
            println!("{kind:10}{expected:8} expected{missed:6} missed{extra:6} extra{share:9.3}%");
        }
    }
    Ok(())
}

fn first_error(node: Node) -> Node {
    node.children(&mut node.walk()).find(Node::has_error).map_or(node, first_error)
}

fn compare(path: &Path, expected: &[Fact], found: &[Fact], tallies: &mut BTreeMap<&str, Tally>) {
    let mut counts: BTreeMap<&Fact, (usize, usize)> = BTreeMap::new();
    expected.iter().for_each(|fact| counts.entry(fact).or_default().0 += 1);
    found.iter().for_each(|fact| counts.entry(fact).or_default().1 += 1);
    for (Fact { kind, first_line, last_line, name }, (expected, found)) in counts {
        let tally = tallies.entry(kind).or_default();
        tally.expected += expected;
        tally.missed += expected.saturating_sub(found);
        tally.extra += found.saturating_sub(expected);
        if expected != found {
            let verdict = if expected > found { "missed" } else { "extra" };
            eprintln!("{verdict}\t{}:{first_line}\t{kind} {name} to line {last_line}", path.display());
        }
    }
}

/// The files of one language, each with the least CPU time that it has taken so far.
struct Sample {
    parser: Parser,
    files: Vec<(PathBuf, Vec<u8>, Duration)>,
}

impl Sample {
    fn new(checkouts: &[String], extension: &str, language: impl Into<Language>) -> Result<Self> {
        let mut files = Vec::new();
        for entry in checkouts.iter().flat_map(WalkDir::new) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|found| found == extension) && path.is_file() {
                let source = read(&path)?;
                files.push((path, source, Duration::MAX));
            }
        }
        ensure!(!files.is_empty(), "the checkouts hold no .{extension} file; the comparison needs both languages");
        Ok(Self { parser: parser_for(language)?, files })
    }

    fn time(&mut self) -> Result<()> {
        for (_, source, best) in &mut self.files {
            let start = ThreadTime::now();
            drop(parse(&mut self.parser, source)?);
            *best = start.elapsed().min(*best);
        }
        Ok(())
    }

    /// Prints the figures, and returns bytes per second.
    fn report(&self, language: &str) -> f64 {
        let bytes: usize = self.files.iter().map(|(_, source, _)| source.len()).sum();
        let time: Duration = self.files.iter().map(|(_, _, time)| time).sum();
        let rate = bytes as f64 / time.as_secs_f64();
        println!("{language}: {} files, {:.1} MB, {:.2} MB/s", self.files.len(), bytes as f64 / 1e6, rate / 1e6);
        if let Some((path, _, time)) = self.files.iter().max_by_key(|(_, _, time)| time) {
            println!("  slowest: {time:.0?} for {}", path.display());
        }
        rate
    }
}

fn speed(checkouts: &[String]) -> Result<()> {
    let mut groovy = Sample::new(checkouts, "groovy", tree_sitter_groovy::LANGUAGE)?;
    let mut java = Sample::new(checkouts, "java", tree_sitter_java_orchard::LANGUAGE)?;
    for _ in 0..ROUNDS {
        groovy.time()?;
        java.time()?;
    }
    let ratio = groovy.report("Groovy") / java.report("Java");
    println!("Groovy / Java: {ratio:.2}");
    Ok(())
}
