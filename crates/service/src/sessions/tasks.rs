//! `init`, `lint` and `probe` for a stored connector. Each answers with a run's report, which is not stored.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use toolvouch_core::model::report::RunReport;
use toolvouch_engine::explore::{Exploring, Permission};
use toolvouch_engine::{Event, Job, Run, Task};

use crate::auth::access::Edit;
use crate::connectors::WhichVersion;
use crate::connectors::jobs::Jobs;
use crate::executions::collector::Collector;
use crate::executions::origin::{Origin, Source};
use crate::{Access, Caller, Notice, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Init {
    pub name: String,
    /// Use the draft, if there is one, instead of the active version.
    #[serde(default)]
    pub draft: bool,
    /// Also call these tools, for real, even if they are not known to be safe.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Call every tool, for real, even those that may change something.
    #[serde(default)]
    pub allow_writes: bool,
}

/// The report's `fixtures` are proposals. Nothing is saved.
pub async fn init(
    access: Access<Edit>,
    Init { name, draft, tools, allow_writes }: Init,
) -> Result<RunReport> {
    let permission = Permission { tools, allows_writes: allow_writes };
    explore(&access, WhichVersion { name, draft }, Exploring::Init(permission)).await
}

pub async fn lint(access: Access<Edit>, which: WhichVersion) -> Result<RunReport> {
    explore(&access, which, Exploring::Lint).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    pub name: String,
    /// Use the draft, if there is one, instead of the active version.
    #[serde(default)]
    pub draft: bool,
    /// Probe only these tools, for real, even if they are not known to be safe.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Call every tool, for real, even those that may change something.
    #[serde(default)]
    pub allow_writes: bool,
    /// The same seed gives the same cases.
    #[serde(default)]
    pub seed: u32,
}

pub async fn probe(
    access: Access<Edit>,
    Probe { name, draft, tools, allow_writes, seed }: Probe,
) -> Result<RunReport> {
    let permission = Permission { tools, allows_writes: allow_writes };
    explore(
        &access,
        WhichVersion { name, draft },
        Exploring::Probe { permission, seed: seed.into() },
    )
    .await
}

async fn explore(
    caller: &Caller,
    WhichVersion { name, draft }: WhichVersion,
    exploring: Exploring,
) -> Result<RunReport> {
    let service = &caller.service;
    let jobs = Jobs::of(caller).await?;
    let (version, is_draft) = jobs.version(&name, draft).await?;
    let job = jobs.job(&version);
    let asker = caller.clone();
    let _slot = service.admission.enter(&caller.workspace).await?;
    // Its calls are logged, but made-up arguments say nothing about health.
    let listener = Collector::new(
        service,
        Origin { owner: None, ..Origin::of(&caller.workspace, &job, is_draft, Source::Explore) },
    );
    let run = Run {
        jobs: vec![Job { sink: listener.sink(), ..job }],
        task: Task::Explore(exploring),
        empty_reason: None,
        keeps_transcript: false,
        redactor: jobs.new_redactor(),
        javascript: service.javascript.clone(),
        on_event: Arc::new(move |event| {
            if let Event::Progress { text, .. } = event {
                asker.tell(Notice::Progress(text.into_inner()));
            }
        }),
    };
    let mut report = run.finish().await.into_inner();
    if let Some(warning) = listener.finish().await.warning {
        report.summary = format!("{} {warning}", report.summary);
    }
    Ok(report)
}
