//! `audit`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::arguments::ChangeArguments;
use super::strategy::{NamedStrategy, strategy_parser};
use super::{Exit, print};
use crate::report::audit::{AuditReport, completed};
use crate::report::{self, count};
use crate::select::strategy::MapUse;
use crate::select::{Comparison, Project};
use crate::study::audit::{self, Listing, Matched};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum AuditFormat {
    /// One screen
    #[default]
    Human,
    /// One test id a line, sorted
    List,
    /// Under 4 KB, unless --verbose
    Json,
}

#[derive(Args)]
pub struct AuditArguments {
    /// Test ids or classes, a -Dtest value, --tests patterns, AffectedTests' JSON, or JUnit XML; `-` reads stdin
    file: Option<PathBuf>,
    /// Without a file, audit what this strategy picks
    #[arg(long, value_parser = strategy_parser(), default_value = "coverage-line", conflicts_with = "file")]
    strategy: NamedStrategy,
    #[command(flatten)]
    change: ChangeArguments,
    /// `list` prints the completed selection
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: AuditFormat,
    /// Cut no list short
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

pub fn audit(project: &Project, arguments: &AuditArguments) -> Result<Exit> {
    let (question, strategy) = (arguments.change.question(), arguments.strategy.0);
    let listing = arguments.file.as_deref().map(read_listing).transpose()?;
    let comparison = project.compare(&question)?;
    let picked = |comparison: &Comparison<'_>| {
        comparison.select_by(strategy).map(|selection| Matched { tests: selection.tests, unmatched: Vec::new() })
    };
    let theirs = match &listing {
        Some(listing) => audit::match_listing(&comparison, listing),
        None if strategy.map_use() == MapUse::Never => picked(&project.compare_for(strategy, &question)?)?,
        None => picked(&comparison)?,
    };
    let needed = comparison.select();
    let gaps = audit::gaps(&needed, &theirs.tests);
    let audited = arguments.file.as_ref().map_or(strategy.name().into(), |file| file.display().to_string());
    let report = || AuditReport::new(audited, &needed, &theirs, &gaps);
    print(&match arguments.format {
        AuditFormat::Human => report().human(arguments.verbose),
        AuditFormat::Json => report::json(&report(), arguments.verbose),
        AuditFormat::List => {
            theirs.unmatched.iter().for_each(|name| project.note(format!("no test is named {name}")));
            project.note(match comparison.is_empty() {
                true => format!("nothing to compare with {}", comparison.base_choice.origin),
                false => format!("{} added", count((&needed.tests - &theirs.tests).len(), "test")),
            });
            completed(needed, &theirs.tests)
        }
    })?;
    Ok(if gaps.is_empty() { Exit::Success } else { Exit::Failure })
}

fn read_listing(path: &std::path::Path) -> Result<Listing> {
    if path.as_os_str() != "-" {
        return Ok(Listing::read(path)?);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read stdin")?;
    Ok(Listing::parse("stdin".as_ref(), &bytes)?)
}
