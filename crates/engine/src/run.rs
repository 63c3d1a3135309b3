//! A run: connectors side by side, each through its steps.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use serde_json::Value;
use tokio::sync::Semaphore;
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::step::Step;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_mcp::{ConnectionLog, Progress};

use crate::explore::{self, Exploring};
use crate::javascript::JavaScript;
use crate::opening::{self, Resolved};
use crate::record::Record;
use crate::{Job, calls, further, signing_in};

/// Each may be a process that is starting, and too many at once make healthy ones miss their deadlines.
const CONNECTOR_CONCURRENCY: usize = 16;

/// `position` is the connector's place among the jobs.
pub enum Event {
    Step {
        position: usize,
        name: Redacted<String>,
        step: Step,
    },
    FixturesDone {
        position: usize,
        done: usize,
        total: usize,
    },
    /// What a server says of a call under way.
    Progress {
        position: usize,
        text: Redacted<String>,
    },
    /// Sent in the order of the jobs, each with its transcript if one is kept.
    Finished {
        position: usize,
        report: Box<Redacted<ConnectorReport>>,
        transcript: Redacted<Vec<Value>>,
    },
}

/// What a run does with each connector once it is open.
#[derive(Clone)]
pub enum Task {
    Check {
        /// A percentage.
        min_coverage: Option<u8>,
    },
    Explore(Exploring),
}

impl Default for Task {
    fn default() -> Self {
        Self::Check { min_coverage: None }
    }
}

pub struct Run {
    pub jobs: Vec<Job>,
    pub task: Task,
    /// The summary to give if there are no jobs, such as that a filter matched nothing.
    pub empty_reason: Option<String>,
    pub keeps_transcript: bool,
    /// It may know of secrets already.
    pub redactor: Arc<Redactor>,
    pub javascript: Arc<JavaScript>,
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Run {
    /// Dropping the future ends every process that it started.
    pub async fn finish(&self) -> Redacted<RunReport> {
        let started_at = now();
        let started = Instant::now();
        let redactor = self.redactor.clone();
        let slots = Semaphore::new(CONNECTOR_CONCURRENCY);
        // All are resolved before any runs, so that one connector's secrets are known when another echoes them.
        let jobs: Cow<'_, [Job]> = match self.task {
            Task::Check { .. } => self.jobs.as_slice().into(),
            Task::Explore(_) => self.jobs.iter().map(Job::without_checks).collect(),
        };
        let resolved: Vec<_> = jobs
            .iter()
            .map(|job| (job, job.resolve(&redactor), further::Settings::of(job, &redactor)))
            .collect();
        let mut running: FuturesOrdered<_> = resolved
            .into_iter()
            .enumerate()
            .map(|(position, resolved)| self.check(position, resolved, &redactor, &slots))
            .collect();

        let mut connectors = Vec::new();
        while let Some((report, transcript)) = running.next().await {
            let position = connectors.len();
            let transcript = redactor.redact(transcript);
            (self.on_event)(Event::Finished {
                position,
                report: Box::new(redactor.redact(report.clone())),
                transcript,
            });
            connectors.push(report);
        }
        let mut report = RunReport::new(connectors, started_at, started.elapsed());
        if let Some(why) = self.empty_reason.as_ref().filter(|_| self.jobs.is_empty()) {
            report.summary = format!("Nothing was checked: {why}.");
        }
        redactor.redact(report)
    }

    async fn check(
        &self,
        position: usize,
        (job, resolved, further): (&Job, Resolved, further::Settings),
        redactor: &Arc<Redactor>,
        slots: &Semaphore,
    ) -> (ConnectorReport, Vec<Value>) {
        let _slot = slots.acquire().await;
        let connector = &job.connector;
        let begin = |step| {
            (self.on_event)(Event::Step {
                position,
                name: redactor.redact(connector.name.clone()),
                step,
            })
        };
        let on_progress = {
            let on_event = self.on_event.clone();
            let redactor = redactor.clone();
            move |progress: Progress<'_>| {
                on_event(Event::Progress { position, text: describe(&progress, &redactor) })
            }
        };
        let mut record =
            Record::new(job, redactor, ConnectionLog::new(self.keeps_transcript, on_progress));

        match (opening::open(&mut record, resolved, &self.javascript, begin).await, &self.task) {
            (Some(executor), Task::Check { min_coverage }) => {
                explore::hold_against_lock(&mut record, &executor.catalog);
                let total = connector.fixtures.len();
                begin(if total == 0 { Step::SmokeCall } else { Step::FixtureCall });
                calls::make(&mut record, &executor, |done| {
                    (self.on_event)(Event::FixturesDone { position, done, total })
                })
                .await;
                explore::measure_coverage(&mut record, &executor.catalog, *min_coverage);
                signing_in::conclude(&mut record);
                executor.close().await;
            }
            (Some(executor), Task::Explore(exploring)) => {
                let say = |text: String| {
                    (self.on_event)(Event::Progress { position, text: redactor.redact(text) })
                };
                let known = &self.jobs[position].connector.fixtures;
                Box::pin(exploring.perform(&mut record, executor, known, &say)).await;
            }
            (None, _) => {}
        }
        further::check_all(&mut record, &further, begin).await;
        let mut transcript = record.connection_log.take_transcript();
        transcript.iter_mut().for_each(|entry| entry["connector"] = connector.name.as_str().into());
        (record.report(), transcript)
    }
}

pub(crate) fn describe(progress: &Progress<'_>, redactor: &Redactor) -> Redacted<String> {
    let amount = match progress.total {
        Some(total) => format!("{} of {total}", progress.done),
        None => progress.done.to_string(),
    };
    redactor.redact(redactor.quoted(&amount, progress.message))
}

/// The time in RFC 3339, to the millisecond.
pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
