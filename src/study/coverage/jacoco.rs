//! Ordinary JaCoCo XML reports, which tell what ran but not in which test.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Line, State};
use crate::map::MapError;
use crate::map::foreign::{self, Foreign, LineCoverage};
use crate::repo::file_name;
use crate::select::Comparison;

/// Where the builds' plugins write a module's report.
const USUAL_PLACES: [&str; 2] = ["target/site/jacoco/jacoco.xml", "build/reports/jacoco/test/jacocoTestReport.xml"];

pub struct Reports(Vec<(PathBuf, LineCoverage)>);

impl Reports {
    pub fn read(paths: &[PathBuf]) -> Result<Self, MapError> {
        let read = |path: &PathBuf| {
            let report = (foreign::kind(path)? == foreign::Kind::Text).then(|| foreign::read(path)).transpose()?;
            match report {
                Some(Foreign::Lines(lines)) => Ok((path.clone(), lines)),
                _ => Err(MapError::Malformed { path: path.clone(), cause: "it is not JaCoCo's XML report".into() }),
            }
        };
        Ok(Self(paths.iter().map(read).collect::<Result<_, _>>()?))
    }

    /// The reports that the build wrote after the last edit to any of `files`.
    pub fn find(comparison: &Comparison<'_>, files: &[u32]) -> Vec<PathBuf> {
        let (root, modules) = (comparison.project.repo.root(), &comparison.head.layout().modules);
        let all = modules.iter().flat_map(|module| USUAL_PLACES.map(|place| root.join(&module.dir).join(place)));
        let is_fresh = |report: &PathBuf| !files.iter().any(|file| is_older(report, comparison, *file));
        all.filter(|report| report.is_file()).filter(is_fresh).collect()
    }

    /// Every line with code, or `None` when no report has the file.
    pub fn lines(&self, comparison: &Comparison<'_>, file: u32) -> Option<BTreeMap<u32, Line>> {
        let (path, package) = (comparison.head.path(file), comparison.head.unit(file).outline().package);
        let name = format!("{}/{}", package.replace('.', "/"), file_name(path));
        let name = name.trim_start_matches('/');
        let mut found: Option<BTreeMap<u32, Line>> = None;
        for (report_path, report) in &self.0 {
            let Some(coverable) = report.coverable.get(name) else { continue };
            if is_older(report_path, comparison, file) {
                let report = report_path.display();
                comparison.project.note(format!("{path} is newer than {report}, so its lines may not match"));
            }
            let (lines, unrun) = (found.get_or_insert_default(), Line::new(State::Uncovered));
            coverable.iter().for_each(|line| _ = lines.entry(line).or_insert(unrun));
            let covered = report.tests.iter().flat_map(|test| &test.covered).filter(|(source, _)| source == name);
            for line in covered.flat_map(|(_, lines)| lines) {
                lines.entry(line).or_insert(unrun).state = State::Covered;
            }
            // Reports do not tell which branches they took, so their counts cannot be added.
            for &(line, taken, all) in report.branches.get(name).into_iter().flatten() {
                let branches = &mut lines.entry(line).or_insert(unrun).branches;
                branches.covered = branches.covered.max(taken);
                branches.uncovered = all.saturating_sub(branches.covered);
            }
        }
        found
    }
}

fn is_older(report: &Path, comparison: &Comparison<'_>, file: u32) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    modified(report) < modified(&comparison.project.repo.root().join(comparison.head.path(file)))
}
