//! JaCoCo's XML report of one test.

use std::path::Path;

use roaring::RoaringBitmap;
use roxmltree::{Document, Node, ParsingOptions};

use super::{LineCoverage, TestLines, names};
use crate::syntax::hash_text;

pub(super) fn read(text: &str, path: &Path) -> Result<LineCoverage, String> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| format!("as XML, {error}"))?;
    let report = document.root_element();
    match report.tag_name().name() {
        "report" => {}
        "coverage" => return Err("Clover's and Cobertura's XML reports do not tell which test ran a line".into()),
        other => return Err(format!("its root is <{other}>, where JaCoCo's XML report has <report>")),
    }
    let sessions: Vec<_> = report.children().filter(|node| node.has_tag_name("sessioninfo")).collect();
    // A report of several sessions mixes them, so none of them names it.
    let session = sessions.first().filter(|_| sessions.len() == 1).and_then(|session| session.attribute("id"));
    let names = session.into_iter().chain(report.attribute("name")).map(String::from).chain(names::in_path(path));
    let (mut coverage, mut covered, mut reported) = (LineCoverage::default(), Vec::new(), Vec::new());
    for file in report.descendants().filter(|node| node.has_tag_name("sourcefile")) {
        let package = file.parent().and_then(|package| package.attribute("name")).unwrap_or_default();
        let path =
            format!("{package}/{}", file.attribute("name").unwrap_or_default()).trim_start_matches('/').to_owned();
        let (coverable, mut ran) = (coverage.coverable.entry(path.clone()).or_default(), RoaringBitmap::new());
        for line in file.children().filter(|node| node.has_tag_name("line")) {
            let nr = number(line, "nr")?;
            coverable.insert(nr);
            ran.extend((number(line, "ci")? > 0).then_some(nr));
            let [taken, missed] = ["cb", "mb"].map(|name| line.attribute(name).map_or(Ok(0), |_| number(line, name)));
            let (taken, missed) = (taken?, missed?);
            if (taken, missed) != (0, 0) {
                coverage.branches.entry(path.clone()).or_default().push((nr, taken, taken.saturating_add(missed)));
            }
        }
        reported.push(hash_text(&path));
        covered.extend((!ran.is_empty()).then_some((path, ran)));
    }
    // An empty report more often comes from a lost agent than from a test that runs nothing.
    let failed = covered.is_empty();
    coverage.tests.push(TestLines { names: names.collect(), failed, millis: None, covered, reported: Some(reported) });
    Ok(coverage)
}

fn number(line: Node<'_, '_>, attribute: &str) -> Result<u32, String> {
    line.attribute(attribute).and_then(|value| value.trim().parse().ok()).ok_or_else(|| {
        format!("the <line> at {} has no number in `{attribute}`", line.document().text_pos_at(line.range().start))
    })
}
