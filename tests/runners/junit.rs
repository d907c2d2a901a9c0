//! What is particular to the runner that needs no build tool.

use std::fmt::Write;

use testreach::jvm::{self, Event, JvmError, Runner, Tests};

use crate::project::{Project, run, summary};

#[test]
fn compiles_java_and_groovy_together_with_lombok_and_only_when_they_change() {
    let project = Project::of(
        "
--- src/main/java/mix/Cup.java
package mix;
@lombok.Getter public class Cup { private final int size = new Kettle().litres(); }
--- src/main/groovy/mix/Kettle.groovy
package mix
class Kettle {
    int litres() { 2 }
    Cup cup() { new Cup() }
}
--- src/test/java/mix/CupTest.java
package mix;
class CupTest {
    @org.junit.jupiter.api.Test void holds() { assert new Kettle().cup().getSize() == 2; }
}
",
    );
    let request = project.request(Runner::Junit, Tests::All);
    assert_eq!(summary(&run(&request)), ["mix.CupTest#holds Passed"]);
    jvm::run(&request, &mut |event| assert!(!matches!(event, Event::Step("Compiling")))).unwrap();
    project.edit("src/main/groovy/mix/Kettle.groovy", "{ 2 }", "{ 3 }");
    assert_eq!(summary(&run(&request)), ["mix.CupTest#holds Failed"]);
}

#[test]
fn pluggy_workspaces_see_only_their_own_dependencies() {
    let project = Project::of(
        r#"
--- project.json
{"name": "all", "workspaces": ["app", "api", "other"]}
--- app/project.json
{"name": "app", "dependencies": {"api": {"source": "workspace:api"}}}
--- app/test/app/AppTest.java
package app;
class AppTest {
    @org.junit.jupiter.api.Test void runsInItsFolder() { assert new java.io.File("test/app").exists() && api.Api.ON; }
}
--- api/project.json
{"name": "api"}
--- api/src/api/Api.java
package api;
public class Api { public static boolean ON = true; }
--- other/project.json
{"name": "other"}
--- other/src/other/Other.java
package other;
public class Other { public static boolean ON = true; }
"#,
    );
    let mut request = project.request(Runner::Junit, Tests::All);
    request.runner = None;
    request.compile_modules = vec!["other".to_owned()];
    assert_eq!(summary(&run(&request)), ["app.AppTest#runsInItsFolder Passed"]);
    project.edit("app/test/app/AppTest.java", "api.Api", "other.Other");
    assert!(matches!(jvm::run(&request, &mut |_| {}), Err(JvmError::Build { .. })));
}

#[test]
fn runs_twenty_thousand_named_tests() {
    let (mut files, mut wanted) = (String::new(), Vec::new());
    for class in 0..100 {
        writeln!(files, "--- src/test/java/Many{class}Test.java\nclass Many{class}Test {{").unwrap();
        for method in 0..=200 {
            writeln!(files, "@org.junit.jupiter.api.Test void test{method}() {{}}").unwrap();
        }
        files.push_str("}\n");
        wanted.extend((0..200).map(|method| format!("Many{class}Test#test{method}")));
    }
    let project = Project::of(&files);
    let outcome = run(&project.request(Runner::Junit, project.only(&wanted)));
    assert!(outcome.is_green() && outcome.unasked.is_empty());
    assert_eq!(outcome.results.len(), 20_000);
}

#[test]
fn filters_by_tag_and_credits_overlapping_tests() {
    let project = Project::of(
        r#"
--- src/test/java/MeetTest.java
import java.util.concurrent.*;
import org.junit.jupiter.api.*;
class MeetTest {
    static final CyclicBarrier BOTH = new CyclicBarrier(2);
    static void meet() throws Exception { BOTH.await(60, TimeUnit.SECONDS); }
    static void chat() {
        System.out.println("chatting");
    }
    @Test @Tag("pair") void left() throws Exception { meet(); chat(); meet(); }
    @Test @Tag("pair") void right() throws Exception { meet(); chat(); meet(); }
    @Test void alone() {}
}
"#,
    );
    let mut request =
        project.request(Runner::Junit, project.only(["MeetTest#left", "MeetTest#right", "MeetTest#alone"]));
    let parallel = ["enabled=true", "mode.default=concurrent", "config.strategy=fixed", "config.fixed.parallelism=4"];
    request.build_arguments.extend(parallel.map(|setting| format!("-Djunit.jupiter.execution.parallel.{setting}")));
    request.tags = vec!["pair".to_owned()];
    request.record = true;
    let outcome = run(&request);
    assert_eq!(summary(&outcome), ["MeetTest#alone Excluded", "MeetTest#left Passed", "MeetTest#right Passed"]);
    let credited = project.who_ran(&outcome.recording.unwrap(), ".", "src/test/java/MeetTest.java", "chatting");
    assert_eq!(credited[..2], ["MeetTest#left", "MeetTest#right"]);
}

