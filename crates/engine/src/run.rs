//! A run: connectors side by side, each through its steps.

use std::sync::Arc;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use serde_json::Value;
use tokio::sync::Semaphore;
use toolvouch_core::model::pending_cleanup::PendingCleanup;
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::step::Step;
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::suite::{ConnectorConfig, Fixture};

use crate::context::Context;
use crate::javascript::JavaScript;
use crate::job::Job;
use crate::recorder::{Activity, OnActivity, Recorder};
use crate::session::Session;
use crate::session::setup::{self, Resolved};
use crate::tasks::Task;
use crate::{checks, clock, hosts};

/// Each may be a process that is starting, and too many at once make healthy ones miss their
/// deadlines.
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
    /// The tries of its asks.
    TriesDone {
        position: usize,
        done: usize,
        total: usize,
    },
    /// A progress notification for a running call.
    Progress {
        position: usize,
        text: Redacted<String>,
    },
    /// Sent before the first step that a cleanup is for, and whenever what it would call changes.
    Cleanup {
        position: usize,
        name: Redacted<String>,
        cleanup: Redacted<PendingCleanup>,
    },
    /// Sent in the order of the jobs, each with its transcript if one is kept.
    Finished {
        position: usize,
        report: Box<Redacted<ConnectorReport>>,
        transcript: Redacted<Vec<Value>>,
    },
}

pub struct Run {
    pub jobs: Vec<Job>,
    pub task: Box<dyn Task>,
    /// The summary to give if there are no jobs, such as that a filter matched nothing.
    pub empty_reason: Option<String>,
    /// It may know of secrets already.
    pub redactor: Arc<Redactor>,
    pub javascript: Arc<JavaScript>,
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

/// A job whose settings have been filled in.
struct Prepared {
    context: Context,
    resolved: Resolved,
    check_settings: checks::Settings,
    examples: Vec<Fixture>,
}

impl Run {
    pub fn new(
        jobs: Vec<Job>,
        task: impl Task + 'static,
        redactor: &Arc<Redactor>,
        javascript: &Arc<JavaScript>,
    ) -> Self {
        Self {
            jobs,
            task: Box::new(task),
            empty_reason: None,
            redactor: redactor.clone(),
            javascript: javascript.clone(),
            on_event: Arc::new(drop),
        }
    }

    /// Dropping the future ends every process that it started.
    pub async fn finish(mut self) -> Redacted<RunReport> {
        let started_at = clock::now();
        let started = Instant::now();
        // All are prepared before any runs, so that one connector's secrets are known when another
        // echoes them.
        let prepared: Vec<_> =
            std::mem::take(&mut self.jobs).into_iter().map(|job| self.prepare(job)).collect();
        let slots = Semaphore::new(CONNECTOR_CONCURRENCY);
        let mut running: FuturesOrdered<_> = prepared
            .into_iter()
            .enumerate()
            .map(|(position, job)| self.run_job(position, job, &slots))
            .collect();

        let mut connectors = Vec::new();
        while let Some((report, transcript)) = running.next().await {
            (self.on_event)(Event::Finished {
                position: connectors.len(),
                report: Box::new(self.redactor.redact(report.clone())),
                transcript: self.redactor.redact(transcript),
            });
            connectors.push(report);
        }
        let empty_reason = self.empty_reason.as_ref().filter(|_| connectors.is_empty());
        let mut report = RunReport::new(connectors, started_at, started.elapsed());
        if let Some(reason) = empty_reason {
            report.summary = format!("Nothing was checked: {reason}.");
        }
        self.redactor.redact(report)
    }

    fn prepare(&self, mut job: Job) -> Prepared {
        job.ends_leftovers = self.task.ends_leftovers();
        job.capabilities_used = capabilities_used(&job.connector);
        self.task.prepare(&mut job);
        if !self.task.checks_hosts() {
            job.connector.hosts.clear();
        }
        let mut examples = Vec::new();
        job.prepare();
        if self.task.repeats_fixtures() {
            job.connector.retries = 0;
            job.connector.fixtures.asks.clear();
            job.connector.further.clear();
        } else if !self.task.runs_checks() {
            let plan = std::mem::take(&mut job.connector.fixtures);
            examples.extend(
                job.environment.iter().flat_map(|environment| plan.examples(&environment.vars)),
            );
            job.connector.further.clear();
        }
        Prepared {
            resolved: setup::resolve(&job, &self.redactor),
            check_settings: checks::Settings::of(&job, &self.redactor),
            context: Context::new(job, &self.redactor, &self.javascript),
            examples,
        }
    }

    async fn run_job(
        &self,
        position: usize,
        job: Prepared,
        slots: &Semaphore,
    ) -> (ConnectorReport, Vec<Value>) {
        let _slot = slots.acquire().await;
        let name = job.context.job.connector.name.clone();
        let mut recorder = Recorder::new(job.context, self.forward_activity(position, &name));
        let interrupt = recorder.job.interrupt.clone();
        let session = interrupt
            .run_until_cancelled(Session::open(&mut recorder, job.resolved))
            .await
            .flatten();
        if !self.task.runs_checks() {
            recorder.set(StepReport::only_for_check(Step::SmokeCall));
            recorder.set(StepReport::only_for_check(Step::FixtureCall));
        }
        let server = session.as_ref().and_then(|session| hosts::observe(&mut recorder, session));
        match session {
            Some(session) => self.task.run(session, &mut recorder, &job.examples).await,
            None => self.task.run_unopened(&mut recorder).await,
        }
        interrupt.run_until_cancelled(checks::run_all(&mut recorder, &job.check_settings)).await;
        interrupt.run_until_cancelled(Box::pin(hosts::check(&mut recorder, server))).await;
        self.task.conclude(&mut recorder);
        recorder.environment.server.stop().await;
        let mut transcript = recorder.connection_log.take_transcript();
        transcript.iter_mut().for_each(|entry| entry["connector"] = name.as_str().into());
        let mut report = recorder.report();
        if self.task.ranks_findings() {
            report.rank_findings();
        }
        (report, transcript)
    }

    fn forward_activity(&self, position: usize, name: &str) -> OnActivity {
        let on_event = self.on_event.clone();
        let redactor = self.redactor.clone();
        let name = name.to_owned();
        Arc::new(move |activity| {
            on_event(match activity {
                Activity::Step(step) => {
                    Event::Step { position, name: redactor.redact(name.clone()), step }
                }
                Activity::FixturesDone { done, total } => {
                    Event::FixturesDone { position, done, total }
                }
                Activity::TriesDone { done, total } => Event::TriesDone { position, done, total },
                Activity::Cleanup(cleanup) => Event::Cleanup {
                    position,
                    name: redactor.redact(name.clone()),
                    cleanup: redactor.redact(cleanup),
                },
                Activity::Progress(text) => Event::Progress { position, text },
            })
        })
    }
}

fn capabilities_used(connector: &ConnectorConfig) -> Vec<&'static str> {
    let responds = connector.fixtures.active().any(|fixture| !fixture.request.respond.is_empty());
    let uses = [
        ("elicitation", responds),
        ("roots", connector.roots.is_some()),
        ("sampling", connector.offers_sampling),
    ];
    uses.into_iter().filter_map(|(name, is_used)| is_used.then_some(name)).collect()
}
