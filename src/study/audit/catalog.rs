//! Finds the tests that a listing's names stand for, by the rules of the tool that would run them.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::listing::{Entry, Listing};
use crate::suite::TestId;

/// The tests of a tree, by class.
pub struct Catalog {
    classes: Vec<Class>,
    /// Each class under its binary, canonical and simple names.
    by_name: FxHashMap<String, Vec<usize>>,
    /// The classes inside each class, under the same names.
    by_outer: FxHashMap<String, Vec<usize>>,
}

struct Class {
    name: String,
    tests: Vec<(String, u32)>,
}

#[derive(Debug, Default)]
pub struct Matched {
    pub tests: RoaringBitmap,
    /// The names that stand for no test, sorted.
    pub unmatched: Vec<String>,
}

impl Matched {
    fn note(&mut self, name: &str, tests: RoaringBitmap) -> RoaringBitmap {
        self.unmatched.extend(tests.is_empty().then(|| name.to_string()));
        tests
    }
}

impl Catalog {
    pub fn new(tests: impl Iterator<Item = (u32, TestId)>) -> Self {
        let mut grouped: FxHashMap<String, Vec<(String, u32)>> = FxHashMap::default();
        tests.for_each(|(test, id)| grouped.entry(id.class).or_default().push((id.method, test)));
        let classes: Vec<Class> = grouped.into_iter().map(|(name, tests)| Class { name, tests }).collect();
        let (mut by_name, mut by_outer) = (FxHashMap::default(), FxHashMap::default());
        for (at, class) in classes.iter().enumerate() {
            let file = |index: &mut FxHashMap<String, Vec<usize>>, name: &str| {
                let spellings = [name, simple(name)].into_iter().flat_map(|name| [name.into(), name.replace('$', ".")]);
                spellings.for_each(|spelling| index.entry(spelling).or_default().push(at));
            };
            file(&mut by_name, &class.name);
            outer_classes(&class.name).for_each(|outer| file(&mut by_outer, outer));
        }
        Self { classes, by_name, by_outer }
    }

    pub fn matching(&self, listing: &Listing) -> Matched {
        let mut matched = Matched::default();
        if listing.runs_all {
            matched.tests = pick(self.classes.iter(), |_| true);
        }
        for entry in &listing.entries {
            let tests = match entry {
                Entry::Line(line) => match self.exactly(line) {
                    tests if !tests.is_empty() => tests,
                    _ if line.contains([',', '#', '/', '\\', '!']) || without_extension(line) != line => {
                        self.surefire(line, &mut matched)
                    }
                    _ => matched.note(line, self.gradle(line)),
                },
                Entry::Surefire(value) => self.surefire(value, &mut matched),
                Entry::Gradle(pattern) => matched.note(pattern, self.gradle(pattern)),
                Entry::Case { class, name } => matched.note(&format!("{class}#{name}"), self.method(class, name)),
            };
            matched.tests |= tests;
        }
        matched.unmatched.sort_unstable();
        matched.unmatched.dedup();
        matched
    }

    fn listed<'a>(&'a self, index: &'a FxHashMap<String, Vec<usize>>, name: &str) -> impl Iterator<Item = &'a Class> {
        index.get(name).into_iter().flatten().map(|at| &self.classes[*at])
    }

    /// A class with its nested classes, `Class#method` or `Class.method`.
    fn exactly(&self, name: &str) -> RoaringBitmap {
        let whole = pick(self.listed(&self.by_name, name).chain(self.listed(&self.by_outer, name)), |_| true);
        let splits = name.match_indices(['#', '.']).map(|(at, _)| self.method(&name[..at], &name[at + 1..]));
        splits.fold(whole, |all, tests| all | tests)
    }

