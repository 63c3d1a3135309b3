//! Stored runs: their history and their reports.

pub mod cancel;
pub mod changes;
mod end;
pub(crate) mod enqueue;
pub mod events;
pub(crate) mod queue;
mod runner;
pub mod sharing;
pub(crate) mod source;
pub mod start;
mod summary;
pub(crate) mod task;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::json;
use toolvouch_core::model::report::{ConnectorReport, FORMAT_VERSION, RunReport};
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redactor;
use toolvouch_report::{html, junit, markdown};
use toolvouch_store::runs as rows;

use crate::auth::access::Read;
use crate::{Access, Caller, Code, Error, Page, Paging, Result};
use summary::{RunHead, RunSummary};
use task::RunTask;

/// After the run finishes, everything that `toolvouch check --json` prints.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(flatten)]
    pub head: RunHead,
    pub format_version: u32,
    pub started_at: Option<String>,
    pub connectors: Vec<ConnectorReport>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRuns {
    /// Only the runs that included this connector.
    pub connector: Option<String>,
    /// Only runs with this verdict. With `connector`, the verdict of that connector.
    pub verdict: Option<Verdict>,
    pub task: Option<RunTask>,
    pub cursor: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

pub async fn list(
    access: Access<Read>,
    ListRuns { connector, verdict, task, cursor, limit }: ListRuns,
) -> Result<Page<RunSummary>> {
    let (before_id, size) = Paging { cursor, limit }.read()?;
    let mut sql = access.read().await?;
    let runs = sql
        .runs(
            &access.workspace,
            rows::RunFilter {
                connector,
                verdict: verdict.map(json::word_for),
                task: task.map(json::word_for),
                before_id,
            },
            size + 1,
        )
        .await?;
    let mut page = Page::of(
        runs,
        size,
        |run| run.id.clone(),
        |run| RunSummary { head: run.into(), connectors: Vec::new() },
    );
    for run in &mut page.data {
        run.connectors =
            sql.run_connectors(&run.head.id).await?.into_iter().map(Into::into).collect();
    }
    Ok(page)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunId {
    /// The run's id.
    pub id: String,
}

async fn find(caller: &Caller, id: &str) -> Result<(rows::Run, Option<RunReport>)> {
    let mut sql = caller.read().await?;
    let run =
        sql.stored_run(&caller.workspace, id).await?.ok_or_else(|| Error::not_found("run", id))?;
    let report = if run.verdict.is_some() { sql.run_report(id).await? } else { None };
    Ok((run, report.as_deref().map(json::read_own).transpose()?))
}

pub(crate) async fn show(caller: &Caller, id: &str) -> Result<Run> {
    let (run, report) = find(caller, id).await?;
    let (started_at, connectors) = report
        .map(|report| (Some(report.started_at.clone()), report.connectors().to_vec()))
        .unwrap_or_default();
    Ok(Run { head: run.into(), format_version: FORMAT_VERSION, started_at, connectors })
}

pub async fn get(access: Access<Read>, RunId { id }: RunId) -> Result<Run> {
    let mut run = show(&access, &id).await?;
    // As text, a picture would fill an assistant's context and tell it nothing.
    if access.surface == crate::auth::access::Surface::Mcp {
        run.connectors.iter_mut().for_each(ConnectorReport::drop_screenshots);
    }
    Ok(run)
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReportFormat {
    Html,
    Markdown,
    Junit,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichReport {
    /// The run's id.
    pub id: String,
    /// Default: `html` over HTTP, and `markdown` for an assistant.
    pub format: Option<ReportFormat>,
}

pub struct Report {
    pub format: ReportFormat,
    pub text: String,
}

pub async fn report(
    access: Access<Read>,
    WhichReport { id, format }: WhichReport,
) -> Result<Report> {
    render(&access, &id, format).await
}

pub(crate) async fn ended(caller: &Caller, id: &str) -> Result<RunReport> {
    find(caller, id).await?.1.ok_or_else(|| {
        Error::new(Code::Conflict, "The run has not finished")
            .fix("Follow its events, or ask again later.")
    })
}

pub(crate) async fn render(
    caller: &Caller,
    id: &str,
    format: Option<ReportFormat>,
) -> Result<Report> {
    let run = Redactor::default().redact(ended(caller, id).await?);
    let format = format.unwrap_or(if caller.surface == crate::auth::access::Surface::Mcp {
        ReportFormat::Markdown
    } else {
        ReportFormat::Html
    });
    let text = match format {
        ReportFormat::Html => html::render(&run).map_err(Error::internal)?,
        ReportFormat::Markdown => markdown::render(&run),
        ReportFormat::Junit => junit::render(&run).map_err(Error::internal)?,
    };
    Ok(Report { format, text })
}
