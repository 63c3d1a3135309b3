//! The flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use toolvouch_core::egress::Destination;
use toolvouch_core::suite::{Filter, Selection, parse_duration};

/// The targets of a run, and how it is reported.
#[derive(Args, Clone, Default)]
pub struct Scope {
    /// Suite files, a server's URL, a JavaScript tool, a recording, or npm:PACKAGE [default: toolvouch.yaml]
    #[arg(value_name = "SUITE|URL|FILE.js|npm:PACKAGE")]
    pub targets: Vec<String>,
    /// Fixtures, {"calls": [...]}, for a target given directly
    #[arg(long, value_name = "FILE")]
    pub fixtures: Option<PathBuf>,
    /// Use only the connector with this name (repeatable)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Exit 1 on a warning, a flaky pass, a connector with no fixtures or a tool that `probe` did
    /// not verify
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub connection: Connection,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(Args)]
pub struct Filters {
    /// Run only the fixtures and scenarios whose name, label or target contains this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Run only the fixtures and scenarios with this tag (repeatable)
    #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// Leave out the fixtures and scenarios with this tag (repeatable)
    #[arg(long = "skip-tag", value_name = "TAG", value_delimiter = ',')]
    pub skip_tags: Vec<String>,
}

impl Filters {
    pub fn filter(&self, no_asks: bool) -> Filter {
        let selection = Selection {
            scenario: None,
            tags: self.tags.clone(),
            skip_tags: self.skip_tags.clone(),
            no_asks,
        };
        Filter { text: self.filter.clone(), selection }
    }
}

#[derive(Args)]
pub struct Hosts {
    /// Apply the rules of this host, of `all`, or of a profile file, in place of the suite's
    /// `hosts` (repeatable)
    #[arg(long = "host", value_name = "NAME|FILE", value_delimiter = ',')]
    pub hosts: Vec<String>,
}

#[derive(Args, Clone, Default)]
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
    /// Write the findings as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Write the redacted wire transcript, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// Read connectors from the config of an MCP client, such as Claude, Cursor or VS Code
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Send a header; ${NAME} in it is expanded from the environment (repeatable)
    #[arg(long = "header", short = 'H', value_name = "'K: V'")]
    pub headers: Vec<String>,
    /// Set a variable, for commands and for ${K} (repeatable)
    #[arg(long, short = 'e', value_name = "K=V")]
    pub env: Vec<String>,
    /// Set the value of {{NAME}} in the suite (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub vars: Vec<String>,
    /// Let JavaScript tools, npm packages and apps fetch from this private host or range (repeatable)
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = |text: &str| Destination::parse(text).map(|_| text.to_owned()))]
    pub allow_net: Vec<String>,
    /// Refuse every request that an npm package makes
    #[arg(long, conflicts_with = "allow_net")]
    pub offline: bool,
    /// How long to wait for each call, such as 10s [default: 30s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// How long to wait for the first answer [default: 60s, or --timeout but at least 5s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    pub connect_timeout: Option<Duration>,
    /// The command that starts a stdio server
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}
