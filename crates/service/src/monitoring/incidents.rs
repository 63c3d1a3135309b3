//! Incidents. Each has one alert when it opens and one when it ends, recorded in the same transaction.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_core::drift::{self, Difference};
use toolvouch_core::health::Health;
use toolvouch_core::incident::Watch;
use toolvouch_core::run::ConnectorReport;
use toolvouch_core::verdict::{Step, Verdict};
use toolvouch_core::words;
use toolvouch_store::Sql;
use toolvouch_store::monitoring as rows;
use toolvouch_store::runs::RunConnector;

use crate::access::Read;
use crate::health::recording::Tool;
use crate::service::link;
use crate::stamps::new_id;
use crate::{Access, Page, Paging, Result, Time, alerts};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "IncidentKind")]
pub enum Kind {
    Failed,
    CouldNotRun,
    NothingChecked,
    Alternating,
    ToolBroken,
    /// What the connector offers differs from its accepted snapshot.
    Drift,
}

/// What was wrong when an incident opened. It holds only redacted text.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trouble {
    pub kind: Kind,
    /// The connector, or the tool and its package.
    pub subject: String,
    pub tool_id: Option<String>,
    pub run_id: Option<String>,
    pub step: Option<Step>,
    pub message: String,
    pub fix: String,
    pub link: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Incident {
    pub id: String,
    pub workspace: String,
    pub connector: Option<String>,
    pub opened_at: Time,
    /// Null while it is open.
    pub ended_at: Option<Time>,
    #[serde(flatten)]
    pub trouble: Trouble,
}

impl Incident {
    fn read(
        rows::Incident { id, workspace, connector, opened_at, ended_at, trouble, .. }: rows::Incident,
    ) -> Result<Self> {
        Ok(Self {
            id,
            workspace,
            connector,
            opened_at: Time(opened_at),
            ended_at: ended_at.map(Time),
            trouble: serde_json::from_str(&trouble)?,
        })
    }
}

pub(crate) fn subject_of(connector: &str) -> String {
    format!("connector/{connector}")
}

pub(crate) fn drift_of(connector: &str) -> String {
    format!("drift/{connector}")
}

/// The changes are redacted, and the worst comes first.
pub(crate) async fn drifted(
    sql: &mut Sql,
    workspace: &str,
    connector: &str,
    changes: &[Difference],
) -> Result<()> {
    const NAMED: usize = 3;
    let named: Vec<_> = changes.iter().take(NAMED).map(|change| change.message.as_str()).collect();
    let trouble = Trouble {
        kind: Kind::Drift,
        subject: connector.to_owned(),
        tool_id: None,
        run_id: None,
        step: Some(Step::ToolsList),
        message: format!("{}. {}", drift::tally(changes.iter()), named.join(". ")),
        fix: "Read the difference. If it is meant, accept it.".to_owned(),
        link: link(
            sql,
            &format!("/connections/{}/drift?workspace={workspace}", words::percent_encode(connector)),
        )
        .await?,
    };
    open(sql, workspace, drift_of(connector), Some(connector.to_owned()), trouble, &[]).await
}

pub(crate) async fn run_failed(
    sql: &mut Sql,
    run: &RunConnector,
    report: &ConnectorReport,
    alternates: bool,
) -> Result<()> {
    let problem = report.first_problem();
    let trouble = Trouble {
        kind: match report.verdict() {
            _ if alternates => Kind::Alternating,
            Verdict::CouldNotRun => Kind::CouldNotRun,
            Verdict::NothingChecked => Kind::NothingChecked,
            _ => Kind::Failed,
        },
        subject: report.name.clone(),
        tool_id: None,
        run_id: Some(run.run_id.clone()),
        step: problem.map(|step| step.step),
        message: problem
            .map_or("It has no tools, prompts or resources, and no fixtures", |step| &step.message)
            .to_owned(),
        fix: problem
            .and_then(|step| step.fix.as_deref())
            .unwrap_or("Find out where its tools have gone.")
            .to_owned(),
        link: link(sql, &format!("/runs/{}?workspace={}", run.run_id, run.workspace)).await?,
    };
    open(sql, &run.workspace, subject_of(&run.connector), Some(run.connector.clone()), trouble, &[]).await
}

pub(crate) async fn tool_broke(sql: &mut Sql, tool: &Tool, execution_id: Option<&str>) -> Result<()> {
    let (row, record) = (&tool.row, &tool.record);
    // Its connector's runs have found trouble already, and will say so.
    if let Some(connector) = &row.connector
        && let Some(monitor) = sql.monitor(&row.workspace, connector).await?
        && serde_json::from_str::<Watch>(&monitor.watch)?.is_troubled()
    {
        return Ok(());
    }
    let is_unloadable = record.import_health == Health::Broken;
    let path = execution_id.map_or(format!("/tool-health/{}", row.id), |id| format!("/logs/{id}"));
    let trouble = Trouble {
        kind: Kind::ToolBroken,
        subject: if row.name == row.package { row.name.clone() } else { format!("{} of {}", row.name, row.package) },
        tool_id: Some(row.id.clone()),
        run_id: None,
        step: Some(if is_unloadable { Step::Reachable } else { Step::SmokeCall }),
        message: record.health_check_error.clone().unwrap_or_default(),
        fix: match is_unloadable {
            true => "It cannot be loaded, and nor can the tools beside it. That is for its author, or whoever runs it, to fix.",
            false => "This is for the tool's author to fix. If the error is a fair refusal, add a rule that says so.",
        }
        .to_owned(),
        link: link(sql, &format!("{path}?workspace={}", row.workspace)).await?,
    };
    open(
        sql,
        &row.workspace,
        tool.subject(),
        row.connector.clone(),
        trouble,
        &serde_json::from_str::<Vec<String>>(&row.maintainers)?,
    )
    .await
}

async fn open(
    sql: &mut Sql,
    workspace: &str,
    subject: String,
    connector: Option<String>,
    trouble: Trouble,
    maintainers: &[String],
) -> Result<()> {
    let row = rows::Incident {
        id: new_id(),
        workspace: workspace.to_owned(),
        subject,
        connector,
        opened_at: Time::now().0,
        ended_at: None,
        trouble: json!(trouble).to_string(),
    };
    if sql.open_incident(row.clone()).await? {
        alerts::raise(sql, Incident::read(row)?, maintainers).await?;
    }
    Ok(())
}

/// An incident that ends because nobody looks any more is no recovery, and has no alert.
pub(crate) async fn end(sql: &mut Sql, workspace: &str, subject: &str, is_recovery: bool) -> Result<()> {
    match sql.end_incident(workspace, subject, Time::now().0).await? {
        Some(row) if is_recovery => alerts::stand_down(sql, Incident::read(row)?).await,
        _ => Ok(()),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListIncidents {
    pub connector: Option<String>,
    pub open: Option<bool>,
    pub cursor: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

pub async fn list(
    access: Access<Read>,
    ListIncidents { connector, open, cursor, limit }: ListIncidents,
) -> Result<Page<Incident>> {
    let (before, size) = Paging { cursor, limit }.read()?;
    let rows = access.read().await?.incidents(&access.workspace, connector, open, before, size + 1).await?;
    Ok(Page::of(
        rows.into_iter().map(Incident::read).collect::<Result<_>>()?,
        size,
        |incident| incident.id.clone(),
        |incident| incident,
    ))
}
