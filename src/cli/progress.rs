//! A run's progress: one line that a terminal redraws, or a line now and then in a log.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use crate::jvm::{Event, Status};
use crate::report::printable;
use crate::report::run::duration;

pub struct Progress {
    pub start: Instant,
    last_drawn: Instant,
    is_terminal: bool,
    shows_output: bool,
    step: String,
    total: usize,
    finished: usize,
    failed: usize,
}

impl Progress {
    pub fn new(total: usize, shows_output: bool) -> Self {
        let is_terminal = std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let start = Instant::now();
        Self { start, last_drawn: start, is_terminal, shows_output, step: String::new(), total, finished: 0, failed: 0 }
    }

    pub fn show(&mut self, event: Event<'_>) {
        let mut line = None;
        match event {
            Event::Step(step) => (self.step, line) = (step.into(), (!self.is_terminal).then(|| step.to_owned())),
            Event::Output(output) => line = self.shows_output.then(|| output.replace('\t', "    ")),
            Event::Started(_) => {}
            Event::Finished(result) => {
                self.finished += 1;
                if result.status == Status::Failed {
                    self.failed += 1;
                    line = Some(format!("failed: {}", result.id));
                }
            }
        }
        let pause = if self.is_terminal { Duration::from_millis(100) } else { Duration::from_secs(15) };
        let is_wiped = self.is_terminal && (line.is_some() || matches!(event, Event::Step(_)));
        if let Some(line) = line {
            self.clear();
            _ = writeln!(std::io::stderr(), "{}", printable(&line));
        }
        if is_wiped || self.last_drawn.elapsed() >= pause {
            self.draw();
        }
    }

    /// A closed stderr must not end the run, so errors are ignored.
    fn draw(&mut self) {
        self.last_drawn = Instant::now();
        let failed = if self.failed > 0 { format!(", {} failed", self.failed) } else { String::new() };
        let (total, elapsed) = (self.total.max(self.finished), duration(self.start.elapsed().as_millis() as u64));
        self.clear();
        let end = if self.is_terminal { "" } else { "\n" };
        _ = write!(std::io::stderr(), "{}: {}/{total}{failed}, {elapsed}{end}", self.step, self.finished);
    }

    pub fn clear(&self) {
        if self.is_terminal {
            _ = write!(std::io::stderr(), "\r{:70}\r", "");
        }
    }
}
