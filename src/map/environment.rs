//! What a record depends on outside the repository.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Options of Maven and Gradle that change how a build talks or fetches, never what its tests do.
const HARMLESS: &str = "-B --batch-mode -q --quiet -V --show-version -e --errors -X --debug -o --offline -ntp \
                        --no-transfer-progress -i --info --warn --stacktrace --full-stacktrace --scan --no-scan \
                        --daemon --no-daemon --console --warning-mode --color -Dstyle.color";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    pub os: String,
    /// The feature release of the JDK that a build would start with, such as `17`; empty when there is none.
    pub jdk: String,
    pub build_arguments: Vec<String>,
}

impl Environment {
    /// Reads the JDK's `release` file, since selecting must not start a JVM.
    pub fn current(build_arguments: &[String]) -> Self {
        let on_path = || {
            let name = format!("java{}", std::env::consts::EXE_SUFFIX);
            let java = std::env::split_paths(&std::env::var_os("PATH")?)
                .find_map(|folder| folder.join(&name).canonicalize().ok())?;
            Some(java.parent()?.parent()?.to_owned())
        };
        let home = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).or_else(on_path);
        let release = home.and_then(|home| std::fs::read_to_string(home.join("release")).ok()).unwrap_or_default();
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).unwrap_or_default();
        let jdk =
            version.trim_matches('"').trim_start_matches("1.").split(['.', '-']).next().unwrap_or_default().into();
        Self { os: std::env::consts::OS.into(), jdk, build_arguments: relevant(build_arguments) }
    }

    /// How a record taken here differs from one taken in `now`, if it does. A machine without a JDK runs no tests,
    /// so it cannot tell where they will run.
    pub fn difference(&self, now: &Self) -> Option<String> {
        match () {
            () if now.jdk.is_empty() => None,
            () if self.os != now.os => Some(format!("it was recorded on {}, and this is {}", self.os, now.os)),
            () if self.jdk != now.jdk => {
                Some(format!("it was recorded with JDK {}, and this is JDK {}", self.jdk, now.jdk))
            }
            () if self.build_arguments != now.build_arguments => {
                Some(format!("it was recorded with the build arguments [{}]", self.build_arguments.join(" ")))
            }
            () => None,
        }
    }
}

fn relevant(arguments: &[String]) -> Vec<String> {
    let is_harmless = |argument: &str| HARMLESS.split(' ').any(|option| argument.split('=').next() == Some(option));
    arguments.iter().filter(|argument| !is_harmless(argument)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_arguments_that_tests_can_notice_make_a_difference() {
        let with = |arguments: &[&str]| {
            let arguments: Vec<String> = arguments.iter().map(|argument| argument.to_string()).collect();
            Environment { jdk: "17".into(), ..Environment::current(&arguments) }
        };
        assert_eq!(with(&["-B", "-Pslow", "--console=plain"]).difference(&with(&["-Pslow", "-o"])), None);
        assert!(with(&["-Pslow"]).difference(&with(&[])).is_some_and(|why| why.contains("-Pslow")));
    }
}
