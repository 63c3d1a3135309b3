//! Incidents. Each has one alert when it opens and one when it ends, recorded in the same
//! transaction.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolvouch_core::analysis::drift::{self, Difference};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::Step;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::words;
use toolvouch_store::runs::RunConnector;
use toolvouch_store::{Sql, monitoring as rows};

use super::alerts;
use super::incident::{Incident, IncidentCause, Kind, drift_of, subject_of, task_of};
use crate::auth::access::Read;
use crate::ids::new_id;
use crate::node::links::link;
use crate::{Access, Page, Paging, Result, Time};

/// The changes are redacted, and the worst comes first.
pub(crate) async fn drifted(
    sql: &mut Sql,
    workspace: &str,
    connector: &str,
    changes: &[Difference],
) -> Result<()> {
    const NAMED: usize = 3;
    let named: Vec<_> = changes.iter().take(NAMED).map(|change| change.message.as_str()).collect();
    let trouble = IncidentCause {
        kind: Kind::Drift,
        subject: connector.to_owned(),
        tool_id: None,
        run_id: None,
        step: Some(Step::ToolsList),
        message: format!("{}. {}", drift::tally(changes.iter()), named.join(". ")),
        fix: "Read the difference. If it is intended, accept it.".to_owned(),
        link: link(
            sql,
            &format!(
                "/connections/{}/drift?workspace={workspace}",
                words::percent_encode(connector)
            ),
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
    let cause = cause_of(sql, run, report, alternates).await?;
    let subject = subject_of(&run.connector);
    open(sql, &run.workspace, subject, Some(run.connector.clone()), cause, &[]).await
}

/// For `lint` or `probe`, whose results do not come and go, and so are not confirmed.
pub(crate) async fn task_failed(
    sql: &mut Sql,
    task: &str,
    run: &RunConnector,
    report: &ConnectorReport,
) -> Result<()> {
    let mut cause = cause_of(sql, run, report, false).await?;
    cause.subject = format!("The {task} of {}", cause.subject);
    let own = report.steps().iter().find(|step| step.step.is_exploring() && step.fix.is_some());
    if let Some(step) = own.filter(|_| report.first_problem().is_none()) {
        (cause.message, cause.fix) = (step.message.clone(), step.fix.clone().unwrap_or_default());
    }
    open(
        sql,
        &run.workspace,
        task_of(task, &run.connector),
        Some(run.connector.clone()),
        cause,
        &[],
    )
    .await
}

/// For a bad run of a connector that may have an open incident.
pub(crate) async fn run_failed_again(
    sql: &mut Sql,
    run: &RunConnector,
    report: &ConnectorReport,
) -> Result<()> {
    let subject = subject_of(&run.connector);
    let Some(open) = sql.open_incident_of(&run.workspace, &subject).await? else { return Ok(()) };
    let alternates = Incident::read(open)?.trouble.kind == Kind::Alternating;
    let cause = cause_of(sql, run, report, alternates).await?;
    update_cause(sql, &run.workspace, &subject, &cause).await
}

/// Sends no alert.
pub(crate) async fn update_cause(
    sql: &mut Sql,
    workspace: &str,
    subject: &str,
    cause: &IncidentCause,
) -> Result<()> {
    Ok(sql.set_incident_cause(workspace, subject, json!(cause).to_string()).await?)
}

async fn cause_of(
    sql: &mut Sql,
    run: &RunConnector,
    report: &ConnectorReport,
    alternates: bool,
) -> Result<IncidentCause> {
    let problem = report.first_problem();
    Ok(IncidentCause {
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
            .unwrap_or("Find out why the connector no longer lists any tools.")
            .to_owned(),
        link: link(sql, &format!("/runs/{}?workspace={}", run.run_id, run.workspace)).await?,
    })
}

/// If the subject has an open incident, only its cause changes.
pub(crate) async fn open(
    sql: &mut Sql,
    workspace: &str,
    subject: String,
    connector: Option<String>,
    trouble: IncidentCause,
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
    match sql.open_incident(row.clone()).await? {
        true => alerts::raise(sql, Incident::read(row)?, maintainers).await,
        false => update_cause(sql, workspace, &row.subject, &trouble).await,
    }
}

/// An incident that ends because monitoring stopped is not a recovery, and sends no alert.
pub(crate) async fn end(
    sql: &mut Sql,
    workspace: &str,
    subject: &str,
    is_recovery: bool,
) -> Result<()> {
    match sql.end_incident(workspace, subject, Time::now().0).await? {
        Some(row) if is_recovery => alerts::raise_recovery(sql, Incident::read(row)?).await,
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
    let rows = access
        .read()
        .await?
        .incidents(&access.workspace, connector, open, before, size + 1)
        .await?;
    Ok(Page::of(
        rows.into_iter().map(Incident::read).collect::<Result<_>>()?,
        size,
        |incident| incident.id.clone(),
        |incident| incident,
    ))
}
