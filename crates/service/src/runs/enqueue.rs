//! Puts a run on the queue.

use toolvouch_core::json;
use toolvouch_core::suite::Filter;
use toolvouch_store::connectors::Version;
use toolvouch_store::{Sql, runs as rows};

use super::queue::{self, Task};
use super::source::RunSource;
use super::summary::RunStatus;
use crate::ids::new_id;
use crate::{Result, Time};

pub(crate) fn new_row(workspace: &str, source: RunSource) -> rows::Run {
    rows::Run {
        id: new_id(),
        workspace: workspace.to_owned(),
        source: json::word_for(source),
        status: json::word_for(RunStatus::Queued),
        created_at: Time::now().0,
        due_at: None,
        retry_of: None,
        fixture_filter: None,
        selection: None,
        task: None,
        task_options: None,
        verdict: None,
        summary: None,
        duration_ms: None,
    }
}

pub(crate) fn connector_row(
    run: &rows::Run,
    place: i64,
    version: &Version,
    is_draft: bool,
) -> rows::RunConnector {
    rows::RunConnector {
        run_id: run.id.clone(),
        place,
        workspace: run.workspace.clone(),
        connector: version.connector.clone(),
        version: version.version,
        is_draft: is_draft.into(),
        verdict: None,
        first_failed_step: None,
    }
}

pub(crate) fn source_of(run: &rows::Run) -> RunSource {
    json::from_word(&run.source).unwrap_or(RunSource::Api)
}

pub(crate) fn filter_of(run: &rows::Run) -> Filter {
    let selection = run.selection.as_deref().and_then(|selection| json::read_own(selection).ok());
    Filter { text: run.fixture_filter.clone(), selection: selection.unwrap_or_default() }
}

pub(crate) fn task_of(run: &rows::Run) -> Task {
    Task::Run {
        workspace: run.workspace.clone(),
        id: run.id.clone(),
        is_monitored: source_of(run).is_monitored(),
    }
}

pub(crate) async fn enqueue(
    sql: &mut Sql,
    run: &rows::Run,
    connectors: Vec<rows::RunConnector>,
    needs_suite: bool,
) -> Result<()> {
    sql.add_run(run.clone(), connectors).await?;
    queue::add(sql, &task_of(run), needs_suite).await
}
