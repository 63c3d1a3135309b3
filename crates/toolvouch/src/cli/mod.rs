//! The commands and their flags.

mod asks;
mod common;
mod explore;
mod server;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use toolvouch_core::egress::Destination;
use toolvouch_core::suite::{Runtime, parse_duration};

pub(crate) use common::{Connection, Filters, Hosts, Reports, Scope};
pub use explore::{Diff, Init, Lint, Probe, Snapshot, Writes};
pub use server::{Backup, Mcp, Node, Pull, Push, Remote, Serve, Storage, Token, TokenAction};

const CHECK_HELP: &str = "\
Examples:
  toolvouch check                                  the suite in toolvouch.yaml
  toolvouch check https://example.com/mcp          a server, with no suite
  toolvouch check --fixtures calls.json -- node server.js

Exit codes:
  0  passed, or reachability only    2  invalid suite or command line    4  nothing checked
  1  failed                          3  could not run";

const CALL_HELP: &str = "\
Examples:
  toolvouch call shop get_order_status order_number=AB-77 --save
  toolvouch call shop --prompt greet name=Ada
  toolvouch call https://example.com/mcp --resource shop://policy
  toolvouch call echo message=hello -- node server.js";

const LOCAL_ONLY: [&str; 15] = [
    "hosts",
    "min_coverage",
    "update_golden",
    "vars",
    "offline",
    "fixtures",
    "watch",
    "trace",
    "from",
    "headers",
    "env",
    "allow_net",
    "timeout",
    "connect_timeout",
    "command",
];

/// Proves that an AI agent's tools work
#[derive(Parser)]
#[command(name = "toolvouch", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the six check steps on each connector, and give a verdict
    #[command(after_help = CHECK_HELP)]
    Check(Check),
    /// Open a connector in the browser, call it by hand, and save the calls as fixtures
    Inspect(crate::commands::inspect::Arguments),
    /// Stand between an MCP client and its server, and write their messages to a file
    Record(crate::commands::record::Arguments),
    /// Answer an MCP client from a recording, in place of the real server
    Mock(crate::commands::mock::Arguments),
    /// Generate a suite from a connector's answers
    Init(Init),
    /// Review a connector's protocol and definitions, without calling any tool
    Lint(Lint),
    /// Call tools with valid, invalid and unusual arguments, and report problems
    Probe(Probe),
    /// Run `lint` and then `probe`, and report what to fix first
    Audit(Probe),
    /// Repeat the fixtures of read-only tools from many sessions, and judge every answer
    Load(crate::commands::load::Arguments),
    /// Check a server against the requirements of a directory, and write a folder for its reviewer
    Review(crate::commands::review::Arguments),
    /// Show the profiles of hosts such as Claude and VS Code, with each rule's source
    Hosts(crate::commands::hosts::Arguments),
    /// Show what a finding is, who it breaks and how to fix it
    Explain {
        /// A finding's id, such as stdout-noise [default: list all ids]
        id: Option<String>,
    },
    /// Save the capabilities of connectors in toolvouch.lock.json
    Snapshot(Snapshot),
    /// Compare snapshots or live connectors, and report breaking changes
    Diff(Diff),
    /// Show a connector's tools, prompts and resources
    List(List),
    /// Make one call, and show the whole answer
    #[command(after_help = CALL_HELP)]
    #[command(override_usage = "toolvouch call [OPTIONS] <TARGET> <TOOL> [KEY=VALUE]...\n       \
                                toolvouch call [OPTIONS] <TOOL> [KEY=VALUE]... -- <COMMAND>...")]
    Call(Call),
    /// Give a test account consent, once, so that checks can sign in as it
    Login(Login),
    /// Run a JavaScript tool once, in the sandbox
    Exec(Exec),
    /// Look for errors in JavaScript tools, without running them
    Validate(Validate),
    /// Call each tool once, and report whether its code works
    Health(Health),
    /// Classify an error message as config, input, transient or broken
    Classify(crate::commands::classify::Arguments),
    /// Run the server: the HTTP API, and MCP for assistants
    Serve(Serve),
    /// Run a worker that processes a server's runs, rechecks and alerts from its database
    Worker(Node),
    /// Offer toolvouch's own tools to an assistant, over stdio
    Mcp(Mcp),
    /// Save a suite's connectors on a server
    Push(Push),
    /// Export a server's connectors as a suite
    Pull(Pull),
    /// Create, list and revoke a server's tokens
    Token(Token),
    /// Back up a server's data to one file, even while the server runs
    Backup(Backup),
    /// Restore a backup into a new folder or an empty database
    Restore(Backup),
    /// Show the version, the isolation, the folders and the other programs that toolvouch finds here
    Doctor(crate::commands::doctor::Arguments),
    /// Print the server's OpenAPI document
    Openapi,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
    /// Print the JSON Schema of a suite file, for editors
    Schema,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub filters: Filters,
    /// Write the answers of fixtures with `golden` to their files
    #[arg(long)]
    pub update_golden: bool,
    /// Fail a connector whose fixtures call less than this percentage of its capabilities
    #[arg(long, value_name = "N", conflicts_with_all = ["filter", "tags", "skip_tags"], value_parser = clap::value_parser!(u8).range(..=100))]
    pub min_coverage: Option<u8>,
    /// Run again whenever the suite or a source file beside it changes
    #[arg(long)]
    pub watch: bool,
    /// Run the connectors on this server; with a SUITE, only that suite's connectors, which must be
    /// pushed first
    #[arg(long, value_name = "URL", help_heading = "On a server", conflicts_with_all = LOCAL_ONLY)]
    pub server: Option<String>,
    /// The server's token [default: $TOOLVOUCH_TOKEN]
    #[arg(long, requires = "server", help_heading = "On a server")]
    pub token: Option<String>,
    /// For an operator, the workspace [default: $TOOLVOUCH_WORKSPACE]
    #[arg(long, value_name = "NAME", requires = "server", help_heading = "On a server")]
    pub workspace: Option<String>,
    /// Run each connector's draft, if it has one
    #[arg(long, requires = "server", help_heading = "On a server")]
    pub draft: bool,
    #[command(flatten)]
    pub hosts: Hosts,
    #[command(flatten)]
    pub asks: asks::Asks,
    #[command(flatten)]
    pub test_runner: TestRunner,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args)]
