//! The `.case` format, which `fixtures/cases/README.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::sandbox::{Sandbox, fixtures};

pub const MARKS: [&str; 2] = ["line-precise", "graph-conservative"];
const TEST_KEYS: [&str; 7] = ["breaks", "selects", "spare", "spare-with-map", "spare-without-map", MARKS[0], MARKS[1]];

/// Each path's new text; `None` deletes it.
type Files = Vec<(String, Option<String>)>;

pub struct Case {
    /// `language/case`.
    name: String,
    header: Vec<(String, String)>,
    stages: BTreeMap<String, Files>,
}

impl Case {
    /// The names of all cases, sorted.
    pub fn names(language: &str) -> Vec<String> {
        let paths = fs::read_dir(fixtures().join("cases").join(language)).unwrap().map(|entry| entry.unwrap().path());
        let name = |path: PathBuf| format!("{language}/{}", path.file_stem().unwrap().display());
        paths.map(name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn read(name: &str) -> Self {
        let text = fs::read_to_string(fixtures().join(format!("cases/{name}.case"))).unwrap();
        let (mut header, mut stages) = (Vec::new(), Vec::<(String, Files)>::new());
        for line in text.lines() {
            match (line.split_at_checked(4), stages.last_mut()) {
                (Some(("=== ", stage)), _) => stages.push((stage.trim().into(), Vec::new())),
                (Some(("--- ", path)), Some((_, files))) => files.push(match path.strip_suffix(" (deleted)") {
                    Some(path) => (path.into(), None),
                    None => (path.trim().into(), Some(String::new())),
                }),
                (_, Some((_, files))) => match files.last_mut() {
                    Some((_, Some(text))) => text.extend([line, "\n"]),
                    _ => assert!(line.trim().is_empty(), "{name}: `{line}` is in no file"),
                },
                (_, None) if line.trim().is_empty() => {}
                (_, None) => {
                    let (key, value) = line.split_once(':').unwrap_or((line, ""));
                    assert!(
                        TEST_KEYS.contains(&key) || ["about", "needs", "record"].contains(&key),
                        "{name}: unknown `{key}`"
                    );
                    header.push((key.to_owned(), value.trim().to_owned()));
                }
            }
        }
        let order: Vec<&str> = stages.iter().map(|(stage, _)| stage.as_str()).collect();
        assert!(matches!(order[..], ["base", "change"] | ["base", "drift", "change"]), "{name}: stages {order:?}");
        assert!(header.iter().any(|(key, _)| TEST_KEYS.contains(&key.as_str())), "{name} names no test");
        Self { name: name.into(), header, stages: stages.into_iter().collect() }
    }

    /// The tests that the header lists under any of `keys`.
    pub fn tests(&self, keys: &[&str]) -> BTreeSet<String> {
        self.header.iter().filter(|(key, _)| keys.contains(&key.as_str())).map(|(_, test)| test.clone()).collect()
    }

    /// Whether the case has a drift, or expects something of a map alone.
    pub fn is_about_maps(&self) -> bool {
        self.stages.contains_key("drift") || !self.tests(&["spare-with-map", MARKS[0], MARKS[1]]).is_empty()
    }

    pub fn is_always_recorded(&self) -> bool {
        self.is_about_maps() || self.header.iter().any(|(key, _)| key == "record")
    }

    pub fn needs(&self, library: &str) -> bool {
        self.header.iter().any(|(key, value)| key == "needs" && value == library)
    }

    /// A repository with `base` committed.
    pub fn at_base(&self) -> Sandbox {
        let sandbox = Sandbox::repository("project");
        self.apply("base", &sandbox);
        sandbox
    }

    /// Writes a stage's files, and commits them unless it is `change`. Tells whether the case has that stage.
    pub fn apply(&self, stage: &str, sandbox: &Sandbox) -> bool {
        let Some(files) = self.stages.get(stage) else { return false };
        for (path, text) in files {
            match text {
                Some(text) => sandbox.write(path, text),
                None => sandbox.remove(path),
            }
        }
        if stage != "change" {
            sandbox.commit(stage);
        }
        true
    }

    /// OpenClover's map of `base`, made to name the sandbox's current commit.
    pub fn clover_map(&self, sandbox: &Sandbox) -> Value {
        let mut map: Value = serde_json::from_slice(&fs::read(clover_map_path(&self.name)).unwrap()).unwrap();
        map["baseline"]["commit"] = sandbox.git(&["rev-parse", "HEAD"]).into();
        map
    }
}

pub fn clover_map_path(case: &str) -> PathBuf {
    fixtures().join(format!("maps/{case}.json"))
}
