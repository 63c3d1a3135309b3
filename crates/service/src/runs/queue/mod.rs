//! The durable job queue. Every run and all automatic work is a row that any node may claim.

pub mod worker;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::Sql;
use toolvouch_store::connectors::Version;
use toolvouch_store::jobs::Job;

use crate::connectors::origin::Origin;
use crate::ids::new_id;
use crate::{Result, Time};

/// A job whose node has not renewed this is taken over.
pub const LEASE: Duration = Duration::from_secs(12);
pub const RENEWAL: Duration = Duration::from_secs(3);
/// How long a run that is stopped gets for its cleanup.
pub const CLEANUP_GRACE: Duration = Duration::from_secs(15);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Run {
        workspace: String,
        id: String,
        is_monitored: bool,
    },
    /// With no tools, it only lists them.
    Recheck {
        workspace: String,
        connector: String,
        tools: Vec<String>,
        #[serde(default)]
        known_good_only: bool,
    },
    Alert {
        workspace: String,
        incident_id: String,
        id: String,
    },
    /// A mute has ended.
    Unmute {
        workspace: String,
    },
    Retention,
}

impl Task {
    pub fn lane(&self) -> String {
        match self {
            Self::Run { workspace, is_monitored: false, .. } => format!("asked/{workspace}"),
            Self::Run { workspace, .. } => format!("monitored/{workspace}"),
            Self::Recheck { workspace, .. } => format!("rechecks/{workspace}"),
            Self::Alert { workspace, .. } | Self::Unmute { workspace } => {
                format!("alerts/{workspace}")
            }
            Self::Retention => "retention".to_owned(),
        }
    }
}

pub fn needs_suite(version: &Version) -> bool {
    version.origin == Origin::Suite.name()
}

pub async fn add(sql: &mut Sql, task: &Task, needs_suite: bool) -> Result<()> {
    add_at(sql, task, needs_suite, Time::now()).await
}

pub async fn add_at(sql: &mut Sql, task: &Task, needs_suite: bool, due_at: Time) -> Result<()> {
    // There is one retention job, which puts itself back.
    let id = if matches!(task, Task::Retention) { task.lane() } else { new_id() };
    let job = Job {
        id,
        lane: task.lane(),
        task: json!(task).to_string(),
        needs_suite: needs_suite.into(),
        due_at: due_at.0,
        lease_until: None,
        fence: 0,
    };
    Ok(sql.add_job(job).await?)
}

/// Whether the job is still this node's. If so, it stays so until the transaction ends.
pub async fn renew(sql: &mut Sql, job: &Job) -> Result<bool> {
    Ok(sql.renew_job(job, Time::now().plus(LEASE).0).await?)
}
