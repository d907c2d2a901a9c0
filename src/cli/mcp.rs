//! `mcp`: the commands as tools for coding agents, over stdio.
//!
//! Each call starts this program anew. It then sees the current files and settings, answers exactly as the command
//! does, and nothing that a build prints can end up in the protocol's stream.

use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Exit;

const INSTRUCTIONS: &str = "After editing Java or Groovy code, call `run` instead of the whole test suite. Before \
    writing tests for a class, call `brief`. Answers are JSON under 4 KB: long lists are cut, and the counts beside \
    them are whole.";

/// How much of what a command wrote to stderr is passed on.
const NOTE_BYTES: usize = 1000;

/// Two builds in one folder would get in each other's way.
static BUILD: Mutex<()> = Mutex::new(());

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Change {
    /// Compare with the merge base of this revision. By default, with the default branch.
    base: Option<String>,
    /// Take these files or folders as changed, instead of comparing.
    #[serde(default)]
    files: Vec<String>,
    /// Take these lines as changed, each as PATH:FROM[-TO].
    #[serde(default)]
    lines: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// Compare with the merge base of this revision, instead of the last tree on which a run passed.
    base: Option<String>,
    /// Select every test, to be narrowed by `filter`.
    #[serde(default)]
    all: bool,
    /// Only these of the selected tests: Class, Class#method, a glob, or @tag:name.
    #[serde(default)]
    filter: Vec<String>,
    /// Also record what the tests cover, for `coverage` and `brief`. The first time, this runs every test.
    #[serde(default)]
    record: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explain {
    /// Class#method or Class; the package may be left out.
    test: String,
    /// Compare with the merge base of this revision. By default, with the default branch.
    base: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Brief {
    /// Names of classes, with or without their packages, or their files.
    classes: Vec<String>,
}

/// A tool's input.
trait Input: DeserializeOwned + JsonSchema + 'static {
    /// No value can be taken for an option: each follows `=` or `--`.
    fn words(self) -> Vec<String>;
}

fn options(name: &str, values: impl IntoIterator<Item = String>) -> Vec<String> {
    values.into_iter().map(|value| format!("--{name}={value}")).collect()
}

impl Input for Change {
    fn words(self) -> Vec<String> {
        [options("base", self.base), options("files", self.files), options("lines", self.lines)].concat()
    }
}

impl Input for Run {
    fn words(self) -> Vec<String> {
        let flags =
            [("--since-green", self.base.is_none() && !self.all), ("--all", self.all), ("--record", self.record)];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| flag.into()).collect();
        [flags, options("base", self.base), options("filter", self.filter)].concat()
    }
}

impl Input for Explain {
    fn words(self) -> Vec<String> {
        [options("base", self.base), vec!["--".into(), self.test]].concat()
    }
}

impl Input for Brief {
    fn words(self) -> Vec<String> {
        [vec!["--".into()], self.classes].concat()
    }
}

type Parser = fn(Value) -> serde_json::Result<Vec<String>>;

fn tool<I: Input>(name: &'static str, description: &'static str) -> (Tool, Parser) {
    let tool = Tool::new(name, description, schema_for_type::<I>());
    (tool.annotate(ToolAnnotations::new().read_only(name != "run")), |input| {
        serde_json::from_value(input).map(I::words)
    })
}

struct Server(Vec<(Tool, Parser)>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("testreach", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.iter().map(|(tool, _)| tool.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some((_, parse)) = self.0.iter().find(|(tool, _)| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("no tool is named {}", request.name), None));
        };
        let words = match parse(Value::Object(request.arguments.unwrap_or_default())) {
            Ok(words) => words,
            Err(error) => return Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()),
        };
        let output = tokio::task::spawn_blocking(move || {
            let _turn = (request.name == "run").then(|| BUILD.lock().unwrap_or_else(PoisonError::into_inner));
            let mut command = Command::new(std::env::current_exe()?);
            command.args([&*request.name, "--format=json"]).args(words).stdin(Stdio::null()).output()
        });
        let output = output.await.map_err(std::io::Error::other).flatten();
        Ok(answer(&output.map_err(|error| ErrorData::internal_error(error.to_string(), None))?).into())
    }
}

/// Failed tests and a failed build are answers. Only a command that gave no result is an error.
fn answer(output: &Output) -> CallToolResult {
    let (result, messages) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let last =
        |text: &str| ContentBlock::text(text[text.ceil_char_boundary(text.len().saturating_sub(NOTE_BYTES))..].trim());
    if result.is_empty() {
        return CallToolResult::error(vec![last(&messages)]);
    }
    let notes: Vec<&str> = messages.lines().filter(|line| line.starts_with("note: ")).collect();
    let notes = (!notes.is_empty()).then(|| last(&notes.join("\n")));
    CallToolResult::success([ContentBlock::text(result.trim_end())].into_iter().chain(notes).collect())
}

pub fn serve() -> Result<Exit> {
    let server = Server(vec![
        tool::<Change>("select", "List the tests that the change can affect, without running anything."),
        tool::<Run>(
            "run",
            "Run the tests that the edits since the last passing run can affect, and report the failures.",
        ),
        tool::<Explain>(
            "explain",
            "Tell why a test is selected, with its path to the change, or why it is safe to skip.",
        ),
        tool::<Change>(
            "coverage",
            "Tell which changed lines no test runs, and which test to extend. Call `run` with `record` first.",
        ),
        tool::<Change>("impact", "List the HTTP endpoints, jobs, listeners and main methods that the change reaches."),
        tool::<Brief>(
            "brief",
            "Before writing tests for a class: its test file, untested branches, and collaborators to mock.",
        ),
    ]);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        server.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(Exit::Success)
    })
}