    /// `name` may carry parameter types and an invocation's number.
    fn method(&self, class: &str, name: &str) -> RoaringBitmap {
        let as_written = pick(self.listed(&self.by_name, class), |method| method == name);
        if !as_written.is_empty() {
            return as_written;
        }
        let is_invocation = |method: &str| {
            let rest = name.strip_prefix(method).unwrap_or_default();
            rest.trim_start().starts_with(['(', '[', '{']) && rest.ends_with([')', ']', '}'])
        };
        pick(self.listed(&self.by_name, class), |method| method.is_empty() || is_invocation(method))
    }

    fn gradle(&self, pattern: &str) -> RoaringBitmap {
        if !pattern.contains('*') {
            return self.exactly(pattern);
        }
        let glob = escaped(pattern.trim_end_matches("[*]")).replace('?', r"\?");
        let tests = |class: &Class| {
            let name = if pattern.starts_with(char::is_uppercase) { simple(&class.name) } else { &class.name };
            let is_whole = outer_classes(name).chain([name]).any(|name| fits(&glob, name, false));
            pick([class].into_iter(), |method| is_whole || fits(&glob, &format!("{name}.{method}"), false))
        };
        self.classes.iter().map(tests).fold(RoaringBitmap::new(), |all, tests| all | tests)
    }

    fn surefire(&self, value: &str, matched: &mut Matched) -> RoaringBitmap {
        // Once any entry names a method, Surefire leaves out the nested classes of the others.
        let with_nested = !value.contains('#');
        let (mut included, mut excluded) = (None, RoaringBitmap::new());
        for entry in value.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let pattern = entry.trim_start_matches('!');
            let (class, methods) = pattern.split_once('#').unwrap_or((pattern, "*"));
            let classes = self.surefire_classes(class, with_nested);
            for method in methods.split('+') {
                let glob = escaped(method.trim().trim_end_matches("[*]").trim_end_matches("()"));
                let tests = pick(classes.iter().copied(), |method| method.is_empty() || fits(&glob, method, false));
                if entry.starts_with('!') {
                    excluded |= tests;
                } else {
                    let name = if pattern.contains('#') { format!("{class}#{method}") } else { class.into() };
                    *included.get_or_insert_with(RoaringBitmap::new) |= matched.note(&name, tests);
                }
            }
        }
        included.unwrap_or_else(|| pick(self.classes.iter().filter(|_| value.contains('!')), |_| true)) - excluded
    }

    fn surefire_classes(&self, pattern: &str, with_nested: bool) -> Vec<&Class> {
        let path = without_extension(pattern).replace(['.', '\\'], "/");
        let path = if path.is_empty() { "*" } else { path.trim_start_matches("**/") };
        let name = path.replace('/', ".");
        if self.by_name.contains_key(&name) {
            let nested = self.listed(&self.by_outer, &name).filter(|_| with_nested);
            return self.listed(&self.by_name, &name).chain(nested).collect();
        }
        let glob = format!("**/{}", escaped(path));
        let is_named = |class: &&Class| {
            let mut names = outer_classes(&class.name).filter(|_| with_nested).chain([class.name.as_str()]);
            names.any(|name| fits(&glob, &name.replace('.', "/"), true))
        };
        self.classes.iter().filter(is_named).collect()
    }
}

fn pick<'a>(classes: impl Iterator<Item = &'a Class>, is_picked: impl Fn(&str) -> bool) -> RoaringBitmap {
    classes.flat_map(|class| &class.tests).filter(|(method, _)| is_picked(method)).map(|(_, test)| *test).collect()
}

fn simple(class: &str) -> &str {
    crate::syntax::last_segment(class)
}

fn outer_classes(class: &str) -> impl Iterator<Item = &str> {
    class.match_indices('$').map(|(end, _)| &class[..end])
}

fn without_extension(pattern: &str) -> &str {
    [".java", ".groovy", ".kt", ".class"].iter().find_map(|end| pattern.strip_suffix(end)).unwrap_or(pattern)
}

/// Neither tool knows character classes.
fn escaped(pattern: &str) -> String {
    pattern.replace('\\', r"\\").replace('[', r"\[")
}

