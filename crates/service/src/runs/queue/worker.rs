//! What each node does in the background: it queues what is due, and claims as many jobs as it has
//! room for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use toolvouch_engine::tasks::health::Health;
use toolvouch_store::Sql;
use toolvouch_store::jobs::Job;

use super::{CLEANUP_GRACE, LEASE, RENEWAL, Task, renew};
use crate::admin::retention;
use crate::health::rechecks;
use crate::monitoring::alerts::{delivery, unmute};
use crate::monitoring::scheduler;
use crate::runs::{end, runner};
use crate::{Result, Service, Time, lock};

/// How soon work from another node is seen. Asking needs no connection of its own, and survives the
/// database's restart.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const ERROR_BACKOFF: Duration = Duration::from_secs(2);
const RETENTION_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// How many of this node's jobs each lane has.
type Running = Arc<Mutex<HashMap<String, usize>>>;

/// An error has been logged when it was made, and the next round tries again.
pub async fn run(service: Arc<Service>) {
    let scheduling = async {
        loop {
            match schedule(&service).await {
                Ok(true) => service.work_waits.notify_one(),
                Ok(false) => tokio::time::sleep(POLL_INTERVAL).await,
                Err(_) => tokio::time::sleep(ERROR_BACKOFF).await,
            }
        }
    };
    let claiming = async {
        let running = Running::default();
        let mut last_lane = String::new();
        loop {
            match claim(&service, &running, &mut last_lane).await {
                Ok(()) => {
                    drop(tokio::time::timeout(POLL_INTERVAL, service.work_waits.notified()).await)
                }
                Err(_) => tokio::time::sleep(ERROR_BACKOFF).await,
            }
        }
    };
    service.shutting_down.run_until_cancelled(async { tokio::join!(scheduling, claiming) }).await;
}

/// Returns whether it found anything, in which case there may be more.
async fn schedule(service: &Arc<Service>) -> Result<bool> {
    if !service.has_timers {
        return Ok(false);
    }
    service.current_suite().await?;
    service.rates.forget_quiet_callers();
    Ok(take_over_lapsed(service).await?
        | scheduler::start_those_due(service).await?
        | rechecks::queue_those_due(service).await?)
}

async fn take_over_lapsed(service: &Service) -> Result<bool> {
    let now = Time::now();
    if !service.store.read().await?.has_lapsed_jobs(now.0).await? {
        return Ok(false);
    }
    let mut sql = service.store.write().await?;
    let lapsed = sql.claim_lapsed_jobs(now.0, now.plus(LEASE).0).await?;
    for job in &lapsed {
        tracing::warn!(job = job.id, lane = job.lane, "A node stopped renewing the lease of a job");
        release_jobs(&mut sql, job).await?;
    }
    sql.commit().await?;
    Ok(!lapsed.is_empty())
}

/// For a job that was cut off. A run that had begun is ended; anything else is simply done again.
async fn release_jobs(sql: &mut Sql, job: &Job) -> Result<()> {
    if let Ok(Task::Run { workspace, id, .. }) = serde_json::from_str(&job.task)
        && end::cut_off(sql, &workspace, &id, job.needs_suite == 1).await?
    {
        return Ok(sql.finish_job(job).await?);
    }
    Ok(sql.release_job(job, job.due_at).await?)
}

