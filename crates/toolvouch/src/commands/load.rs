//! `toolvouch load`.

use std::time::Duration;

use toolvouch_core::suite::parse_duration;
use toolvouch_engine::tasks::load::{Length, Load};

use crate::cli::{Filters, Scope, Writes};
use crate::error::Error;
use crate::runs::{Reporter, selection};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(
    after_help = "Exit codes: 0 every answer was right, 1 a wrong answer or --max-p95 missed, 2 invalid, 3 could not run, 4 no fixture to repeat"
)]
pub struct Arguments {
    /// The number of sessions that call at the same time (at most 1000)
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    clients: u16,
    /// Begin no call after this long [default: 10s]
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// Stop after this many calls in all
    #[arg(long, value_name = "N", conflicts_with = "duration", value_parser = clap::value_parser!(u64).range(1..))]
    calls: Option<u64>,
    /// Fail a fixture whose 95th percentile is longer than this
    #[arg(long, value_name = "D", value_parser = parse_duration)]
    max_p95: Option<Duration>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    writes: Writes,
    #[command(flatten)]
    scope: Scope,
}

pub async fn run(arguments: &Arguments) -> Result<u8, Error> {
    let reporter = Reporter::begin(&arguments.scope)?;
    let filter = arguments.filters.filter(true);
    let time = Length::Time(arguments.duration.unwrap_or(DEFAULT_DURATION));
    let task = Load {
        clients: arguments.clients.into(),
        length: arguments.calls.map_or(time, Length::Calls),
        max_p95: arguments.max_p95,
        policy: arguments.writes.policy(),
    };
    let report = reporter.run(selection::select(&arguments.scope, &filter)?, task).await?;
    reporter.end(&report)
}
