//! Executes a claimed run, and stores its events as they happen.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::model::report::RunReport;
use toolvouch_core::redact::Redacted;
use toolvouch_core::suite::Filter;
use toolvouch_engine::{Event, Job, Run, SetupError};
use toolvouch_store::jobs::Job as Claim;
use toolvouch_store::runs as rows;

use super::queue::{self, CLEANUP_GRACE, LEASE, RENEWAL};
use super::summary::RunStatus;
use super::task::{RunTask, engine_task};
use super::{end, enqueue};
use crate::connectors::jobs::Jobs;
use crate::executions::origin::{Origin, Source};
use crate::executions::store::{self, Entry};
use crate::{Caller, Result, Service, lock};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A quick run is written down in one transaction, and not in one for each step.
const BATCH_WINDOW: Duration = Duration::from_millis(50);

enum Item {
    Event(&'static str, Value),
    Report(Box<Entry>),
    Ended(Box<Redacted<RunReport>>),
}

/// If the node is stopping, it returns once the run's cleanup is done, and leaves the run unfinished.
pub async fn perform(caller: &Caller, claim: &Claim, id: &str, is_monitored: bool) -> Result<()> {
    let service = &caller.service;
    let jobs = Jobs::of(caller).await?;
    let mut sql = service.store.write().await?;
    let Some(run) = sql.stored_run(&caller.workspace, id).await? else {
        sql.finish_job(claim).await?;
        return Ok(sql.commit().await?);
    };
    // From here on a crash ends the run, since its calls may have been made.
    if !queue::renew(&mut sql, claim).await? {
        return Ok(());
    }
    // It was cancelled while it waited.
    if !RunStatus::Queued.change_to(RunStatus::Running, &mut sql, id).await? {
        sql.finish_job(claim).await?;
        return Ok(sql.commit().await?);
    }
    sql.add_run_events(id, vec![("started".to_owned(), json!({ "id": id }).to_string())]).await?;
    let task = RunTask::of(&run);
    let mut planned = Vec::new();
    for row in sql.run_connectors(id).await? {
        let snapshots = match task {
            RunTask::Diff => sql.snapshots(&run.workspace, &row.connector).await?,
            _ => None,
        };
        let accepted: Option<Snapshot> =
            snapshots.map(|row| toolvouch_core::json::read_own(&row.accepted)).transpose()?;
        let version = sql.version(&run.workspace, &row.connector, row.version).await?;
        planned.push((version, row, accepted.map(Arc::new)));
    }
    sql.commit().await?;

    let (sender, receiver) = mpsc::unbounded_channel();
    let redactor = jobs.new_redactor();
    let names: Vec<_> = planned.iter().map(|(_, row, _)| redactor.text(&row.connector)).collect();
    let filter = enqueue::filter_of(&run);
    let interrupt = service.stopping.child_token();
    let engine_task = engine_task(&run);
    let obstacle = engine_task.is_none().then(|| {
        toolvouch_engine::SetupError::new(
            "The run's stored options cannot be read",
            "Start a new run.",
        )
    });
    let planned = planned.iter().map(|(version, row, accepted)| {
        let mut job = job_for(&jobs, version.as_ref(), &row.connector, &filter);
        if is_monitored && !job.connector.monitors_asks {
            job.connector.leave_out_asks();
        }
        let mut origin = Origin::of(&run.workspace, &job, row.is_draft == 1, Source::Run);
        if task != RunTask::Check {
            origin.source = Source::Explore;
        }
        // Their calls are logged, but generated arguments say nothing about health.
        let is_exploring = matches!(task, RunTask::Lint | RunTask::Probe);
        origin.owner.take_if(|_| is_exploring);
        let origin = Arc::new(Origin { run_id: Some(run.id.clone()), is_monitored, ..origin });
        let sender = sender.clone();
        Job {
            sink: Some(Arc::new(move |report| {
                drop(sender.send(Item::Report(Box::new(origin.entry(report)))))
            })),
            obstacle: obstacle.clone().or(job.obstacle),
            follows_drift: !is_exploring,
            baseline: job.baseline.clone().or(accepted.clone()),
            interrupt: interrupt.clone(),
            ..job
        }
    });
    let events = sender.clone();
    let last_progress = Mutex::new(None::<Instant>);
    let on_event = move |event: Event| {
        if matches!(
            event,
            Event::FixturesDone { .. }
                | Event::TriesDone { done: 1.., .. }
                | Event::Progress { .. }
        ) {
            let mut last = lock(&last_progress);
            if last.is_some_and(|last| last.elapsed() < PROGRESS_INTERVAL) {
                return;
            }
            *last = Some(Instant::now());
        }
        drop(events.send(describe(event, &names)));
    };
    let engine = Run {
        jobs: planned.collect(),
        // With an obstacle, no task gets to run.
        task: engine_task.unwrap_or_else(|| Box::new(toolvouch_engine::tasks::lint::Lint)),
        empty_reason: filter.empty_reason(),
        redactor: redactor.clone(),
        javascript: service.javascript.clone(),
        on_event: Arc::new(on_event),
    };
    // In a separate task, so that checking a large answer cannot delay the renewal of the lease.
    let cut_short = interrupt.clone();
    let work = AbortOnDropHandle::new(tokio::spawn(async move {
        let mut report = engine.finish().await.into_inner();
        if cut_short.is_cancelled() {
            return;
        }
        if is_monitored {
            report.drop_screenshots_of_passes();
        }
        drop(sender.send(Item::Ended(Box::new(redactor.redact(report)))));
    }));
    store_events(service, claim, &run, receiver, &interrupt).await;
    let was_interrupted = interrupt.is_cancelled();
    // If the job has gone to another node, what this one made must still be removed.
    interrupt.cancel();
    let _ = tokio::time::timeout(CLEANUP_GRACE, work).await;
    if was_interrupted && !service.stopping.is_cancelled() {
        end_cancelled(service, claim, &run).await?;
    }
    Ok(())
}

async fn end_cancelled(service: &Service, claim: &Claim, run: &rows::Run) -> Result<()> {
    let mut sql = service.store.write().await?;
    if queue::renew(&mut sql, claim).await? {
        end::cut_off(&mut sql, &run.workspace, &run.id, false).await?;
        sql.finish_job(claim).await?;
    }
    sql.commit().await?;
    let _ = service.run_activity.send(run.id.clone());
    Ok(())
}

fn job_for(
    jobs: &Jobs<'_>,
    version: Option<&toolvouch_store::connectors::Version>,
    name: &str,
    filter: &Filter,
) -> Job {
    let Some(version) = version else {
        return jobs.failed_job(
            name,
            SetupError::new("The connector was deleted before its run began", "Save it again."),
        );
    };
    let mut job = jobs.job(version);
    // A green for what the file used to say would be no green for the file.
    if let Some(problem) = jobs.suite.problem.as_ref().filter(|_| queue::needs_suite(version)) {
        job.obstacle = Some(SetupError::new(
            format!("The suite file cannot be used. {problem}"),
            "Correct it. `toolvouch check` shows every error.",
        ));
    }
    filter.apply(&mut job.connector);
    job
}

fn describe(event: Event, names: &[String]) -> Item {
    let (name, position, mut data) = match event {
        Event::Step { position, step, .. } => ("step", position, json!({ "step": step })),
        Event::FixturesDone { position, done, total } => {
            ("progress", position, json!({ "done": done, "total": total }))
        }
        Event::TriesDone { position, done, total } => {
            ("progress", position, json!({ "done": done, "total": total, "of": "tries" }))
        }
        Event::Progress { position, text } => ("progress", position, json!({ "message": text })),
        Event::Cleanup { position, cleanup, .. } => (end::CLEANUP_EVENT, position, json!(cleanup)),
        Event::Finished { position, report, .. } => {
            // Events are stored too, and the run's report has the pictures.
            let mut report = report.into_inner();
            report.drop_screenshots();
            ("connector", position, json!({ "report": report }))
        }
    };
    data["connector"] = names[position].as_str().into();
    data["position"] = position.into();
    Item::Event(name, data)
}

/// Stores all pending events in one transaction, which also renews the lease. If that fails, or the
/// work ends with no report, the lease expires and the run is marked as interrupted.
async fn store_events(
    service: &Service,
    claim: &Claim,
    run: &rows::Run,
    mut receiver: mpsc::UnboundedReceiver<Item>,
    interrupt: &CancellationToken,
) {
    let mut batch = Vec::new();
    let mut last_written = Instant::now();
    while last_written.elapsed() < 5 * LEASE
        && !(receiver.is_closed() && receiver.is_empty() && batch.is_empty())
    {
        let mut deadline = tokio::time::Instant::now() + RENEWAL;
        while !matches!(batch.last(), Some(Item::Ended(_)))
            && let Ok(Some(item)) = tokio::time::timeout_at(deadline, receiver.recv()).await
        {
            deadline = deadline.min(tokio::time::Instant::now() + BATCH_WINDOW);
            batch.push(item);
        }
        let Ok(goes_on) = write(service, claim, run, &batch, interrupt).await else {
            tokio::time::sleep(Duration::from_secs(1)).await;
            continue;
        };
        let _ = service.run_activity.send(run.id.clone());
        if !goes_on {
            return;
        }
        batch.clear();
        last_written = Instant::now();
    }
}

async fn write(
    service: &Service,
    claim: &Claim,
    run: &rows::Run,
    batch: &[Item],
    interrupt: &CancellationToken,
) -> Result<bool> {
    let mut events = Vec::new();
    let mut entries = Vec::new();
    let mut ended = None;
    for item in batch {
        match item {
            Item::Event(name, data) => events.push(((*name).to_owned(), data.to_string())),
            Item::Report(entry) => entries.push(&**entry),
            Item::Ended(report) => ended = Some(report),
        }
    }
    let mut sql = service.store.write().await?;
    if !queue::renew(&mut sql, claim).await? {
        return Ok(false);
    }
    if ended.is_none()
        && let Some(stored) = sql.stored_run(&run.workspace, &run.id).await?
        && RunStatus::of(&stored) == Some(RunStatus::Cancelling)
    {
        interrupt.cancel();
    }
    store::store_all(&mut sql, entries).await?;
    sql.add_run_events(&run.id, events).await?;
    if let Some(report) = ended {
        end::end(&mut sql, run, report, None).await?;
        sql.finish_job(claim).await?;
    }
    sql.commit().await?;
    if let Some(report) = ended {
        tracing::info!(
            run = run.id,
            workspace = run.workspace,
            source = run.source,
            verdict = toolvouch_core::json::word_for(report.verdict()),
            "A run has ended"
        );
    }
    Ok(ended.is_none())
}
