//! Holds a file that is parsed in pieces to the same facts as the whole.

use super::{Parsed, as_a_whole, pieces::in_pieces};
use crate::syntax::tree::Tree;
use crate::syntax::{Language, extractor, mix};

const OVER_LINES: [&str; 12] = [
    "class A {\n static Item\n make() { 1 }\n static a.Item[]\n 'all'() { [] }\n}",
    "a = (int)\n b\n c = (Item[])\n d\n e = (List<Item>)\n f",
    "if (a)\n b\n else\n c\n do {\n d\n }\n while (e)\n f\n try {\n}\n finally {\n}",
    "@A\n@b.B(1)\nclass C\n extends D\n implements E {\n void f()\n throws G {\n}\n}",
    "a = b\n as Item\n c\n .d()\n e = f\n ? g\n : h",
    "a.each { b,\n c ->\n d\n e }\n f = g.package\n h.i()",
    "a = B.class\n class Cart {\n int size\n Cart() { this(1) }\n Cart make() { new Cart() }\n}",
    "enum E {\n A,\n B\n int size\n E() {\n size = 1\n }\n}",
    "switch (a) {\n case 1:\n b\n c\n default:\n d\n e\n}",
    "a = (Long) -1\n b = (MAX) -1\n Item c\n item d",
    "a = /b'c{/\n d = \"${e['}']} $f.g\"\n h = i / j // '",
    "class Cart {\n def record\n Cart() { }\n}",
];

fn meaning(language: Language, parsed: Parsed, source: &[u8]) -> Vec<u8> {
    let facts = extractor::extract(language, &Tree::new(language, source, parsed), "Stem");
    postcard::to_vec(&(facts.outline, facts.code, facts.shape, facts.has_errors)).unwrap()
}

/// Whether it is sound and was parsed in pieces.
fn check(language: Language, source: &[u8]) -> bool {
    let Some(found) = in_pieces(language, source) else { return false };
    let expected = as_a_whole(language, source).unwrap();
    let is_sound = !expected.has_error;
    let agrees = !is_sound || meaning(language, found, source) == meaning(language, expected, source);
    assert!(agrees, "{}", String::from_utf8_lossy(source));
    is_sound
}

/// `TESTREACH_CORPUS` names another folder of sources to try.
fn corpus() -> impl Iterator<Item = (Language, Vec<u8>)> {
    let folder = std::env::var("TESTREACH_CORPUS").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures").into());
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| Some((Language::of(path.to_str()?)?, std::fs::read(path).unwrap()));
    files.filter(|path| path.is_file()).filter_map(read)
}

#[test]
fn real_sources() {
    let mut counts = [0; 2];
    corpus().for_each(|(language, source)| counts[usize::from(check(language, &source))] += 1);
    assert!(counts[1] > 10 * counts[0], "{} files in pieces, {} whole", counts[1], counts[0]);
}

#[test]
fn words_and_line_breaks_in_odd_places() {
    const ROUNDS: u64 = 400;
    const SLIPS: &str =
        "\n|\n|\n|\n|\n|\n| ||,|;|x|Item|MAX|int|static|def|@A|->|/|.|-|[]|<A>|(x)|(int)|{}|'s'|1|class|in|/**/";
    let slips: Vec<&str> = SLIPS.split('|').collect();
    let small = corpus().filter(|(_, source)| source.len() < 3000);
    let mut compared = 0;
    for (language, source) in small.chain(OVER_LINES.map(|source| (Language::Groovy, source.into()))) {
        let is_edge = |pair: &[u8]| !pair.iter().all(u8::is_ascii_alphanumeric) && pair != b"  ";
        let edges: Vec<usize> = (1..source.len()).filter(|at| is_edge(&source[at - 1..=*at])).collect();
        for round in (0..ROUNDS).filter(|_| !edges.is_empty()) {
            let pick = |salt: u64, count: usize| mix(mix(source.len() as u64, round), salt) as usize % count;
            let first = pick(0, edges.len());
            let replaced = edges[first]..edges[(first + pick(1, 2)).min(edges.len() - 1)];
            let slip = [2, 3].map(|salt| slips[pick(salt, slips.len())]).concat();
            let changed = [&source[..replaced.start], slip.as_bytes(), &source[replaced.end..]].concat();
            compared += usize::from(check(language, &changed));
        }
    }
    assert!(compared > 1000, "{compared}");
}

#[test]
fn java_with_lists_of_each_kind() {
    for source in [
        "@a.Marked(b = 1) package a.b;",
        "record R(int a, @B(c = 1) int... d) { R(int a) { this(a, f(g, h -> { i(j, k); })); } }",
        "enum E { A(1, f(2, 3)) { void f(E this) { } }; E(int a, int b) { } }",
        "class C { int f() { return a instanceof P(int x, Q(var y)) ? 1 : switch (a) { case P(Q()) -> g(b, c); }; } }",
    ] {
        assert!(check(Language::Java, source.as_bytes()), "{source}");
    }
}

#[test]
fn groovy_that_goes_on_after_a_line_break() {
    for source in OVER_LINES {
        assert!(check(Language::Groovy, source.as_bytes()), "{source}");
    }
}

#[test]
fn groovy_whose_strings_only_the_parser_finds() {
    for source in [
        "a = '''b'''''",
        "a << /b'c/; d << /e'f/",
        "a = $/ /* /$; b = ' */ '",
        "a\n/b/.c()",
        "a = switch (b) {\n default:\n c\n yield d\n}",
    ] {
        assert!(!as_a_whole(Language::Groovy, source.as_bytes()).unwrap().has_error, "{source}");
        assert!(in_pieces(Language::Groovy, source.as_bytes()).is_none(), "{source}");
    }
}
