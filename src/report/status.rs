//! The result of `status`.

use schemars::JsonSchema;
use serde::Serialize;

use super::selection::MapReport;
use super::{SCHEMA, at_most, count, printable, section};
use crate::graph::Reading;
use crate::select::Comparison;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusReport {
    pub schema: u32,
    pub root: String,
    pub module_count: usize,
    pub modules: Vec<ModuleReport>,
    /// Why every module is taken to use every other, if so.
    pub build_not_understood: Option<String>,
    pub files: Files,
    /// Sources in languages that are only scanned for names.
    pub other_sources: usize,
    pub tests: u64,
    pub unparsed_count: usize,
    /// Sources whose parse trees have an error.
    pub unparsed: Vec<String>,
    pub map: Option<MapReport>,
    /// Why no record is valid here, if so.
    pub map_environment: Option<String>,
    pub graph_check: Option<GraphCheck>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Files {
    pub java: usize,
    pub groovy: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ModuleReport {
    pub dir: String,
    pub tests: u64,
}

/// How far the graph covered what the latest recording really executed.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GraphCheck {
    /// Pairs of a test and a method or constructor that it ran.
    pub executed_pairs: u64,
    pub reached_pairs: u64,
    /// The members that the graph missed, each with a number of tests and one of them.
    pub unreached: Vec<String>,
}

impl StatusReport {
    pub fn new(comparison: &Comparison<'_>) -> Self {
        let Comparison { head, roster, .. } = comparison;
        let (mut files, mut other_sources, mut unparsed) = (Files::default(), 0, Vec::new());
        for file in head.files().filter(|file| head.unit(*file).traits.reading() == Reading::Source) {
            *match head.path(file).rsplit('.').next() {
                Some("java") => &mut files.java,
                Some("groovy") => &mut files.groovy,
                _ => &mut other_sources,
            } += 1;
            unparsed.extend(head.unit(file).traits.has_errors().then(|| head.path(file).to_string()));
        }
        unparsed.sort_unstable();
        let mut modules: Vec<_> =
            head.layout().modules.iter().map(|module| ModuleReport { dir: module.dir.clone(), tests: 0 }).collect();
        roster.all.iter().for_each(|test| modules[head.module(roster.lane(test).file) as usize].tests += 1);
        let records = comparison.records();
        let map = records.as_ref().and_then(|records| {
            let validity = comparison.validity(records);
            MapReport::new(comparison, &crate::select::Validity { for_base: validity.for_head.clone(), ..validity })
        });
        Self {
            schema: SCHEMA,
            root: comparison.project.repo.root().display().to_string(),
            module_count: modules.len(),
            modules,
            build_not_understood: head.layout().not_understood.clone(),
            files,
            other_sources,
            tests: roster.all.len(),
            unparsed_count: unparsed.len(),
            unparsed,
            map,
            map_environment: records.and_then(|records| records.foreign_environment),
            graph_check: graph_check(comparison),
        }
    }

    pub fn human(&self, is_verbose: bool) -> String {
        let limit = at_most(6, is_verbose);
        let mut text = format!("Project: {}\n", printable(&self.root));
        text += &format!(
            "Sources: {} Java, {} Groovy, {} in other languages\n",
            self.files.java, self.files.groovy, self.other_sources
        );
        text += &format!("Tests:   {} in {}\n", self.tests, count(self.module_count, "module"));
        if let Some(why) = &self.build_not_understood {
            text += &format!("Build:   any module may use any other, because {}\n", printable(why));
        }
        text += &format!(
            "Map:     {}\n",
            self.map.as_ref().map_or("none; `testreach record` makes one".into(), MapReport::describe)
        );
        if let Some(why) = &self.map_environment {
            text += &format!("         it spares no test here: {}\n", printable(why));
        }
        if let Some(GraphCheck { executed_pairs, reached_pairs, unreached }) = &self.graph_check {
            let share = 100.0 * *reached_pairs as f64 / *executed_pairs as f64;
            text += &format!(
                "Graph:   reaches {reached_pairs} of the {executed_pairs} (test, member) pairs last recorded ({share:.3}%)\n"
            );
            text += &section("Executed but not reached by the graph", unreached.iter().cloned(), limit);
        }
        let module = |module: &ModuleReport| format!("{:>11}  {}", count(module.tests, "test"), module.dir);
        text += &section("Modules", self.modules.iter().map(module), limit);
        text + &section("Not fully parsed, so taken to use all that they name", self.unparsed.iter().cloned(), limit)
    }
}

fn graph_check(comparison: &Comparison<'_>) -> Option<GraphCheck> {
    let map = comparison.map.as_ref().filter(|map| map.about.executed_pairs > 0)?;
    let (graph, records, mut surprises) =
        (crate::graph::Graph::new(&comparison.head, []), map.records(), map.surprises());
    surprises.sort_by_key(|(_, records)| std::cmp::Reverse(records.len()));
    let describe = |(member, theirs): &crate::map::Surprise| {
        let (subject, example) =
            (comparison.declared(&graph, *member)?.subject, &records.get(theirs.min()? as usize)?.id);
        Some(format!("{subject}: {}, such as {example}", count(theirs.len(), "test")))
    };
    Some(GraphCheck {
        executed_pairs: map.about.executed_pairs,
        reached_pairs: map.about.executed_pairs.saturating_sub(map.about.unreached_pairs),
        unreached: surprises.iter().filter_map(describe).collect(),
    })
}