#[test]
fn a_method_too_large_for_probes_is_unknown() {
    let huge = "total++;\n".repeat(7000);
    let project = Project::of(&format!(
        "--- src/test/java/HugeTest.java\nclass HugeTest {{ static int total;\n\
         @org.junit.jupiter.api.Test void runs() {{ huge(); }}\nstatic void huge() {{\n{huge}}} }}"
    ));
    let mut request = project.request(Runner::Junit, Tests::All);
    request.record = true;
    let recording = run(&request).recording.unwrap();
    assert_eq!(recording.sources[0].regions.iter().map(|region| region.first).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_suite_runs_whole_when_asked_for_and_does_not_fail_when_emptied() {
    let project = Project::of(
        r#"
--- src/test/java/all/Everything.java
package all;
import org.junit.platform.suite.api.*;
@Suite @SelectClasses(PartTest.class) class Everything {}
--- src/test/java/all/Old.java
package all;
@org.junit.runner.RunWith(org.junit.runners.Suite.class) @org.junit.runners.Suite.SuiteClasses(OldTest.class)
public class Old {}
--- src/test/java/all/OldTest.java
package all;
public class OldTest { @org.junit.Test public void old() {} }
--- src/test/java/all/Built.java
package all;
import junit.framework.*;
public class Built {
    public static Test suite() {
        TestSuite suite = new TestSuite("any name");
        suite.addTest(TestSuite.createTest(Case.class, "testCase"));
        return suite;
    }
}
--- src/test/java/all/Case.java
package all;
public class Case extends junit.framework.TestCase { public void testCase() {} }
--- src/test/java/all/PartTest.java
package all;
class PartTest { @org.junit.jupiter.api.Test void part() {} }
"#,
    );
    let outcome = run(&project.request(Runner::Junit, project.only(["all.Everything", "all.Old"])));
    assert_eq!(summary(&outcome), ["all.OldTest#old Passed", "all.PartTest#part Passed"]);
    assert!(outcome.unasked.is_empty());

    let mut request = project.request(Runner::Junit, project.only(["all.Built", "all.Old"]));
    request.class_path.retain(|jar| !jar.to_string_lossy().contains("junit-vintage"));
    assert_eq!(summary(&run(&request)), ["all.Case#testCase Passed", "all.OldTest#old Passed"]);

    // Looking for a missing test offers every class to the frameworks.
    let outcome = run(&project.request(Runner::Junit, project.only(["all.GoneTest#gone"])));
    assert_eq!(summary(&outcome), ["all.GoneTest#gone Failed"]);
}

#[test]
fn a_build_that_checks_every_file_does_not_find_its_own_output() {
    let project = Project::of(
        r#"
--- src/test/java/tidy/TidyTest.java
package tidy;
import java.nio.file.*;
import org.junit.jupiter.api.*;
class TidyTest {
    @Test void findsNoBannedWord() throws Exception {
        String banned = "banned".toUpperCase() + "!";
        System.out.println(banned);
        for (Path file : Files.walk(Path.of(".")).filter(Files::isRegularFile).toList()) {
            Assertions.assertFalse(new String(Files.readAllBytes(file)).contains(banned), file.toString());
        }
    }
}
"#,
    );
    let request = project.request(Runner::Junit, Tests::All);
    assert!(request.state_dir.starts_with(&project.root));
    assert_eq!(summary(&run(&request)), ["tidy.TidyTest#findsNoBannedWord Passed"]);
}
