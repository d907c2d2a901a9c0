//! OpenClover's `test-map.json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::map::recording::{Actor, Instrumenter, Recording, Region, SourceCoverage};
use crate::suite::TestId;

#[derive(Deserialize)]
struct TestMap {
    #[serde(default)]
    project: String,
    #[serde(default)]
    baseline: Baseline,
    tests: Vec<Test>,
    files: BTreeMap<String, File>,
}

#[derive(Default, Deserialize)]
struct Baseline {
    commit: Option<String>,
    #[serde(default)]
    dirty: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    id: u32,
    class_name: String,
    name: String,
    passed: bool,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    methods: Vec<(u32, u32, String, Vec<u32>)>,
    #[serde(default)]
    statements: Vec<(u32, u32, Vec<u32>)>,
}

pub(super) fn read(text: &str) -> Result<Recording, String> {
    let map: TestMap = serde_json::from_str(text).map_err(|error| format!("as OpenClover's test-map.json, {error}"))?;
    let positions: BTreeMap<u32, u32> = map.tests.iter().map(|test| test.id).zip(0..).collect();
    if positions.len() != map.tests.len() {
        return Err("two of its tests have the same id".into());
    }
    let module = match map.project.replace('\\', "/") {
        project if project.is_empty() => ".".into(),
        project => project,
    };
    let mut sources = Vec::new();
    for (path, file) in map.files {
        let region = |first, last, is_method, ids: Vec<u32>| {
            let actor = |id: &u32| {
                positions.get(id).copied().ok_or_else(|| format!("{path} names test {id}, which is not listed"))
            };
            Ok::<_, String>(Region { first, last, is_method, actors: ids.iter().map(actor).collect::<Result<_, _>>()? })
        };
        let methods = file.methods.into_iter().map(|(first, last, _, ids)| region(first, last, true, ids));
        let statements = file.statements.into_iter().map(|(first, last, ids)| region(first, last, false, ids));
        let regions = methods.chain(statements).collect::<Result<_, _>>()?;
        sources.push(SourceCoverage { path: path.replace('\\', "/"), module: module.clone(), regions });
    }
    let actor = |test: Test| {
        let id = TestId {
            class: test.class_name,
            method: super::names::bare_method(&test.name).into(),
            module: module.clone(),
        };
        Actor::Test { id, task: String::new(), passed: test.passed, millis: None }
    };
    Ok(Recording {
        instrumenter: Instrumenter::OpenClover,
        commit: map.baseline.commit,
        dirty: map.baseline.dirty,
        actors: map.tests.into_iter().map(actor).collect(),
        sources,
        ..Recording::default()
    })
}
