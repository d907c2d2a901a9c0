//! Each project is one string, in which a line `--- PATH` starts a file.

mod config;
mod files;
mod gradle;
mod maven;

use std::collections::BTreeMap;

use super::*;
use crate::repo::BlobId;

const MAIN: Role = Role::Source { is_test: false };
const TEST: Role = Role::Source { is_test: true };

struct Project {
    files: BTreeMap<String, String>,
    layout: Layout,
}

fn project(text: &str) -> Project {
    let files = text.split("--- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")));
    Project::of(files.map(|(path, text)| (path.trim().to_owned(), text.to_owned())).collect())
}

impl Project {
    fn of(files: BTreeMap<String, String>) -> Project {
        let entries = files.iter().map(|(path, text)| Entry { path: path.clone(), blob: BlobId::of(text.as_bytes()) });
        let links = files.iter().filter(|(_, text)| text.starts_with("-> ")).map(|(path, _)| path.clone());
        let snapshot = Snapshot::new(entries.collect()).with_links(links.collect());
        let config =
            files.get(Config::FILE_NAME).map(|text| Config::parse(text.as_bytes()).unwrap()).unwrap_or_default();
        let read = |entry: &Entry| Some(files[&entry.path].trim_start_matches("-> ").trim_end().as_bytes().to_vec());
        let layout = Layout::read(&snapshot, &read, &config);
        let stored: Layout = postcard::from_bytes(&postcard::to_vec(&layout).unwrap()).unwrap();
        assert_eq!(stored, layout);
        Project { files, layout }
    }

    fn dirs(&self, modules: impl IntoIterator<Item = ModuleId>) -> String {
        let mut dirs: Vec<&str> = modules.into_iter().map(|id| self.layout.modules[id as usize].dir.as_str()).collect();
        dirs.sort_unstable();
        dirs.join(" ")
    }

    fn modules(&self) -> String {
        self.dirs(0..self.layout.modules.len() as ModuleId)
    }

    /// The other modules that a module sees, without the top one.
    fn seen_by(&self, dir: &str) -> String {
        let user = self.layout.module_at(dir).unwrap();
        self.dirs(
            (1..self.layout.modules.len() as ModuleId).filter(|&used| used != user && self.layout.sees(user, used)),
        )
    }

    /// Each line is a path, the folder of its module, and its role.
    #[track_caller]
    fn assert_places(&self, expected: &[(&str, &str, Role)]) {
        for &(path, module, role) in expected {
            let place = self.layout.place(path);
            assert_eq!((self.dirs([place.module]).as_str(), place.role), (module, role), "{path}");
        }
    }

    fn root_of<'a>(&self, path: &'a str) -> &'a str {
        &path[..self.layout.place(path).root_len]
    }

    /// The modules that are affected when `old` becomes `new` in a build file.
    #[track_caller]
    fn affected(&self, path: &str, old: &str, new: &str) -> String {
        assert!(self.files[path].contains(old), "{path} has no {old}");
        self.affected_by(path, Some(self.files[path].replacen(old, new, 1)))
    }

    #[track_caller]
    fn affected_by(&self, path: &str, text: Option<String>) -> String {
        assert_eq!(self.layout.place(path).role, Role::BuildLogic, "{path}");
        let mut files = self.files.clone();
        files.remove(path);
        files.extend(text.map(|text| (path.to_owned(), text)));
        let head = Project::of(files);
        if self.files.contains_key(path) && head.files.contains_key(path) {
            assert!(head.layout == self.layout || self.layout.depends_on(path), "{path} changed the layout");
        }
        let [old, new] = [self, &head].map(|side| side.files.get(path).map(String::as_bytes));
        head.dirs(build_impact(path, old, new, &self.layout, &head.layout).modules)
    }
}
