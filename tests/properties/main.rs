//! What must hold for any program, checked on generated ones.

#[path = "../support/mod.rs"]
mod support;

mod fuzz;
mod program;

use std::collections::BTreeMap;

use program::{Program, TESTS};
use support::jvm;
use support::sandbox::{Run, Sandbox};
use testreach::map::Map;

/// Each program has a package of its own, so that one compilation and one run serve them all.
fn programs() -> Vec<Program> {
    let number = |name: &str, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = number("TESTREACH_SEED", 1) * 1000;
    (first..first + number("TESTREACH_PROGRAMS", 50)).map(Program::new).collect()
}

fn write(sandbox: &Sandbox, programs: &[Program]) {
    programs.iter().flat_map(Program::files).for_each(|(path, text)| sandbox.write(&path, text));
}

fn committed(programs: &[Program]) -> Sandbox {
    let sandbox = Sandbox::repository("generated");
    write(&sandbox, programs);
    sandbox.commit("base");
    sandbox
}

fn edited(programs: &[Program]) -> Vec<Program> {
    programs.iter().map(Program::edited).collect()
}

/// What each test computes or throws, by javac and java alone.
fn outcomes(sandbox: &Sandbox, programs: &[Program]) -> BTreeMap<String, String> {
    let (classes, oracle) = (sandbox.outside("classes"), sandbox.outside("Oracle.java"));
    let call = |program: &Program| format!("run(new {}.AllTest());", program.package());
    let calls: String = programs.iter().map(call).collect();
    let source = format!(
        r#"class Oracle {{
            public static void main(String[] arguments) throws Exception {{ {calls} }}
            static void run(Object tests) throws Exception {{
                for (int number = 0; number < {TESTS}; number++) {{
                    System.out.print(tests.getClass().getName() + " t" + number + "=");
                    tests.getClass().getMethod("t" + number).invoke(tests);
                }}
            }}
        }}"#
    );
    std::fs::write(&oracle, source).unwrap();
    let mut javac = sandbox.program("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jvm::class_path(), "-d"]).args([&classes, &oracle]);
    Run::of(javac.args(programs.iter().flat_map(Program::files).map(|(path, _)| path))).success();
    let lines = Run::of(sandbox.program("java").arg("-cp").arg(classes).arg("Oracle")).lines();
    lines.iter().map(|line| line.split_once('=').unwrap()).map(|(id, is)| (id.replace(' ', "#"), is.into())).collect()
}

#[test]
fn every_test_whose_outcome_changes_is_selected() {
    let (before, after) = (programs(), edited(&programs()));
    let sandbox = committed(&before);
    let old = outcomes(&sandbox, &before);
    Run::of(sandbox.command(&["record"]).env("CLASSPATH", jvm::class_path())).success();

    let (stored, copy) = (sandbox.root.join(".testreach/map"), sandbox.outside("map"));
    Map::open(&stored).unwrap().save(&copy).unwrap();
    assert_eq!(std::fs::read(&stored).unwrap(), std::fs::read(&copy).unwrap());

    write(&sandbox, &after);
    let new = outcomes(&sandbox, &after);
    let changed: Vec<&String> = new.keys().filter(|test| new[*test] != old[*test]).collect();
    assert!(changed.len() >= before.len() / 4, "the edits change only {} outcomes", changed.len());
    for arguments in [&["--no-map"][..], &[]] {
        let selected = sandbox.selected(arguments);
        let missed: Vec<_> = changed.iter().filter(|test| !selected.contains(test)).collect();
        assert!(missed.is_empty(), "with {arguments:?}, missed {missed:?}");
        assert!(selected.len() < new.len() * 3 / 4, "with {arguments:?}, {} of {}", selected.len(), new.len());
    }

    // The map means the same after it has been merged into an empty one.
    let with_map = sandbox.selected(&[]);
    std::fs::remove_file(stored).unwrap();
    sandbox.git(&["stash", "--quiet"]);
    sandbox.testreach(&["import", copy.to_str().unwrap()]).success();
    sandbox.git(&["stash", "pop", "--quiet"]);
    assert_eq!(sandbox.selected(&[]), with_map);
}

#[test]
fn no_change_and_a_new_layout_select_nothing() {
    let sandbox = committed(&programs());
    assert_eq!(sandbox.selected(&[]), [""; 0]);
    for (path, text) in programs().iter().flat_map(Program::files) {
        sandbox.write(&path, text.replace('\n', " /* } */ ").replace(';', "\r\n\t; // \"\r\n").replace('(', " ( "));
    }
    assert_eq!(
        sandbox.git(&["status", "--porcelain"]).lines().count(),
        programs().iter().flat_map(Program::files).count()
    );
    assert_eq!(sandbox.selected(&[]), [""; 0]);
}

#[test]
fn neither_the_cache_nor_the_number_of_threads_changes_the_answer() {
    let sandbox = committed(&programs());
    sandbox.selected(&[]);
    write(&sandbox, &edited(&programs()));
    sandbox.commit("edits");
    write(&sandbox, &edited(&edited(&programs())));
    let warm = sandbox.report(&["--base", "HEAD"]);
    assert_ne!(warm["testCount"], 0);
    for threads in ["1", "7"] {
        std::fs::remove_dir_all(sandbox.root.join(".testreach")).unwrap();
        let mut select = sandbox.command(&["--base", "HEAD", "--format", "json", "--verbose"]);
        assert_eq!(Run::of(select.env("RAYON_NUM_THREADS", threads)).json(), warm);
    }
}
