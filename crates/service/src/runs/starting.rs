//! Starts a run, and waits for it.

use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::run::ConnectorReport;
use toolvouch_core::verdict::{Step, Verdict};
use toolvouch_core::{json, suite};
use toolvouch_engine::Lack;
use toolvouch_store::connectors::{Current, Version};
use toolvouch_store::runs as rows;

use super::performing::{LEASE, Performance};
use super::{Run, RunStatus, events};
use crate::access::{Edit, Surface};
use crate::connectors::placing::Origin;
use crate::jobs::Jobs;
use crate::stamps::new_id;
use crate::{Access, Caller, Error, Notice, Result, Time};

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunSource {
    Api,
    Console,
    Mcp,
    Activation,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartRun {
    /// Default: every active connector.
    pub connectors: Option<Vec<String>>,
    /// Answer once the run has ended.
    #[serde(default)]
    pub wait: bool,
    /// Run each connector's draft, where it has one.
    #[serde(default)]
    pub draft: bool,
    /// Only the fixtures whose label or target holds this text.
    pub filter: Option<String>,
}

pub async fn start(
    access: Access<Edit>,
    StartRun { connectors, wait, draft, filter }: StartRun,
) -> Result<Run> {
    let id = begin_named(&access, connectors, draft, filter).await?;
    if wait {
        wait_for(&access, &id).await?;
    }
    super::show(&access, &id).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    /// The names of the connectors to check. Default: every active one.
    pub connectors: Option<Vec<String>>,
    /// Check each connector's draft, where it has one.
    #[serde(default)]
    pub draft: bool,
}

/// What a run came to, in few words. The step, the message and the fix are those of its worst connector.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub run_id: String,
    pub verdict: Verdict,
    pub summary: String,
    pub first_failed_step: Option<Step>,
    pub message: Option<String>,
    pub fix: Option<String>,
    pub connectors: Vec<ConnectorDiagnosis>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorDiagnosis {
    pub name: String,
    pub version: Option<u32>,
    pub verdict: Verdict,
    pub first_failed_step: Option<Step>,
    pub message: Option<String>,
    pub fix: Option<String>,
}

impl From<&ConnectorReport> for ConnectorDiagnosis {
    fn from(report: &ConnectorReport) -> Self {
        let problem = report.first_problem();
        Self {
            name: report.name.clone(),
            version: report.version,
            verdict: report.verdict(),
            first_failed_step: problem.map(|step| step.step),
            message: problem.map(|step| step.message.clone()),
            fix: problem.and_then(|step| step.fix.clone()),
        }
    }
}

pub async fn verify(access: Access<Edit>, Verify { connectors, draft }: Verify) -> Result<Diagnosis> {
    // An assistant that fills in an empty list has named none, and means all.
    let id = begin_named(&access, connectors.filter(|names| !names.is_empty()), draft, None).await?;
    diagnose(&access, &id).await
}

pub(crate) async fn diagnose(caller: &Caller, id: &str) -> Result<Diagnosis> {
    wait_for(caller, id).await?;
    let report =
        super::find(caller, id).await?.1.ok_or_else(|| Error::internal("A run that ended has no report"))?;
    let connectors: Vec<ConnectorDiagnosis> = report.connectors().iter().map(Into::into).collect();
    let worst = connectors.iter().find(|connector| connector.verdict == report.verdict()).cloned();
    let (first_failed_step, message, fix) =
        worst.map(|worst| (worst.first_failed_step, worst.message, worst.fix)).unwrap_or_default();
    Ok(Diagnosis {
        run_id: id.to_owned(),
        verdict: report.verdict(),
        summary: report.summary,
        first_failed_step,
        message,
        fix,
        connectors,
    })
}

async fn wait_for(caller: &Caller, id: &str) -> Result<()> {
    let mut events = events::follow(caller, id, 0);
    while let Some(event) = events.next().await {
        event?.in_words().into_iter().for_each(|words| caller.tell(Notice::Progress(words)));
    }
    Ok(())
}

async fn begin_named(
    caller: &Caller,
    names: Option<Vec<String>>,
    draft: bool,
    filter: Option<String>,
) -> Result<String> {
    let jobs = Jobs::of(caller).await?;
    let mut versions: Vec<(Version, bool)> = Vec::new();
    match names {
        Some(names) => {
            let mut seen = std::collections::HashSet::new();
            for name in names.iter().filter(|name| seen.insert(*name)) {
                versions.push(jobs.version(name, draft).await?);
            }
        }
        None => {
            let mut sql = caller.read().await?;
            for version in sql
                .current_versions(
                    &caller.workspace,
                    if draft { Current::DraftOrActive } else { Current::Active },
                )
                .await?
            {
                let row =
                    if draft { sql.connector(&caller.workspace, &version.connector).await? } else { None };
                let is_draft = row.is_some_and(|row| row.draft_version == Some(version.version));
                versions.push((version, is_draft));
            }
        }
    }
    let source = match caller.surface {
        Surface::Api => RunSource::Api,
        Surface::Console => RunSource::Console,
        Surface::Mcp => RunSource::Mcp,
    };
    begin(caller, &jobs, versions, filter, source).await
}

/// Each version comes with whether it is a draft. Returns the run's id once the run is stored.
pub(crate) async fn begin(
    caller: &Caller,
    jobs: &Jobs<'_>,
    versions: Vec<(Version, bool)>,
    filter: Option<String>,
    source: RunSource,
) -> Result<String> {
    let ticket = caller.service.admission.join(&caller.workspace)?;
    let planned = versions.iter().filter_map(|(version, is_draft)| {
        let mut job = jobs.job(version);
        // A green for what the file used to say would be no green for the file.
        if let Some(problem) = jobs.suite.problem.as_ref().filter(|_| version.origin == Origin::Suite.name())
        {
            job.obstacle = Some(Lack::new(
                format!("The suite file cannot be used. {problem}"),
                "Correct it. `toolvouch check` shows every error.",
            ));
        }
        if let Some(text) = filter.as_ref().filter(|_| job.obstacle.is_none()) {
            suite::keep_matching(&mut job.connector, text);
            job.connector.has_checks().then_some(())?;
        }
        Some((job, *is_draft))
    });
    let planned: Vec<_> = planned.collect();
    let run = rows::Run {
        id: new_id(),
        workspace: caller.workspace.clone(),
        source: json::word_for(source),
        status: json::word_for(RunStatus::Queued),
        created_at: Time::now().0,
        lease_until: Some(Time::now().plus(LEASE).0),
        verdict: None,
        summary: None,
        duration_ms: None,
    };
    let connectors = planned.iter().zip(0..).map(|((job, _), place)| rows::RunConnector {
        run_id: run.id.clone(),
        place,
        workspace: caller.workspace.clone(),
        connector: job.connector.name.clone(),
        version: job.version.unwrap_or_default().into(),
        verdict: None,
        first_failed_step: None,
    });
    let mut sql = caller.service.store.write().await?;
    sql.add_run(run.clone(), connectors.collect()).await?;
    sql.commit().await?;
    let id = run.id.clone();
    let why_empty = filter.map(|text| format!("no fixture's label or target holds \"{text}\""));
    let performance = Performance {
        service: caller.service.clone(),
        run,
        jobs: planned,
        why_empty,
        redactor: jobs.new_redactor(),
    };
    caller.service.tasks.spawn(performance.finish(ticket));
    Ok(id)
}
