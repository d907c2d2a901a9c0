//! Finds the test behind the name that a listener or a script gave to its coverage.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::suite::TestId;

/// The names that a file's path may give to a test: `shop.CartTest#adds.xml` or `shop.CartTest/adds/jacoco.xml`.
pub(super) fn in_path(path: &Path) -> Vec<String> {
    let path = path.with_extension("");
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let ends = [parts.len(), parts.len().saturating_sub(1)];
    ends.into_iter().flat_map(|end| (0..end).map(move |start| start..end)).map(|range| parts[range].join("/")).collect()
}

/// `m` for `m()`, `m(int)[1]`, `m{int}[1]` and `m[0]`. Other names, such as a feature's text, are left alone.
pub(super) fn bare_method(name: &str) -> &str {
    let start = identifier(name);
    let has_suffix = name[start.len()..].starts_with(['(', '[', '{']) && name.ends_with([')', ']']);
    if !start.is_empty() && has_suffix { start } else { name }
}

fn identifier(name: &str) -> &str {
    name.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).next().unwrap_or_default()
}

/// Of the same length as `name`, so that a position in one is a position in the other.
fn dotted(name: &str) -> String {
    name.replace(['/', '\\', '$'], ".")
}

/// The tests of a tree, by each way of spelling their classes.
pub(super) struct Names<'t> {
    /// `None` for a name without its package that several classes have.
    classes: FxHashMap<String, Option<&'t str>>,
    methods: FxHashMap<&'t str, FxHashSet<&'t str>>,
}

impl<'t> Names<'t> {
    pub fn new(tests: &'t [TestId]) -> Self {
        let mut classes = FxHashMap::default();
        for TestId { class, .. } in tests {
            let known = classes.entry(dotted(class.rsplit('.').next().unwrap_or(class))).or_insert(Some(&class[..]));
            *known = known.filter(|known| known == class);
        }
        classes.extend(tests.iter().map(|test| (dotted(&test.class), Some(&test.class[..]))));
        let mut methods: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for TestId { class, method, .. } in tests {
            methods.entry(&class[..]).or_default().insert(&method[..]);
        }
        Self { classes, methods }
    }

    /// The class and method of the first name that is a test's. Failing that, a class that one of them starts with,
    /// and no method.
    pub fn find(&self, names: &[String]) -> Option<(&'t str, &'t str)> {
        let names: Vec<String> = names.iter().map(|name| class_first(name.trim())).collect();
        let readings: Vec<_> = names.iter().flat_map(|name| self.readings(name)).collect();
        let test = |&(class, rest): &(&'t str, &str)| {
            let before_parameters = rest.split_once(['(', '[', '{']).map_or(rest, |(method, _)| method);
            [rest, before_parameters].into_iter().find_map(|method| Some((class, *self.methods[class].get(method)?)))
        };
        readings.iter().find_map(test).or(readings.first().map(|(class, _)| (*class, "")))
    }

    /// Each class that `name` starts with, longest first, and what follows it.
    fn readings<'n>(&self, name: &'n str) -> Vec<(&'t str, &'n str)> {
        let spelled = dotted(name);
        let ends = spelled.rmatch_indices(['#', '.', ' ', ':', '_', '-']).map(|(end, _)| end);
        let reading = |end: usize| {
            let class = (*self.classes.get(&spelled[..end])?)?;
            Some((class, name.get(end + 1..).unwrap_or_default().trim_start_matches([':', ' '])))
        };
        std::iter::once(name.len()).chain(ends).filter_map(reading).collect()
    }
}

/// Respells JUnit 4's `method(Class)` and the JUnit Platform's unique ids as `Class#method`.
fn class_first(name: &str) -> String {
    if let Some(id) = name.strip_prefix("[engine:") {
        let mut spelled = String::new();
        for (kind, value) in id.trim_end_matches(']').split("]/[").filter_map(|segment| segment.split_once(':')) {
            match kind {
                "class" | "class-template" | "runner" | "spec" => spelled = value.into(),
                "nested-class" | "nested-class-template" => spelled = format!("{spelled}${value}"),
                "method" | "test-template" | "test-factory" => spelled = format!("{spelled}#{value}"),
                "test" if value.ends_with(')') => spelled = class_first(value),
                _ => {}
            }
        }
        return spelled;
    }
    match name.strip_suffix(')').and_then(|name| name.rsplit_once('(')) {
        Some((method, class)) if !class.is_empty() && bare_method(method) == identifier(method) => {
            format!("{class}#{method}")
        }
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(names: &[String]) -> Option<String> {
        let tests = [
            ("shop.CartTest", "adds"),
            ("shop.CartTest", "adds_twice"),
            ("shop.CartTest$Empty", "costsNothing"),
            ("shop.PriceSpec", "rounds 1.5 (up)"),
            ("shop.SameTest", "works"),
            ("bank.SameTest", "works"),
        ];
        let tests =
            tests.map(|(class, method)| TestId { class: class.into(), method: method.into(), module: ".".into() });
        Names::new(&tests).find(names).map(|(class, method)| format!("{class}#{method}"))
    }

    #[test]
    fn every_common_spelling_names_its_test() {
        for (name, expected) in [
            ("shop.CartTest#adds", "shop.CartTest#adds"),
            ("shop.CartTest.adds(int)[1]", "shop.CartTest#adds"),
            ("shop/CartTest/adds(java.lang.String)", "shop.CartTest#adds"),
            ("shop.CartTest adds", "shop.CartTest#adds"),
            ("CartTest::adds", "shop.CartTest#adds"),
            ("CartTest_adds_twice", "shop.CartTest#adds_twice"),
            ("adds[0](shop.CartTest)", "shop.CartTest#adds"),
            ("shop.CartTest.Empty.costsNothing", "shop.CartTest$Empty#costsNothing"),
            ("shop/PriceSpec/rounds 1.5 (up)", "shop.PriceSpec#rounds 1.5 (up)"),
            ("[engine:junit-vintage]/[runner:shop.CartTest]/[test:adds(shop.CartTest)]", "shop.CartTest#adds"),
            (
                "[engine:junit-jupiter]/[class:shop.CartTest]/[nested-class:Empty]/[method:costsNothing()]",
                "shop.CartTest$Empty#costsNothing",
            ),
            ("shop.CartTest#adds up the prices", "shop.CartTest#"),
        ] {
            assert_eq!(find(&[name.into()]).as_deref(), Some(expected), "{name}");
        }
    }

    #[test]
    fn a_name_that_fits_two_classes_or_none_names_no_test() {
        for name in ["SameTest#works", "runner-1a2b3c4d", ""] {
            assert_eq!(find(&[name.into()]), None, "{name}");
        }
    }

    #[test]
    fn a_path_names_its_test() {
        for path in ["out/shop.CartTest#adds.xml", "out/shop/CartTest/adds.exec", "shop.CartTest.adds/jacoco.xml"] {
            assert_eq!(find(&in_path(Path::new(path))).as_deref(), Some("shop.CartTest#adds"), "{path}");
        }
    }
}
