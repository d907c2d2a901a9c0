//! Runs that do not go as asked.

use std::time::Duration;

use testreach::jvm::{self, Ending, JvmError, Runner, Tests};
use testreach::map::recording::Actor;

use crate::project::{Project, run, summary};

const TROUBLE: &str = r#"
--- src/test/java/trouble/TroubleTest.java
package trouble;
import org.junit.jupiter.api.*;
@TestMethodOrder(MethodOrderer.MethodName.class)
class TroubleTest {
    @Test void aPasses() {}
    @Test void bFails() { Assertions.fail("no"); }
    @Test void cExits() { System.exit(0); }
    @Test void dHangs() throws Exception {
        Thread.sleep(600_000);
    }
    @Test void ePasses() {}
}
--- src/test/java/trouble/SetUpTest.java
package trouble;
import org.junit.jupiter.api.*;
class SetUpTest {
    @BeforeAll static void breaks() { throw new IllegalStateException("no shop"); }
    @Test void neverStarts() {}
}
"#;

fn trouble(project: &Project, methods: &[&str]) -> Tests {
    project.only(methods.iter().map(|method| format!("trouble.TroubleTest#{method}")))
}

#[test]
fn a_missing_test_is_looked_for_and_then_fails() {
    let project = Project::of(TROUBLE);
    let outcome =
        run(&project.request(Runner::Junit, project.only(["trouble.SetUpTest#renamed", "trouble.GoneTest#gone"])));
    let expected =
        ["trouble.GoneTest#gone Failed", "trouble.SetUpTest#neverStarts Failed", "trouble.SetUpTest#renamed Failed"];
    assert_eq!(summary(&outcome), expected);
    assert!(outcome.results[0].message.contains("no shop"));
    assert!(outcome.results[1].message.contains("did not run"));
}

#[test]
fn a_test_that_ends_its_jvm_fails_and_the_rest_still_run() {
    let project = Project::of(TROUBLE);
    let mut request = project.request(Runner::Junit, trouble(&project, &["aPasses", "cExits", "ePasses"]));
    request.record = true;
    let outcome = run(&request);
    let expected =
        ["aPasses Passed", "cExits Failed", "ePasses Passed"].map(|line| format!("trouble.TroubleTest#{line}"));
    assert_eq!(summary(&outcome), expected);
    assert!(!outcome.recording.unwrap().actors.iter().any(|actor| matches!(actor, Actor::Test { passed: true, .. })));
}

#[test]
fn failing_fast_and_the_time_limit_end_the_test_jvm() {
    let project = Project::of(TROUBLE);
    let mut request = project.request(Runner::Junit, trouble(&project, &["bFails", "dHangs", "ePasses"]));
    request.fail_fast = true;
    let outcome = run(&request);
    assert_eq!(outcome.ending, Ending::FailedFast);
    let expected =
        ["bFails Failed", "dHangs Stopped", "ePasses Stopped"].map(|line| format!("trouble.TroubleTest#{line}"));
    assert_eq!(summary(&outcome), expected);

    let mut request = project.request(Runner::Junit, trouble(&project, &["dHangs"]));
    request.time_limit = Some(Duration::from_secs(20));
    let outcome = run(&request);
    assert_eq!(
        (summary(&outcome), outcome.ending),
        (vec!["trouble.TroubleTest#dHangs Failed".to_owned()], Ending::TimedOut)
    );
}

#[test]
fn nothing_to_do_starts_nothing() {
    let project = Project::of(TROUBLE);
    let outcome = jvm::run(&project.request(Runner::Maven, Tests::Only(Vec::new())), &mut |event| panic!("{event:?}"));
    assert!(outcome.unwrap().is_green());
}

#[test]
fn recording_nothing_is_an_error() {
    let project = Project::of("--- src/test/java/Helper.java\nclass Helper {}");
    let mut request = project.request(Runner::Junit, Tests::All);
    request.record = true;
    assert!(matches!(jvm::run(&request, &mut |_| {}), Err(JvmError::NothingRecorded(_))));
}

#[test]
fn a_missing_tool_or_jar_is_named() {
    let project = Project::of(TROUBLE);
    let mut request = project.request(Runner::Junit, Tests::All);
    request.class_path.push("no-such.jar".into());
    let error = jvm::run(&request, &mut |_| {}).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("no-such.jar"), "{error}");

    request.runner = Some(Runner::Gradle);
    request.program = Some("no-such-gradle".into());
    let error = jvm::run(&request, &mut |_| {}).unwrap_err();
    assert!(error.to_string().contains("no-such-gradle"), "{error}");
}
