//! The flags of the commands that run a server, or talk to one.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValuesParser};
use clap::{Args, Subcommand, value_parser};
use toolvouch_core::egress::Destination;
use toolvouch_core::suite;
use toolvouch_service::{Config, Role};
use url::Url;

const SERVE_HELP: &str = "Variables with no flag:
  TOOLVOUCH_ADMIN_TOKEN      an operator's token
  TOOLVOUCH_SECRET_KEY       the key that secrets are encrypted with [default: a file in the data folder]
  TOOLVOUCH_OLD_SECRET_KEYS  earlier keys, separated by commas; their secrets move to the current key";

#[derive(Args)]
pub struct Storage {
    /// The folder of the key file and the SQLite database [default: toolvouch in the user's data
    /// folder]
    #[arg(long, value_name = "DIR", env = "TOOLVOUCH_DATA", global = true)]
    pub data: Option<PathBuf>,
    /// A PostgreSQL database, as postgres://USER:PASSWORD@HOST/NAME
    #[arg(
        long,
        value_name = "URL",
        env = "TOOLVOUCH_DATABASE",
        hide_env_values = true,
        global = true
    )]
    pub database: Option<String>,
}

/// The options that a server and a worker share.
#[derive(Args)]
pub struct Node {
    #[command(flatten)]
    pub storage: Storage,
    /// A trusted suite whose connectors the server keeps in sync with the file
    #[arg(long, value_name = "FILE", env = "TOOLVOUCH_SUITE")]
    pub suite: Option<PathBuf>,
    /// Let connectors and code reach this private host or range (repeatable)
    #[arg(long, value_name = "HOST", env = "TOOLVOUCH_ALLOW_NET", value_parser = Destination::parse, value_delimiter = ',')]
    pub allow_net: Vec<Destination>,
    /// Let operators save `command` connectors, which run programs on this machine
    #[arg(long, env = "TOOLVOUCH_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    pub allow_commands: bool,
    /// Run JavaScript and npm packages even where the kernel gives them weaker isolation
    #[arg(long, env = "TOOLVOUCH_ALLOW_WEAK_ISOLATION", value_parser = BoolishValueParser::new())]
    pub allow_weak_isolation: bool,
    /// The maximum number of concurrent runs, and of other concurrent executions
    #[arg(long, value_name = "N", env = "TOOLVOUCH_CONCURRENCY", default_value_t = Config::CONCURRENCY, value_parser = value_parser!(u16).range(1..))]
    pub concurrency: u16,
    /// The format of the log on standard error
    #[arg(long, value_name = "FORMAT", env = "TOOLVOUCH_LOG_FORMAT", default_value = "text", value_parser = ["text", "json"])]
    pub log_format: String,
}

#[derive(Args)]
#[command(after_help = SERVE_HELP)]
pub struct Serve {
    #[command(flatten)]
    pub node: Node,
    /// The address to listen on
    #[arg(long, value_name = "H", env = "TOOLVOUCH_HOST", default_value = "127.0.0.1")]
    pub host: String,
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", env = "TOOLVOUCH_PORT", default_value_t = 7420)]
    pub port: u16,
    /// The URL that people use to reach the server, if it has a host name or is behind a proxy
    #[arg(long, value_name = "URL", env = "TOOLVOUCH_PUBLIC_URL", value_parser = suite::parse_url)]
    pub public_url: Option<Url>,
    /// How many more executions may wait in each workspace before the server answers 429
    #[arg(long, value_name = "N", env = "TOOLVOUCH_QUEUE", default_value_t = Config::QUEUE)]
    pub queue: u16,
    /// Requests per second for each token before the server answers 429
    #[arg(long, value_name = "N", env = "TOOLVOUCH_RATE_LIMIT", default_value_t = Config::REQUESTS_PER_SECOND)]
    pub rate_limit: NonZeroU32,
    /// Add a new key to the key file, and encrypt every secret with it
    #[arg(long)]
    pub rotate_key: bool,
    /// Serve example connectors from a temporary folder, instead of --data and --database
    #[arg(long, conflicts_with_all = ["suite", "rotate_key"])]
    pub demo: bool,
    /// Open the console in a browser, signed in
    #[arg(long)]
    pub open: bool,
}

#[derive(Args)]
pub struct Mcp {
    /// The suite to offer [default: toolvouch.yaml, if there is one]
    pub file: Option<PathBuf>,
    /// The suite to offer, as a flag
    #[arg(long, value_name = "FILE", env = "TOOLVOUCH_SUITE")]
    pub suite: Option<PathBuf>,
    /// Let code reach this private host or range (repeatable)
    #[arg(long, value_name = "HOST", value_parser = Destination::parse, value_delimiter = ',')]
    pub allow_net: Vec<Destination>,
}

#[derive(Args, Clone)]
pub struct Remote {
    /// The server's address
    #[arg(long, value_name = "URL", env = "TOOLVOUCH_SERVER", global = true)]
    pub server: Option<String>,
    /// The server's token [default: $TOOLVOUCH_TOKEN]
    #[arg(long, global = true)]
    pub token: Option<String>,
    /// For an operator, the workspace [default: $TOOLVOUCH_WORKSPACE]
    #[arg(long, value_name = "NAME", global = true)]
    pub workspace: Option<String>,
}

#[derive(Args)]
pub struct Push {
    /// [default: toolvouch.yaml]
    pub suite: Option<String>,
    /// Show the changes without making them
    #[arg(long)]
    pub dry_run: bool,
    /// Save drafts, and leave the active versions unchanged
    #[arg(long, conflicts_with = "prune")]
    pub draft: bool,
    /// Delete the server's connectors that the suite does not have
    #[arg(long)]
    pub prune: bool,
    #[command(flatten)]
    pub remote: Remote,
}

#[derive(Args)]
pub struct Pull {
    /// The file to write, or - for standard output
    #[arg(default_value = "toolvouch.yaml")]
    pub file: PathBuf,
    /// Use each connector's draft, if it has one
    #[arg(long)]
    pub draft: bool,
    /// Overwrite the file
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub remote: Remote,
}

#[derive(Args)]
#[command(
    after_help = "With --server, this command asks that server. Without it, the command opens the database directly, as an operator."
)]
pub struct Token {
    #[command(subcommand)]
    pub action: TokenAction,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub remote: Remote,
    #[command(flatten)]
    pub storage: Storage,
}

#[derive(Subcommand)]
pub enum TokenAction {
    /// Create a token, and print it only once
    Create {
        #[arg(long, value_parser = PossibleValuesParser::new(Role::NAMES))]
        role: String,
        /// The token's name in the audit log [default: the role]
        #[arg(long)]
        name: Option<String>,
    },
    /// List the workspace's tokens
    List,
    /// Revoke a token, and end its sessions
    Revoke { id: String },
}

#[derive(Args)]
pub struct Backup {
    pub file: PathBuf,
    #[command(flatten)]
    pub storage: Storage,
}
