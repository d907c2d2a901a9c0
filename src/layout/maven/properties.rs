//! Expands Maven's properties.

use super::Project;
use crate::layout::paths;

pub const VERSION: &str = "project.version";
/// Stands for the project's folder at the start of an expanded path.
const TOP: &str = "\0";
/// Bounds on expansion, which cyclic or doubling definitions would otherwise never end.
const MAX_STEPS: usize = 256;

impl Project<'_> {
    /// Each text that `text` can become, as profiles differ. What cannot be expanded keeps its `${`.
    pub fn expand(&self, text: &str) -> Vec<String> {
        let (mut pending, mut done) = (vec![text.to_owned()], Vec::new());
        for _ in 0..MAX_STEPS {
            let Some(text) = pending.pop() else { break };
            let reference = text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
            match reference.map(|(before, (name, after))| (before, self.values_of(name), after)) {
                Some((before, values, after)) if !values.is_empty() => {
                    pending.extend(values.iter().map(|value| format!("{before}{value}{after}")));
                }
                _ => done.push(text),
            }
        }
        done.append(&mut pending);
        done
    }

    /// The paths in the project that `text` can mean.
    pub fn expand_path(&self, text: &str) -> Vec<String> {
        let follow = |path: &String| match path.strip_prefix(TOP) {
            Some(from_top) => paths::join(".", from_top.trim_start_matches('/')),
            None => paths::join(self.dir, path),
        };
        self.expand(text).iter().filter(|path| !path.is_empty() && !path.contains("${")).filter_map(follow).collect()
    }

    fn values_of(&self, name: &str) -> Vec<String> {
        let folder = |dir: &str| Some(format!("{TOP}/{dir}"));
        let own = self.lineage[0];
        let inherited = |field| own.text_of(field).or_else(|| own.child("parent")?.text_of(field)).map(str::to_owned);
        let built_in = match name.strip_prefix("project.").or(name.strip_prefix("pom.")).unwrap_or(name) {
            "basedir" => folder(self.dir),
            "parent.basedir" => self.parent_dir.and_then(folder),
            "maven.multiModuleProjectDirectory" | "session.executionRootDirectory" | "rootDirectory" => {
                folder(self.build_dir)
            }
            "build.directory" => folder(&paths::child(self.dir, "target")),
            field @ ("groupId" | "artifactId" | "version") => inherited(field),
            field => {
                field.strip_prefix("parent.").and_then(|field| own.child("parent")?.text_of(field)).map(str::to_owned)
            }
        };
        let mut values: Vec<String> = built_in.into_iter().collect();
        for pom in &self.lineage {
            let definitions = pom.in_any_profile("properties").into_iter().filter_map(|list| list.text_of(name));
            values.extend(definitions.map(str::to_owned));
            if pom.child("properties").is_some_and(|list| list.child(name).is_some()) {
                break;
            }
        }
        values.dedup();
        values
    }
}
