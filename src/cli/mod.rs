//! Turns arguments into calls of the other stages.

mod arguments;
mod audit;
mod compare;
mod generate;
mod import;
mod inspect;
mod mcp;
mod progress;
mod record;
mod run;
mod select;
mod strategy;
mod views;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::select::{Project, with_deep_stacks};
use crate::session::SessionError;
use arguments::{Arguments, Command, Standalone};

/// How a command ended; `docs/commands.md` lists the codes.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Success = 0,
    Failure = 1,
    BadInput = 2,
    ToolFailed = 3,
    Interrupted = 130,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let exit = with_deep_stacks(|| run(arguments)).unwrap_or_else(|error| {
        eprintln!("testreach: {error:#}");
        if error.downcast_ref().is_some_and(SessionError::is_tool_failure) { Exit::ToolFailed } else { Exit::BadInput }
    });
    ExitCode::from(exit as u8)
}

fn run(arguments: Arguments) -> Result<Exit> {
    match arguments.command.unwrap_or(Command::Select(arguments.select)) {
        Command::Standalone(Standalone::Mcp) => mcp::serve(),
        Command::Standalone(Standalone::Completions(arguments)) => generate::completions(&arguments),
        Command::Standalone(Standalone::Man(arguments)) => generate::man(&arguments),
        Command::Standalone(Standalone::Schema(arguments)) => generate::schema(&arguments),
        Command::Compare(arguments) if !arguments.merge.is_empty() => compare::merge(&arguments),
        command => run_in_project(command),
    }
}

fn run_in_project(command: Command) -> Result<Exit> {
    let project = Project::open(&std::env::current_dir()?)?;
    let exit = match command {
        Command::Standalone(_) => unreachable!("these need no project"),
        Command::Coverage(arguments) => views::coverage(&project, &arguments),
        Command::Impact(arguments) => views::impact(&project, &arguments),
        Command::Brief(arguments) => views::brief(&project, &arguments),
        Command::Select(arguments) => select::select(&project, &arguments),
        Command::Run(arguments) => run::run(&project, &arguments),
        Command::Record(arguments) => record::record(&project, &arguments),
        Command::Import(arguments) => import::import(&project, arguments),
        Command::Explain(arguments) => select::explain(&project, &arguments),
        Command::Audit(arguments) => audit::audit(&project, &arguments),
        Command::Compare(arguments) => compare::compare(&project, &arguments),
        Command::Status(arguments) => inspect::status(&project, &arguments),
        Command::Graph(arguments) => inspect::graph(&project, &arguments),
    };
    print_notes(&project);
    exit
}

fn print_notes(project: &Project) {
    for note in project.take_notes() {
        eprintln!("note: {}", crate::report::printable(&note));
    }
}

/// Writes a result. A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> Result<Exit> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write the result"))
        }
        _ => Ok(Exit::Success),
    }
}