/// Lanes take turns. One that has nothing running here may go past the limit, so that slow jobs in
/// another cannot keep it waiting.
async fn claim(service: &Arc<Service>, running: &Running, last_lane: &mut String) -> Result<()> {
    let mut counts = lock(running).clone();
    let has_room = |counts: &HashMap<String, usize>, lane: &str| {
        let limit = if counts.contains_key(lane) {
            service.concurrency
        } else {
            2 * service.concurrency + 2
        };
        counts.values().sum::<usize>() < limit
    };
    let now = Time::now();
    let mut lanes = service.store.read().await?.lanes_with_work(now.0).await?;
    lanes.retain(|lane| has_room(&counts, lane));
    if lanes.is_empty() {
        return Ok(());
    }
    lanes.sort_by_key(|lane| (*lane <= *last_lane, lane.clone()));
    let mut lanes = std::collections::VecDeque::from(lanes);
    let mut claimed = Vec::new();
    let mut sql = service.store.write().await?;
    while let Some(lane) = lanes.pop_front() {
        if has_room(&counts, &lane)
            && let Some(job) =
                sql.claim_job(&lane, service.suite.is_some(), now.0, now.plus(LEASE).0).await?
        {
            *counts.entry(lane.clone()).or_default() += 1;
            lane.clone_into(last_lane);
            claimed.push(job);
            lanes.push_back(lane);
        }
    }
    sql.commit().await?;
    for job in claimed {
        *lock(running).entry(job.lane.clone()).or_default() += 1;
        service.tasks.spawn(work(Place {
            service: service.clone(),
            running: running.clone(),
            job,
        }));
    }
    Ok(())
}

/// A job's place among this node's, which is given back however the job ends.
struct Place {
    service: Arc<Service>,
    running: Running,
    job: Job,
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut running = lock(&self.running);
        running.entry(self.job.lane.clone()).and_modify(|count| *count -= 1);
        running.retain(|_, count| *count > 0);
        self.service.work_waits.notify_one();
    }
}

/// After an error the lease lapses, and some node takes the job over.
async fn work(place: Place) -> Result<()> {
    let Place { service, job, .. } = &place;
    let stopping = &service.stopping;
    match serde_json::from_str(&job.task)? {
        Task::Run { .. } if stopping.is_cancelled() => {}
        Task::Run { workspace, id, is_monitored } => {
            let caller = service.itself(&workspace);
            let given_up = async {
                stopping.cancelled().await;
                tokio::time::sleep(CLEANUP_GRACE).await;
            };
            tokio::select! {
                done = runner::perform(&caller, job, &id, is_monitored) => done?,
                () = given_up => {}
            }
            if !stopping.is_cancelled() {
                return Ok(());
            }
        }
        task => tokio::select! {
            done = perform(service, job, task) => return done,
            () = keep_lease(service, job) => return Ok(()),
            () = stopping.cancelled() => {}
        },
    }
    let mut sql = service.store.write().await?;
    if renew(&mut sql, job).await? {
        release_jobs(&mut sql, job).await?;
    }
    Ok(sql.commit().await?)
}

/// Returns when the job has gone to another node.
async fn keep_lease(service: &Service, job: &Job) {
    let attempt = async || -> Result<bool> {
        let mut sql = service.store.write().await?;
        let is_ours = renew(&mut sql, job).await?;
        sql.commit().await?;
        Ok(is_ours)
    };
    loop {
        tokio::time::sleep(RENEWAL).await;
        if attempt().await.is_ok_and(|is_ours| !is_ours) {
            return;
        }
    }
}

async fn perform(service: &Arc<Service>, job: &Job, task: Task) -> Result<()> {
    let again_in = match task {
        Task::Alert { workspace, incident_id, id } => {
            delivery::attempt(&service.itself(&workspace), &incident_id, &id).await?
        }
        Task::Recheck { workspace, connector, tools, known_good_only } => {
            // A connector that was deleted, or is missing a secret, cannot be rechecked now.
            let _ = rechecks::perform(
                &service.itself(&workspace),
                &connector,
                Health { only: Some(tools), known_good_only, ..Health::default() },
            )
            .await;
            None
        }
        Task::Unmute { workspace } => {
            unmute::release_alerts(&service.itself(&workspace)).await.map(|()| None)?
        }
        Task::Retention => {
            retention::apply_everywhere(service).await.map(|()| Some(RETENTION_INTERVAL))?
        }
        Task::Run { .. } => None,
    };
    let mut sql = service.store.write().await?;
    match again_in {
        Some(pause) => sql.release_job(job, Time::now().plus(pause).0).await?,
        None => sql.finish_job(job).await?,
    }
    Ok(sql.commit().await?)
}
