//! `toolvouch check`.

use toolvouch_core::suite::{Filter, Selection};
use toolvouch_engine::tasks;

use super::snapshot;
use crate::cli::Check;
use crate::error::Error;
use crate::remote::check;
use crate::runs::{Reporter, selection, watch};

pub async fn run(arguments: &Check) -> Result<u8, Error> {
    watch::run(&arguments.scope, arguments.watch, async || once(arguments).await).await
}

async fn once(arguments: &Check) -> Result<u8, Error> {
    let reporter = Reporter::begin(&arguments.scope)?;
    let report = match arguments.server {
        Some(_) => Box::pin(check::run(arguments, &|event| reporter.show(event))).await?,
        None => {
            let tags = Selection {
                scenario: None,
                tags: arguments.tags.clone(),
                skip_tags: arguments.skip_tags.clone(),
            };
            let filter = Filter { text: arguments.filter.clone(), selection: tags };
            let mut selection = selection::select(&arguments.scope, &filter)?;
            snapshot::add_baselines(&mut selection.jobs)?;
            reporter
                .run(
                    selection,
                    tasks::check::Check {
                        min_coverage: arguments.min_coverage,
                        updates_golden: arguments.update_golden,
                    },
                )
                .await?
        }
    };
    reporter.end(&report)
}
