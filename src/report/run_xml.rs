//! A run as JUnit XML, with one suite for each class and task.

use std::collections::BTreeMap;
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::run::why_not_run;
use crate::jvm::{Ending, Outcome, Status, TestResult};
use crate::suite::TestId;

pub fn junit_xml(outcome: &Outcome) -> Vec<u8> {
    let unrun = |id: &TestId, status, message| TestResult {
        id: id.clone(),
        task: String::new(),
        status,
        duration: Default::default(),
        message,
        frame: None,
    };
    let mut extra: Vec<TestResult> =
        outcome.not_run.iter().map(|test| unrun(&test.id, Status::Skipped, why_not_run(&test.reason))).collect();
    // A reader of this file alone must not take a broken build for a pass.
    let broken = match &outcome.ending {
        Ending::BuildFailed(output) => Some(format!("The build failed\n{output}")),
        Ending::Interrupted | Ending::TimedOut => Some("The run was stopped".into()),
        Ending::Completed | Ending::FailedFast => None,
    };
    let build = TestId { class: "testreach".into(), method: "build".into(), module: ".".into() };
    extra.extend(broken.map(|message| unrun(&build, Status::Failed, message)));
    let mut suites: BTreeMap<_, Vec<&TestResult>> = BTreeMap::new();
    for result in outcome.results.iter().chain(&extra) {
        suites.entry((&result.id.module, &result.id.class, &result.task)).or_default().push(result);
    }
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    let all: Vec<&TestResult> = suites.values().flatten().copied().collect();
    let written = writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))).and_then(|()| {
        group(&mut writer, "testsuites", "testreach", &all, |writer| {
            suites.iter().try_for_each(|((_, class, _), results)| {
                group(writer, "testsuite", class, results, |writer| {
                    results.iter().try_for_each(|result| case(writer, result))
                })
            })
        })
    });
    written.expect("writing to memory");
    writer.into_inner()
}

type Xml = Writer<Vec<u8>>;

fn group(
    writer: &mut Xml,
    tag: &str,
    name: &str,
    results: &[&TestResult],
    inner: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let count = |status| results.iter().filter(|result| result.status == status).count().to_string();
    let attributes = [
        ("name", legal(name)),
        ("tests", results.len().to_string()),
        ("failures", count(Status::Failed)),
        ("errors", "0".into()),
        ("skipped", count(Status::Skipped)),
        ("time", seconds(results)),
    ];
    let attributes = attributes.iter().map(|(name, value)| (*name, value.as_str()));
    writer.create_element(tag).with_attributes(attributes).write_inner_content(inner).map(drop)
}

fn case(writer: &mut Xml, result: &TestResult) -> io::Result<()> {
    let TestResult { id, message, frame, .. } = result;
    let (class, time) = (legal(&id.class), seconds(&[result]));
    let name = if id.method.is_empty() { class.clone() } else { legal(&id.method) };
    let case = writer.create_element("testcase");
    let case = case.with_attributes([("classname", &class[..]), ("name", &name[..]), ("time", &time[..])]);
    let headline = legal(message.lines().next().unwrap_or_default());
    let details = legal(&frame.iter().fold(message.clone(), |text, frame| format!("{text}\n\tat {frame}")));
    let verdict = |writer: &mut Xml| {
        let is_failure = result.status == Status::Failed;
        let element = writer.create_element(if is_failure { "failure" } else { "skipped" });
        let element = element.with_attribute(("message", &headline[..]));
        if is_failure { element.write_text_content(BytesText::new(&details)) } else { element.write_empty() }.map(drop)
    };
    if result.status == Status::Passed { case.write_empty() } else { case.write_inner_content(verdict) }.map(drop)
}

fn seconds(results: &[&TestResult]) -> String {
    format!("{:.3}", results.iter().fold(0.0, |sum, result| sum + result.duration.as_secs_f64()))
}

/// XML cannot hold most control characters, not even as references.
fn legal(text: &str) -> String {
    let is_legal = |c: char| matches!(c, '\t' | '\n' | '\r') || (c >= ' ' && !matches!(c, '\u{FFFE}' | '\u{FFFF}'));
    text.chars().map(|c| if is_legal(c) { c.to_string() } else { c.escape_default().to_string() }).collect()
}
