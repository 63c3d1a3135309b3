//! Carries a stored run out, and writes down what happens as it goes.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc;
use toolvouch_core::json;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::run::RunReport;
use toolvouch_engine::{Event, Job, Report, Run};
use toolvouch_store::runs as rows;

use super::{RunStatus, ending};
use crate::admission::Ticket;
use crate::executions::recording::{Entry, Origin, Source};
use crate::{Result, Service, Time, lock};

/// A run whose node has not renewed this is taken for abandoned.
pub const LEASE: Duration = Duration::from_secs(12);
const RENEWAL: Duration = Duration::from_secs(3);
const BETWEEN_PROGRESS_EVENTS: Duration = Duration::from_millis(200);

pub struct Performance {
    pub service: Arc<Service>,
    pub run: rows::Run,
    /// Each with whether it is a draft.
    pub jobs: Vec<(Job, bool)>,
    pub why_empty: Option<String>,
    pub redactor: Arc<Redactor>,
}

enum Item {
    Started,
    Event(&'static str, Value),
    Call(Box<Entry>),
    /// With no report if the server stopped first.
    Ended(Option<Box<Redacted<RunReport>>>),
}

impl Performance {
    pub async fn finish(self, ticket: Ticket) {
        let Self { service, run, jobs, why_empty, redactor } = self;
        let (sender, receiver) = mpsc::unbounded_channel();
        let names: Vec<_> = jobs.iter().map(|(job, _)| redactor.text(&job.connector.name)).collect();
        let jobs = jobs.into_iter().map(|(job, is_draft)| {
            let origin = Origin {
                run_id: Some(run.id.clone()),
                ..Origin::of(&run.workspace, &job, is_draft, Source::Run)
            };
            let sender = sender.clone();
            Job {
                sink: Some(Arc::new(move |Report::Call(log, _)| {
                    drop(sender.send(Item::Call(Box::new(origin.entry(*log)))))
                })),
                ..job
            }
        });
        let (events, last_progress) = (sender.clone(), Mutex::new(None::<Instant>));
        let on_event = move |event: Event| {
            if matches!(event, Event::FixturesDone { .. } | Event::Progress { .. }) {
                let mut last = lock(&last_progress);
                if last.is_some_and(|last| last.elapsed() < BETWEEN_PROGRESS_EVENTS) {
                    return;
                }
                *last = Some(Instant::now());
            }
            drop(events.send(describe(event, &names)));
        };
        let engine = Run {
            jobs: jobs.collect(),
            why_empty,
            keeps_transcript: false,
            redactor,
            javascript: service.javascript.clone(),
            on_event: Arc::new(on_event),
        };
        let work = async {
            let performed = async {
                let _slot = ticket.turn().await;
                drop(sender.send(Item::Started));
                Box::new(engine.finish().await)
            };
            drop(sender.send(Item::Ended(service.stopping.run_until_cancelled(performed).await)));
            std::future::pending().await
        };
        // If the record cannot be kept, the work is dropped, and the run ends as abandoned.
        tokio::select! {
            () = work => {}
            () = keep_record(&service, &run, receiver) => {}
        }
    }
}

fn describe(event: Event, names: &[String]) -> Item {
    let (name, position, mut data) = match event {
        Event::Step { position, step, .. } => ("step", position, json!({ "step": step })),
        Event::FixturesDone { position, done, total } => {
            ("progress", position, json!({ "done": done, "total": total }))
        }
        Event::Progress { position, text } => ("progress", position, json!({ "message": text })),
        Event::Finished { position, report, .. } => {
            // Events are stored too, and the run's report has the pictures.
            let mut report = report.into_inner();
            report.drop_screenshots();
            ("connector", position, json!({ "report": report }))
        }
    };
    (data["connector"], data["position"]) = (names[position].as_str().into(), position.into());
    Item::Event(name, data)
}

/// Whatever has gathered goes into one transaction, which also renews the lease.
async fn keep_record(service: &Service, run: &rows::Run, mut receiver: mpsc::UnboundedReceiver<Item>) {
    let (mut batch, mut status, mut last_written) = (Vec::new(), RunStatus::Queued, Instant::now());
    while last_written.elapsed() < 5 * LEASE {
        let _ = tokio::time::timeout(RENEWAL, receiver.recv_many(&mut batch, 256)).await;
        if batch.iter().any(|item| matches!(item, Item::Started)) {
            status = RunStatus::Running;
        }
        let Ok(goes_on) = write(service, run, status, &batch).await else { continue };
        let _ = service.run_activity.send(run.id.clone());
        if !goes_on {
            return;
        }
        batch.clear();
        last_written = Instant::now();
    }
}

async fn write(service: &Service, run: &rows::Run, status: RunStatus, batch: &[Item]) -> Result<bool> {
    let (mut events, mut calls, mut ended) = (Vec::new(), Vec::new(), None);
    for item in batch {
        match item {
            Item::Started => events.push(("started".to_owned(), json!({ "id": run.id }).to_string())),
            Item::Event(name, data) => events.push(((*name).to_owned(), data.to_string())),
            Item::Call(entry) => calls.push(entry.row.clone()),
            Item::Ended(report) => ended = Some(report),
        }
    }
    let mut sql = service.store.write().await?;
    let is_ours = sql.renew_run(&run.id, &json::word_for(status), Time::now().plus(LEASE).0).await?;
    sql.add_executions(calls).await?;
    if is_ours {
        sql.add_run_events(&run.id, events).await?;
        match ended {
            Some(Some(report)) => ending::end(&mut sql, run, report).await?,
            Some(None) => ending::end_cut_off(&mut sql, run).await?,
            None => {}
        }
    }
    sql.commit().await?;
    Ok(is_ours && ended.is_none())
}