fn fits(glob: &str, text: &str, is_path: bool) -> bool {
    use gix::glob::wildmatch::Mode;
    gix::glob::wildmatch(glob.into(), text.into(), if is_path { Mode::NO_MATCH_SLASH_LITERAL } else { Mode::empty() })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TESTS: [&str; 7] = [
        "shop.CartTest#adds",
        "shop.CartTest#addsTwice",
        "shop.CartTest$Empty#isFree",
        "shop.tax.RateTest#adds",
        "shop.PriceSpec#rounds 1.5, then adds a + b",
        "shop.Helper#likeATest",
        "shop.KotlinTest",
    ];

    #[track_caller]
    fn check(listing: impl AsRef<[u8]>, tests: &[u32], unmatched: &[&str]) {
        let id = |name: &str| {
            let (class, method) = name.split_once('#').unwrap_or((name, ""));
            TestId { class: class.into(), method: method.into(), module: ".".into() }
        };
        let catalog = Catalog::new((0..).zip(TESTS.map(id)));
        let matched = catalog.matching(&Listing::parse("selection".as_ref(), listing.as_ref()).unwrap());
        assert_eq!(matched.tests.iter().collect::<Vec<_>>(), tests);
        assert_eq!(matched.unmatched, unmatched);
    }

    #[test]
    fn lines_name_tests_or_classes() {
        check("shop.CartTest#adds\nRateTest\nshop.Gone#x", &[0, 3], &["shop.Gone#x"]);
        check("shop.CartTest", &[0, 1, 2], &[]);
        check("shop.CartTest.Empty.isFree\nshop.CartTest#adds()\nshop.KotlinTest#any", &[0, 2, 6], &[]);
        check("shop.PriceSpec#rounds 1.5, then adds a + b", &[4], &[]);
        check("", &[], &[]);
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let text = "\u{feff}# picked\r\n\r\n  shop.CartTest#adds \r\nshop\\tax\\RateTest.java\r\n";
        check(text, &[0, 3], &[]);
        check(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &[0, 3], &[]);
    }

    #[test]
    fn surefire_values_follow_surefire() {
        check("CartTest#adds+gone,shop.tax.RateTest", &[0, 3], &["CartTest#gone"]);
        check("mvn test -Dtest='CartTest,RateTest' -q", &[0, 1, 2, 3], &[]);
        check("-Dtest=CartTest,RateTest#adds", &[0, 1, 3], &[]);
        check("-Dtest=shop.*Test,!KotlinTest", &[0, 1, 2], &[]);
        check("-Dtest=**/*Test.java#add?", &[0, 3, 6], &[]);
        check("-Dit.test=!*Test", &[4, 5], &[]);
        check("-Dtest=%regex[.*]", &[], &["%regex[.*]"]);
    }

    #[test]
    fn gradle_patterns_follow_gradle() {
        check("./gradlew test --tests 'shop.CartTest.adds*' \\\n --tests=*.tax.*", &[0, 1, 3], &[]);
        check("--tests 'PriceSpec.rounds 1*5*' --tests Cart* --tests no.*", &[0, 1, 2, 4], &["no.*"]);
        check("shop.tax.*", &[3], &[]);
    }

    #[test]
    fn json_names_tests_or_filters() {
        check(r#"{"runAll": false, "tests": ["shop.PriceSpec.rounds 1.5, then adds a + b"]}"#, &[4], &[]);
        check(r#"{"runAll": false, "filters": ["shop.CartTest.adds"]}"#, &[0], &[]);
        check(r#"{"tests": [{"id": "shop.CartTest#adds"}]}"#, &[0], &[]);
        check(r#"{"runAll": true}"#, &[0, 1, 2, 3, 4, 5, 6], &[]);
    }

    #[test]
    fn junit_xml_names_invocations() {
        let xml = r#"<testsuite name="shop.CartTest"><testcase name="addsTwice(int)[1]"/>
            <testcase classname="shop.CartTest$Empty" name="isFree()"/><testcase name="[1] x"/></testsuite>"#;
        check(xml, &[1, 2], &["shop.CartTest#[1] x"]);
    }
}
