//! Turns due times into runs, and their results into incidents.

use std::time::Duration;

use serde_json::json;
use toolvouch_core::analysis::incident::{IncidentState, Transition};
use toolvouch_core::json;
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::Step;
use toolvouch_store::Sql;
use toolvouch_store::monitoring::Monitor;
use toolvouch_store::runs::{Run, RunConnector};

use super::monitors::{identity, run_soon};
use super::settings::settings_of;
use super::{incident, incidents};
use crate::runs::source::RunSource;
use crate::runs::task::RunTask;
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
    task: RunTask,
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
    let has_result = retry.is_none() && run.verdict.is_some();
    let went_well = report.verdict().exit_code() == 0;
    if let Some(name) = task.column().filter(|_| has_result) {
        let is_wanted = settings_of(&monitor)?.also.contains(&name.as_str());
        // A connector that did not open is the next check's to report.
        let has_opened = report.first_problem().is_none_or(|step| step.step > Step::FixtureCall);
        if went_well {
            let subject = incident::task_of(&name, &run.connector);
            incidents::end(sql, &run.workspace, &subject, true).await?;
        } else if is_wanted && has_opened {
            incidents::task_failed(sql, &name, run, report).await?;
        }
        monitor.run_id = start_task_after(sql, &monitor, Some(&name)).await?;
    } else if has_result {
        let mut watch: IncidentState = serde_json::from_str(&monitor.watch)?;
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
        if went_well && monitor.soon_at.is_none() {
            monitor.run_id = start_task_after(sql, &monitor, None).await?;
        }
    }
    Ok(sql.put_monitor(monitor).await?)
}

/// The tasks of `also` run one after another, so that they do not disturb each other or a check.
/// Gives the run's id.
async fn start_task_after(
    sql: &mut Sql,
    monitor: &Monitor,
    finished: Option<&str>,
) -> Result<Option<String>> {
    let also = settings_of(monitor)?.also;
    let position =
        finished.map_or(Some(0), |name| Some(also.iter().position(|it| *it == name)? + 1));
    let Some(task) = position.and_then(|position| also.get(position)) else { return Ok(None) };
    let Some(version) = sql.active_version(&monitor.workspace, &monitor.connector).await? else {
        return Ok(None);
    };
    let task = Some((*task).to_owned());
    let run = Run { task, ..enqueue::new_row(&monitor.workspace, RunSource::Schedule) };
    let connectors = vec![enqueue::connector_row(&run, 0, &version, false)];
    enqueue::enqueue(sql, &run, connectors, queue::needs_suite(&version)).await?;
    Ok(Some(run.id))
}