pub struct TestRunner {
    /// Print the suite's tests as JSON, and call nothing
    #[arg(long, help_heading = "For test runners", conflicts_with_all = ["server", "watch", "json", "test_results"])]
    pub list_tests: bool,
    /// Print each test's result as JSON, and nothing else, on standard output
    #[arg(long, help_heading = "For test runners", conflicts_with_all = ["server", "watch", "json"])]
    pub test_results: bool,
    /// Run only the tests with these ids, and the calls whose captures they need
    #[arg(
        long = "test",
        value_name = "ID",
        value_delimiter = ',',
        help_heading = "For test runners",
        requires = "test_results",
        conflicts_with = "min_coverage"
    )]
    pub tests: Vec<usize>,
}

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 a tool works and none is broken, 1 one is broken, 3 could not run, 4 no tool had a successful call"
)]
pub struct Health {
    /// Packages (npm:NAME, npm:./folder), or anything else that `check` accepts [default:
    /// toolvouch.yaml]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Also call the tools that may change something, with their fixtures if they have any
    #[arg(long)]
    pub allow_writes: bool,
    /// Exit 1 if any tool had no successful call
    #[arg(long)]
    pub strict: bool,
    /// Print {verdict, summary, tools, unproven, couldNotRun}
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct List {
    /// A connector's name, a suite file or a URL [default: every connector in toolvouch.yaml]
    pub target: Option<String>,
    /// Print the lists as the server sent them
    #[arg(long)]
    pub json: bool,
    /// The suite in which a connector's name is looked up [default: toolvouch.yaml]
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    pub suite: Option<PathBuf>,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Call {
    /// The target (a connector's name, a suite file or a URL), the tool, then its arguments
    #[arg(value_name = "TARGET TOOL KEY=VALUE")]
    pub words: Vec<String>,
    /// Get this prompt instead of calling a tool
    #[arg(long, value_name = "NAME", conflicts_with = "resource")]
    pub prompt: Option<String>,
    /// Read this resource instead of calling a tool
    #[arg(long, value_name = "URI", conflicts_with = "args")]
    pub resource: Option<String>,
    /// The arguments as a JSON object; KEY=VALUE words are added to it
    #[arg(long, value_name = "JSON")]
    pub args: Option<String>,
    /// Check the answer with this Chai script
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// Add the call to the suite as a fixture
    #[arg(long, conflicts_with = "from")]
    pub save: bool,
    /// Print the result as the server sent it
    #[arg(long)]
    pub json: bool,
    /// The suite in which a connector's name is looked up, and to which --save adds [default:
    /// toolvouch.yaml]
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    pub suite: Option<PathBuf>,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Exec {
    /// JavaScript or TypeScript that defines `execute(params, config)`
    pub file: PathBuf,
    /// The engine: `quickjs`, or `deno` for all of `Intl` and faster computation
    #[arg(long, value_name = "NAME", value_parser = Runtime::parse, default_value = "quickjs")]
    pub runtime: Runtime,
    /// The tool's `params` [default: {}]
    #[arg(long, value_name = "JSON")]
    pub params: Option<String>,
    /// One entry of the tool's `config`, treated as a secret: text, or JSON after `K:=`
    /// (repeatable)
    #[arg(long, value_name = "K=V")]
    pub config: Vec<String>,
    /// A list of mocks that answer `fetch` instead of the network
    #[arg(long, value_name = "FILE")]
    pub mocks: Option<PathBuf>,
    /// Stop the tool after this long [default and maximum: 30s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Let the tool fetch from this private host or range (repeatable)
    #[arg(long, value_name = "HOST", value_parser = Destination::parse, value_delimiter = ',')]
    pub allow_net: Vec<Destination>,
    /// Print the whole reply as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Validate {
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Print one line of JSON for each file
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Login {
    /// A test account, or a connector that uses one
    pub(crate) name: String,
    /// The suite that declares it [default: toolvouch.yaml]
    #[arg(long, value_name = "FILE")]
    pub(crate) suite: Option<PathBuf>,
    /// Delete the account's grants, and the origins that its credentials are pinned to
    #[arg(long)]
    pub(crate) forget: bool,
}
