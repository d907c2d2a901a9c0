//! Writes a Maven project of any size for the benchmarks, with the OpenClover map that its tests would give.
//!
//! `cargo run --release --example synthetic -- FOLDER LINES`. Each module uses an earlier one. A method calls
//! its namesake in an earlier class of the module or, in the module's first class, in the module that it uses.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use testreach::syntax::mix;

const CLASSES: u64 = 200;
const METHODS: u64 = 12;
const TESTS: u64 = 2;
const METHOD_LINES: u64 = 10;
const LINES_PER_MODULE: u64 = CLASSES * (4 + METHODS * METHOD_LINES + 6 + TESTS * 5);

/// A module, and a class in it.
type Class = (u64, u64);

fn upstream(module: u64) -> Option<u64> {
    (module > 0).then(|| mix(module, 0) % module)
}

fn callee((module, class): Class, method: u64) -> Option<Class> {
    let roll = mix(mix(module, class), method);
    if class > 0 { Some((module, roll % class)) } else { upstream(module).map(|module| (module, roll % CLASSES)) }
}

fn source(class @ (module, number): Class) -> Result<String> {
    let mut text = format!("package m{module};\n\npublic class C{number} {{\n");
    for method in 0..METHODS {
        let next = callee(class, method)
            .map_or("1".into(), |(module, class)| format!("new m{module}.C{class}().step{method}(total)"));
        let limit = mix(number, method) % 1000;
        writeln!(
            text,
            "    /** Step {method} of the computation. */\n    public int step{method}(int start) {{\n        \
             int total = start;\n        for (String part : java.util.List.of(\"a\", \"bc\")) {{\n            \
             total += part.length() * {limit};\n        }}\n        total %= 1000;\n        return total + {next};\n    }}\n"
        )?;
    }
    Ok(text + "}\n")
}

fn pom(artifact: &str, body: &str) -> String {
    format!("<project><groupId>synthetic</groupId><artifactId>{artifact}</artifactId>{body}</project>\n")
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, lines] = &arguments[..] else { anyhow::bail!("the arguments are FOLDER LINES") };
    let write = |path: &str, text: &str| -> Result<()> {
        let path = Path::new(folder).join(path);
        std::fs::create_dir_all(path.parent().context("no folder")?)?;
        Ok(std::fs::write(path, text)?)
    };
    let modules = lines.parse::<u64>()?.div_ceil(LINES_PER_MODULE);
    let listed: String = (0..modules).map(|module| format!("<module>m{module}</module>")).collect();
    write("pom.xml", &pom("all", &format!("<modules>{listed}</modules>")))?;

    let path = |(module, class): Class| format!("m{module}/src/main/java/m{module}/C{class}.java");
    let (mut tests, mut hits) = (Vec::new(), BTreeMap::<(Class, u64), Vec<usize>>::new());
    for module in 0..modules {
        let dependency =
            |used| format!("<dependency><groupId>synthetic</groupId><artifactId>m{used}</artifactId></dependency>");
        let used = upstream(module).map(dependency).unwrap_or_default();
        write(
            &format!("m{module}/pom.xml"),
            &pom(&format!("m{module}"), &format!("<dependencies>{used}</dependencies>")),
        )?;
        for class in 0..CLASSES {
            write(&path((module, class)), &source((module, class))?)?;
            let mut text =
                format!("package m{module};\n\nimport org.junit.jupiter.api.Test;\n\nclass C{class}Test {{\n");
            for method in (0..TESTS).map(|test| (class + test) % METHODS) {
                writeln!(
                    text,
                    "    @Test\n    void step{method}() {{\n        assert new C{class}().step{method}(1) > 0;\n    }}\n"
                )?;
                for called in std::iter::successors(Some((module, class)), |class| callee(*class, method)) {
                    hits.entry((called, method)).or_default().push(tests.len());
                }
                let (class, name) = (format!("m{module}.C{class}Test"), format!("step{method}"));
                tests.push(json!({ "id": tests.len(), "className": class, "name": name, "passed": true }));
            }
            write(&format!("m{module}/src/test/java/m{module}/C{class}Test.java"), &(text + "}\n"))?;
        }
    }
    let file = |class: Class| {
        let method = |method: u64| (5 + method * METHOD_LINES, hits.get(&(class, method)).cloned().unwrap_or_default());
        let methods: Vec<_> = (0..METHODS).map(method).collect();
        let statements = methods.iter().flat_map(|(line, ran)| [1, 2, 3, 5, 6].map(|at| (line + at, line + at, ran)));
        let entries: Vec<_> = methods.iter().map(|(line, ran)| (line, line + 7, "step", ran)).collect();
        (path(class), json!({ "methods": entries, "statements": statements.collect::<Vec<_>>() }))
    };
    let classes = (0..modules).flat_map(|module| (0..CLASSES).map(move |class| (module, class)));
    write(".gitignore", "/test-map.json\n")?;
    write(
        "test-map.json",
        &json!({ "tests": tests, "files": serde_json::Map::from_iter(classes.map(file)) }).to_string(),
    )
}
