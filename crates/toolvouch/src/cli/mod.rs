//! The commands and their flags.

mod explore;
mod server;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use toolvouch_core::egress::Destination;
use toolvouch_core::suite::parse_duration;

pub use explore::{Diff, Init, Lint, Probe, Snapshot};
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

const LOCAL_ONLY: [&str; 12] = [
    "min_coverage",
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
    /// Take connectors through the six steps, and give a verdict
    #[command(after_help = CHECK_HELP)]
    Check(Check),
    /// Write a first suite, from what a connector answers
    Init(Init),
    /// Review a connector's protocol and definitions, and call no tool
    Lint(Lint),
    /// Call tools with valid, invalid and odd arguments, and see how they cope
    Probe(Probe),
    /// Write down what connectors offer, in toolvouch.lock.json
    Snapshot(Snapshot),
    /// Say what has changed between snapshots or live connectors, and what that breaks
    Diff(Diff),
    /// Show a connector's tools, prompts and resources
    List(List),
    /// Make one call, and show the whole answer
    #[command(after_help = CALL_HELP)]
    #[command(override_usage = "toolvouch call [OPTIONS] <TARGET> <TOOL> [KEY=VALUE]...\n       \
                                toolvouch call [OPTIONS] <TOOL> [KEY=VALUE]... -- <COMMAND>...")]
    Call(Call),
    /// Give a test account consent, once, so that checks can sign in as it
    Login(crate::login::Arguments),
    /// Run a JavaScript tool once, in the sandbox
    Exec(Exec),
    /// Look for errors in JavaScript tools, without running them
    Validate(Validate),
    /// Call each tool once, and say whether its code works
    Health(Health),
    /// Say whose problem an error message is
    Classify(crate::classify::Arguments),
    /// Run the server: the HTTP API, and MCP for assistants
    Serve(Serve),
    /// Share a server's runs, rechecks and alerts, through its database
    Worker(Node),
    /// Offer toolvouch's own tools to an assistant, over stdio
    Mcp(Mcp),
    /// Save a suite's connectors on a server
    Push(Push),
    /// Write a server's connectors as a suite
    Pull(Pull),
    /// Create, list and revoke a server's tokens
    Token(Token),
    /// Copy a server's data into one file, also while it runs
    Backup(Backup),
    /// Fill a new folder or an empty database from a backup
    Restore(Backup),
    /// Print the server's OpenAPI document
    Openapi,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
    /// Print the JSON Schema of a suite file, for editors
    Schema,
}

/// What a run is aimed at, and how it is reported.
#[derive(Args, Clone)]
pub struct Scope {
    /// Suite files, a server's URL, a JavaScript tool, or npm:PACKAGE [default: toolvouch.yaml]
    #[arg(value_name = "SUITE|URL|FILE.js|npm:PACKAGE")]
    pub targets: Vec<String>,
    /// Fixtures, {"calls": [...]}, for a target given directly
    #[arg(long, value_name = "FILE")]
    pub fixtures: Option<PathBuf>,
    /// Take only the connector with this name (repeatable)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Exit 1 on a warning, a flaky pass, a connector with no fixtures or a tool that `probe` did not prove
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub connection: Connection,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(Args)]
pub struct Check {
    /// Call only the fixtures whose label or target holds this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Fail a connector whose fixtures call less than this percentage of its capabilities
    #[arg(long, value_name = "N", conflicts_with = "filter", value_parser = clap::value_parser!(u8).range(..=100))]
    pub min_coverage: Option<u8>,
    /// Run again whenever the suite or a source file beside it changes
    #[arg(long)]
    pub watch: bool,
    /// Run the connectors that this server has; a SUITE picks its own, once they are pushed
    #[arg(long, value_name = "URL", help_heading = "On a server", conflicts_with_all = LOCAL_ONLY)]
    pub server: Option<String>,
    /// The server's token [default: $TOOLVOUCH_TOKEN]
    #[arg(long, requires = "server", help_heading = "On a server")]
    pub token: Option<String>,
    /// For an operator, the workspace [default: $TOOLVOUCH_WORKSPACE]
    #[arg(long, value_name = "NAME", requires = "server", help_heading = "On a server")]
    pub workspace: Option<String>,
    /// Run each connector's draft, where it has one
    #[arg(long, requires = "server", help_heading = "On a server")]
    pub draft: bool,
    #[command(flatten)]
    pub scope: Scope,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Print the run as JSON, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a Markdown report
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write the redacted wire transcript, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Args)]
#[command(
    after_help = "Exit codes: 0 a tool works and none is broken, 1 one is broken, 3 could not run, 4 no tool was seen to work"
)]
pub struct Health {
    /// Packages (npm:NAME, npm:./folder), or anything else that `check` takes [default: toolvouch.yaml]
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Also call the tools that may change something, with their fixtures if they have any
    #[arg(long)]
    pub allow_writes: bool,
    /// Exit 1 if any tool was not seen to work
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
    /// Judge the answer with this Chai script
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// Add the call to the suite as a fixture
    #[arg(long, conflicts_with = "from")]
    pub save: bool,
    /// Print the result as the server sent it
    #[arg(long)]
    pub json: bool,
    /// The suite in which a connector's name is looked up, and to which --save adds [default: toolvouch.yaml]
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    pub suite: Option<PathBuf>,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Exec {
    /// JavaScript or TypeScript that defines `execute(params, config)`
    pub file: PathBuf,
    /// The tool's `params` [default: {}]
    #[arg(long, value_name = "JSON")]
    pub params: Option<String>,
    /// One entry of the tool's `config`, treated as a secret: text, or JSON after `K:=` (repeatable)
    #[arg(long, value_name = "K=V")]
    pub config: Vec<String>,
    /// A list of mocks that answer `fetch` in place of the network
    #[arg(long, value_name = "FILE")]
    pub mocks: Option<PathBuf>,
    /// Stop the tool after this long [default and most: 30s]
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

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// Take connectors from the config of Claude Desktop, Claude Code, Cursor or VS Code
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Send a header; ${NAME} in it is filled from the environment (repeatable)
    #[arg(long = "header", short = 'H', value_name = "'K: V'")]
    pub headers: Vec<String>,
    /// Set a variable, for commands and for ${K} (repeatable)
    #[arg(long, short = 'e', value_name = "K=V")]
    pub env: Vec<String>,
    /// Let JavaScript tools and npm packages fetch from this private host or range (repeatable)
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = |text: &str| Destination::parse(text).map(|_| text.to_owned()))]
    pub allow_net: Vec<String>,
    /// Refuse every request that an npm package makes
    #[arg(long, conflicts_with = "allow_net")]
    pub offline: bool,
    /// Give up on a call after this long, such as 10s [default: 30s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Give up on the first answer after this long [default: 60s, or --timeout but at least 5s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pub connect_timeout: Option<Duration>,
    /// The command that starts a stdio server
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}
