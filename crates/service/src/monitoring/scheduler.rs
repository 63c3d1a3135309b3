//! Turns due times into runs, and their results into incidents.

use std::time::Duration;

use serde_json::json;
use toolvouch_core::analysis::incident::{IncidentState, Transition};
use toolvouch_core::json;
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_store::Sql;
use toolvouch_store::runs::{Run, RunConnector};

use super::monitors::{identity, run_soon};
use super::settings::settings_of;
use super::{incident, incidents};
use crate::runs::source::RunSource;
use crate::runs::{enqueue, queue};
use crate::{Result, Service, Time};

/// Long enough for a blip to pass.
const CONFIRMATION_DELAY: Duration = Duration::from_secs(5);

/// A run is queued in the transaction that moves its schedule on, so each due time gives one
/// however many nodes look. Times that have gone by give one between them. Returns whether any was
/// due.
pub async fn start_those_due(service: &Service) -> Result<bool> {
    let now = Time::now().0;
    if !service.store.read().await?.has_due_monitors(now).await? {
        return Ok(false);
    }
    let mut sql = service.store.write().await?;
    let due = sql.lock_due_monitors(now).await?;
    for mut monitor in due.iter().cloned() {
        let Some(version) = sql.active_version(&monitor.workspace, &monitor.connector).await?
        else {
            sql.delete_monitor(&monitor.workspace, &monitor.connector).await?;
            continue;
        };
        let due_at = monitor.due_at.filter(|due| *due <= now);
        let out_of_turn = monitor
            .soon_source
            .take()
            .as_deref()
            .and_then(json::from_word)
            .filter(|_| due_at.is_none());
        let run = Run {
            due_at,
            ..enqueue::new_row(&monitor.workspace, out_of_turn.unwrap_or(RunSource::Schedule))
        };
        enqueue::enqueue(
            &mut sql,
            &run,
            vec![enqueue::connector_row(&run, 0, &version, false)],
            queue::needs_suite(&version),
        )
        .await?;
        if due_at.is_some() {
            let next = |settings: toolvouch_core::suite::Monitor| {
                settings.next_after(now, &identity(&monitor.workspace, &monitor.connector))
            };
            monitor.due_at = settings_of(&monitor).ok().and_then(next);
        }
        monitor.soon_at = None;
        monitor.run_id = Some(run.id);
        sql.put_monitor(monitor).await?;
    }
    sql.commit().await?;
    Ok(!due.is_empty())
}

/// A run that was cut off and has a `retry` says nothing yet. A cancelled one has no verdict.
pub async fn record_result(
    sql: &mut Sql,
    run: &RunConnector,
    report: &ConnectorReport,
    retry: Option<&str>,
) -> Result<()> {
    let monitor = sql.lock_monitor(&run.workspace, &run.connector).await?;
    let Some(mut monitor) = monitor.filter(|monitor| monitor.run_id.as_ref() == Some(&run.run_id))
    else {
        return Ok(());
    };
    monitor.run_id = retry.map(str::to_owned);
    if retry.is_none() && run.verdict.is_some() {
        let mut watch: IncidentState = serde_json::from_str(&monitor.watch)?;
        let went_well = report.verdict().exit_code() == 0;
        match watch.observe(went_well) {
            Transition::None if !went_well => incidents::run_failed_again(sql, run, report).await?,
            Transition::Confirm if monitor.soon_at.is_none() => {
                run_soon(&mut monitor, RunSource::Confirmation, CONFIRMATION_DELAY)
            }
            Transition::Confirm | Transition::None => {}
            turn @ (Transition::Fails | Transition::Alternates) => {
                incidents::run_failed(sql, run, report, turn == Transition::Alternates).await?
            }
            Transition::Recovers => {
                incidents::end(sql, &run.workspace, &incident::subject_of(&run.connector), true)
                    .await?
            }
        }
        monitor.watch = json!(watch).to_string();
    }
    Ok(sql.put_monitor(monitor).await?)
}
