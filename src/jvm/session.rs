//! One run: its passes, the second try for tests that went missing, and the outcome.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::agent::Agent;
use super::coverage::Coverage;
use super::error::At;
use super::journal::Journals;
use super::pass::Pass;
use super::process::{Exit, Halt, Supervisor};
use super::tally::{Absence, Evidence, Tally};
use super::{
    Ending, Event, JvmError, NotRun, Outcome, Reason, Request, Runner, TestResult, Tests, gradle, junit, maven,
};
use crate::map::recording::Recording;
use crate::suite::TestId;

const DROPPED: &str = "This test was asked for but did not run, not even under a wider filter.";

pub(super) struct Session<'a> {
    pub request: &'a Request<'a>,
    pub supervisor: Supervisor<'a>,
    pub agent: Agent,
    pub tally: Tally,
    scratch_dir: &'a Path,
    journals: Option<Journals>,
    coverage: Coverage,
    not_run: Vec<NotRun>,
}

pub(super) fn run(request: &Request<'_>, on_event: &mut dyn FnMut(Event<'_>)) -> Result<Outcome, JvmError> {
    let passes = Pass::plan(request)?;
    if passes.is_empty() {
        let records_all = request.record && request.tests == Tests::All;
        return if records_all {
            Err(JvmError::NothingRecorded("no test sources were found"))
        } else {
            Ok(Outcome::default())
        };
    }
    // The JVMs report real paths.
    let real = |path: &Path| dunce::canonicalize(path).at(path);
    fs::create_dir_all(&request.state_dir).at(&request.state_dir)?;
    let request = &Request { root: real(&request.root)?, state_dir: real(&request.state_dir)?, ..request.clone() };
    if passes.iter().any(|pass| pass.runner == Runner::Junit) {
        junit::libraries(request)?;
    }
    let scratch = tempfile::Builder::new().prefix("run-").tempdir_in(&request.state_dir).at(&request.state_dir)?;
    let mut forward = |event: Event<'_>| on_event(event);
    let mut supervisor = Supervisor::new(&mut forward, request.time_limit);
    let (agent, mut halt) = match Agent::install(request, &mut supervisor) {
        Ok(agent) => (agent, None),
        Err(halt) => (Agent::default(), Some(halt)),
    };
    let mut session = Session {
        request,
        supervisor,
        agent,
        tally: Tally::default(),
        scratch_dir: scratch.path(),
        journals: None,
        coverage: Coverage::default(),
        not_run: Vec::new(),
    };
    halt = halt.or_else(|| passes.iter().try_for_each(|pass| session.run_and_retry(pass)).err());
    match halt {
        None => session.finish(Ending::Completed),
        Some(Halt::Ended(ending)) => session.finish(ending),
        Some(Halt::Error(JvmError::Build { output, .. })) if session.tally.has_results() => {
            session.finish(Ending::BuildFailed(output))
        }
        Some(Halt::Error(error)) => Err(error),
    }
}

