//! Fills a workspace with example connectors, and runs them. None needs the network.

use std::sync::Arc;

use toolvouch_core::document::SourceFile;
use toolvouch_core::suite;

use crate::connectors::save::{self, SaveConnector};
use crate::json_types::Definition;
use crate::runs::start::{self, StartRun};
use crate::{Result, Service};

/// Enough for a history to show.
const RUNS: usize = 3;

pub async fn seed(service: &Arc<Service>) -> Result<()> {
    let caller = service.operator("demo", "the demo");
    let file = SourceFile::new("demo.yaml", include_str!("demo.yaml"));
    let definitions =
        suite::read_suite(&file, suite::Inputs::in_folder("".as_ref()))?.definitions();
    for (name, definition) in definitions {
        let definition = Definition(definition);
        let connector = SaveConnector {
            name,
            definition,
            draft: false,
            keep_draft: false,
            dry_run: false,
            base_version: None,
        };
        save::save(caller.allowed()?, connector).await?;
    }
    for _ in 0..RUNS {
        start::start(caller.allowed()?, StartRun { wait: true, ..StartRun::default() }).await?;
    }
    Ok(())
}
