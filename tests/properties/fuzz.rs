//! Damaged maps and sources are refused or read, and never crash a reader.
//!
//! `TESTREACH_FUZZ_SECONDS` makes it a long run.

use std::panic::RefUnwindSafe;
use std::path::Path;
use std::time::Instant;

use testreach::map::Map;
use testreach::map::foreign::{self, Kind, Sessions};
use testreach::syntax::{mix, read_source};

use crate::support::sandbox::fixtures;

const ROUNDS: u64 = 3000;

const TEAMSCALE_1: &str = r#"{"tests": [{"uniformPath": "a/BTest/c()", "duration": 0.5, "result": "PASSED",
    "paths": [{"path": "a", "files": [{"fileName": "B.java", "coveredLines": "3-5,9"}]}]}]}"#;
const TEAMSCALE_2: &str = r#"{"version": 2, "files": [{"path": "a/B.java", "coverableLines": "1-9"}],
    "tests": [{"uniformPath": "a/BTest/c()", "result": "PASSED", "coverage": {"0": "3-5,9"}}]}"#;
const JACOCO_XML: &str = "<report name='a'><sessioninfo id='a.BTest#c'/><package name='a'><sourcefile name='B.java'>\
    <line nr='3' mi='0' ci='2'/><line nr='4' mi='1' ci='0'/></sourcefile></package></report>";
const JACOCO_EXEC: &[u8] = b"\x01\xC0\xC0\x10\x07\x10\0\x09a.BTest#c\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\x02\
    \x11\0\0\0\0\0\0\0\x07\0\x03a/B\x0A\x35\x02";

const MAP_PARTS: [&[u8]; 6] = [b"4294967295", b"-", b"0", b"\xFF\xFF\xFF\xFF\x0F", b"[", b"\""];
/// What makes the Groovy scanner look ahead, nest or change its mode.
const GROOVY_PARTS: &str = "' ''' \" \"\"\" / $/ /$ ${ $a. \\ \n \r \0 // /* */ ( ) [ ] { } < > , ; : -> @ = \u{e9} \u{1f600} \
    class enum record trait switch case yield def val sealed in as else static await (int) List< a.b";

/// `parts` are inserted at random, sometimes so often that they outgrow the limits of a reader.
fn damaged(original: &[u8], parts: &[&[u8]], seed: u64) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for edit in 0..=seed % 4 {
        let roll = |what: u64, sides: usize| mix(mix(seed, edit), what) as usize % sides.max(1);
        let (start, length) = (roll(0, bytes.len()), roll(1, 12));
        let end = bytes.len().min(start + length);
        match roll(2, 5) {
            0 => drop(bytes.drain(start..end)),
            1 => {
                let times = if roll(4, 50) == 0 { 1 << roll(5, 14) } else { 1 };
                bytes.splice(start..start, parts[roll(3, parts.len())].repeat(times));
            }
            2 => drop(bytes.splice(start..start, original[roll(3, original.len())..].iter().take(length).copied())),
            _ => bytes.iter_mut().skip(start).take(1).for_each(|byte| *byte = roll(3, 256) as u8),
        }
    }
    bytes
}

/// Damages the originals in turn. `accepts` must give both verdicts, or the damage is too light or too heavy.
fn fuzz(originals: &[&[u8]], parts: &[&[u8]], accepts: impl Fn(Vec<u8>) -> bool + RefUnwindSafe) {
    originals.iter().zip(0..).for_each(|(original, number)| assert!(accepts(original.to_vec()), "sample {number}"));
    let seconds = std::env::var("TESTREACH_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (start, mut verdicts) = (Instant::now(), [0; 2]);
    for seed in (0..).take_while(|seed| *seed < ROUNDS || start.elapsed().as_secs() < seconds) {
        let bytes = damaged(originals[seed as usize % originals.len()], parts, mix(seed, 0));
        let verdict = std::panic::catch_unwind(|| accepts(bytes)).unwrap_or_else(|_| panic!("seed {seed}"));
        verdicts[usize::from(verdict)] += 1;
    }
    println!("{} refused, {} read", verdicts[0], verdicts[1]);
    assert!(verdicts.iter().all(|count| *count > 0));
}

fn is_read(path: &Path) -> bool {
    match foreign::kind(path).unwrap() {
        Kind::Text => foreign::read(path).is_ok(),
        Kind::Exec => Sessions::default().add(path).is_ok(),
        Kind::Native => Map::open(path).is_ok_and(|map| {
            map.files().iter().for_each(|file| drop(map.coverage(file).hits(1, 1)));
            drop((map.records(), map.accesses(), map.surprises(), map.tests().count()));
            true
        }),
    }
}

#[test]
fn no_damage_crashes_a_map_reader() {
    let stored = ["formats/map-1", "maps/coffee.json"].map(|name| std::fs::read(fixtures().join(name)).unwrap());
    let written = [TEAMSCALE_1.as_bytes(), TEAMSCALE_2.as_bytes(), JACOCO_XML.as_bytes(), JACOCO_EXEC];
    let originals: Vec<&[u8]> = stored.iter().map(Vec::as_slice).chain(written).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.BTest#c");
    fuzz(&originals, &MAP_PARTS, |mut bytes| {
        // Without its checksum put right, a native map would get no further than that.
        if testreach::map::is_native(&bytes) && bytes.len() > 32 {
            let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[24..]);
            bytes[16..24].copy_from_slice(&checksum.to_le_bytes());
        }
        std::fs::write(&path, bytes).unwrap();
        is_read(&path)
    });
}

#[test]
fn no_damage_crashes_the_groovy_scanner() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("grammars/tree-sitter-groovy/test/corpus");
    let files = walkdir::WalkDir::new(corpus).min_depth(1).sort_by_file_name().into_iter();
    let texts: Vec<String> = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let examples = texts.iter().flat_map(|text| text.split("===\n")).filter_map(|part| part.split_once("\n---"));
    let is_sound = |source: &[u8]| {
        let facts = read_source("Sample.groovy", source);
        let lines = source.split(|byte| *byte == b'\n').count() as u32;
        assert!(facts.shape.declarations.iter().all(|declaration| declaration.last_line <= lines));
        !facts.has_errors
    };
    let originals: Vec<&[u8]> = examples.map(|(source, _)| source.as_bytes()).filter(|text| is_sound(text)).collect();
    assert!(originals.len() > 50, "the corpus has only {} sound examples", originals.len());
    let parts: Vec<&[u8]> = GROOVY_PARTS.split(' ').map(str::as_bytes).collect();
    testreach::select::with_deep_stacks(|| fuzz(&originals, &parts, |source| is_sound(&source)));
}