impl Session<'_> {
    /// Runs a command that starts test JVMs, and follows their journals.
    pub fn run_tests(&mut self, command: Command, advice: &'static str) -> Result<Exit, Halt> {
        let (journals, tally, fail_fast) = (&mut self.journals, &mut self.tally, self.request.fail_fast);
        self.supervisor.run_watched(command, advice, &mut |on_event| {
            journals.as_mut().map_or(Ok(()), |journals| journals.read(tally, on_event))?;
            match tally.fault.take() {
                Some(fault) => Err(JvmError::Agent(fault).into()),
                None if fail_fast && tally.has_failures => Err(Halt::Ended(Ending::FailedFast)),
                None => Ok(()),
            }
        })
    }

    fn run_and_retry(&mut self, pass: &Pass) -> Result<(), Halt> {
        self.run_pass(pass)?;
        let (suspects, mut wider): (Vec<TestId>, Vec<TestId>) = self.suspects(pass.wanted(), pass).into_iter().unzip();
        if suspects.is_empty() {
            return Ok(());
        }
        wider.dedup();
        (self.supervisor.on_event)(Event::Step("Looking for tests that did not run"));
        let retry = Pass { tests: Tests::Only(wider), may_narrow: false, compiled: Default::default(), ..pass.clone() };
        self.run_pass(&retry)?;
        for (dropped, _) in self.suspects(&suspects, &retry) {
            let task = pass.tasks(self.request)[0];
            self.tally.add(TestResult::failure(dropped, task, DROPPED), self.supervisor.on_event);
        }
        Ok(())
    }

    /// Notes the tests that are missing for a good reason, and returns the others with what to ask for instead.
    fn suspects(&mut self, asked: &[TestId], pass: &Pass) -> Vec<(TestId, TestId)> {
        let missing = self.tally.missing(asked);
        let mut suspects = Vec::new();
        for (&id, absence) in missing.iter().zip(self.tally.explain(&missing, pass, self.request)) {
            match absence {
                Absence::Explained(reason) => self.not_run.push(NotRun { id: id.clone(), reason }),
                Absence::Suspect(wider) => suspects.push((id.clone(), wider)),
            }
        }
        suspects
    }

    fn run_pass(&mut self, pass: &Pass) -> Result<(), Halt> {
        let run_dir = tempfile::Builder::new().prefix("pass-").tempdir_in(self.scratch_dir).at(self.scratch_dir)?;
        pass.write_settings(self.request, &self.agent.home, run_dir.path())?;
        self.journals = Some(Journals::new(run_dir.path()));
        self.tally.evidence = Evidence::default();
        let (exit, step) = match pass.runner {
            Runner::Maven => (maven::run(self, pass, run_dir.path()), "Maven"),
            Runner::Gradle => (gradle::run(self, pass, run_dir.path()), "Gradle"),
            Runner::Junit => (junit::run(self, pass, run_dir.path()), "The test JVM"),
        };
        let ending = if let Err(Halt::Ended(ending)) = &exit { ending } else { &Ending::Completed };
        let mut has_died_in_test = false;
        if let Some(mut journals) = self.journals.take() {
            journals.read(&mut self.tally, self.supervisor.on_event)?;
            has_died_in_test = journals.has_running_tests();
            journals.close(ending, &mut self.tally, &mut self.coverage, self.supervisor.on_event);
        }
        let mut exit = exit?;
        // A test that ends its JVM has failed. Of named tests, those that it kept from running get a second try.
        if has_died_in_test && pass.tests != Tests::All {
            return Ok(());
        }
        if exit.succeeded && !self.tally.evidence.cut_short.is_empty() {
            exit.succeeded = false;
            exit.last_lines.push_back("A test JVM ended before its tests did.".to_owned());
        }
        Ok(exit.require_success(step)?)
    }

    fn finish(mut self, ending: Ending) -> Result<Outcome, JvmError> {
        let mut unasked = Vec::new();
        if let Tests::Only(asked) = &self.request.tests {
            let explained: rustc_hash::FxHashSet<TestId> = self.not_run.iter().map(|test| test.id.clone()).collect();
            let stopped = self.tally.missing(asked).into_iter().filter(|id| !explained.contains(id));
            self.not_run.extend(stopped.map(|id| NotRun { id: id.clone(), reason: Reason::Stopped }));
            unasked = self.tally.unasked(asked);
        }
        let mut recording = None;
        if self.request.record && self.tally.has_results() {
            recording = Some(self.coverage.into_recording(&self.tally, self.request));
        }
        if self.request.record && ending == Ending::Completed {
            require_something(recording.as_ref(), self.request, &self.tally)?;
        }
        self.tally.tasks.sort();
        Ok(Outcome {
            results: self.tally.results,
            not_run: self.not_run,
            unasked,
            tasks: self.tally.tasks,
            recording,
            ending,
        })
    }
}

/// Named tests may all be excluded or skipped, and then there is nothing to record.
fn require_something(recording: Option<&Recording>, request: &Request<'_>, tally: &Tally) -> Result<(), JvmError> {
    let has_hits = |recording: &Recording| {
        recording.sources.iter().flat_map(|source| &source.regions).any(|region| !region.actors.is_empty())
    };
    let has_passes = tally.results.iter().any(|result| result.status == super::Status::Passed);
    match recording {
        None if request.tests == Tests::All => Err(JvmError::NothingRecorded("the build ran no tests")),
        Some(recording) if has_passes && !has_hits(recording) => Err(JvmError::NothingRecorded(
            "no line of the project was seen running. Is it compiled without line numbers (-g:none)?",
        )),
        _ => Ok(()),
    }
}
