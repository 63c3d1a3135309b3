//! `toolvouch check`.

use toolvouch_core::model::report::RunReport;
use toolvouch_core::redact::Redacted;
use toolvouch_engine::assistant::{AskOptions, DEFAULT_MAX_TOKENS};
use toolvouch_engine::tasks;
use toolvouch_report::test_results;

use super::snapshot;
use crate::cli::Check;
use crate::error::Error;
use crate::output;
use crate::remote::check;
use crate::runs::selection::{self, Selection};
use crate::runs::{Reporter, baseline, hosts, test_runner, watch};

pub async fn run(arguments: &Check) -> Result<u8, Error> {
    if arguments.test_runner.list_tests {
        return test_runner::list(&select(arguments)?);
    }
    if arguments.test_runner.test_results {
        return Box::pin(for_a_test_runner(arguments)).await;
    }
    watch::run(&arguments.scope, arguments.watch, async || once(arguments).await).await
}

async fn once(arguments: &Check) -> Result<u8, Error> {
    let reporter = Reporter::begin(&arguments.scope)?;
    let report = match arguments.server {
        Some(_) => Box::pin(check::run(arguments, &|event| reporter.show(event))).await?,
        None => run_locally(arguments, &reporter, select(arguments)?).await?,
    };
    reporter.end(&report)
}

async fn for_a_test_runner(arguments: &Check) -> Result<u8, Error> {
    let reporter = Reporter::begin(&arguments.scope)?.without_printing();
    let mut selection = select(arguments)?;
    let tests = test_runner::choose(&mut selection, &arguments.test_runner.tests)?;
    let report = run_locally(arguments, &reporter, selection).await?;
    reporter
        .end_by_printing(&report, |report| output::print_json(&test_results::of(report, &tests)))
}

fn select(arguments: &Check) -> Result<Selection, Error> {
    let filter = arguments.filters.filter(arguments.asks.no_asks || arguments.watch);
    selection::select(&arguments.scope, &filter)
}

async fn run_locally(
    arguments: &Check,
    reporter: &Reporter<'_>,
    mut selection: Selection,
) -> Result<Redacted<RunReport>, Error> {
    hosts::apply(&arguments.hosts, &mut selection.jobs)?;
    snapshot::add_baselines(&mut selection.jobs)?;
    let baseline = arguments.asks.baseline.as_ref();
    let baseline = baseline.map(|path| baseline::read(path, &selection.jobs)).transpose()?;
    let task = tasks::check::Check {
        min_coverage: arguments.min_coverage,
        updates_golden: arguments.update_golden,
        asks: AskOptions::new(arguments.asks.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS), baseline),
    };
    reporter.run(selection, task).await
}
