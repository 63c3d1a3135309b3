//! Activates a draft, if its fixtures pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::connectors as rows;

use super::jobs::Jobs;
use super::names::ConnectorName;
use super::suite_state::LoadedSuite;
use super::version_store::follow_active_version;
use super::{Connector, read, require_writable};
use crate::auth::access::{Edit, Surface};
use crate::health::new_code;
use crate::runs::source::RunSource;
use crate::runs::start::{self, Diagnosis};
use crate::{Access, Code, Error, Result, Time};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Activate {
    pub name: String,
    /// Activate the draft even if its run does not pass.
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Activated {
    #[serde(flatten)]
    pub connector: Connector,
    pub run: Diagnosis,
}

/// The version that was run is the one that becomes active, even if a newer draft was saved
/// meanwhile.
pub async fn activate(
    access: Access<Edit>,
    Activate { name, force }: Activate,
) -> Result<Activated> {
    require_writable(&access, &name).await?;
    let jobs = Jobs::of(&access).await?;
    let (version, is_draft) = jobs.version(&name, true).await?;
    if !is_draft {
        return Err(Error::new(
            Code::Conflict,
            format!("The connector `{name}` is active, and has no draft"),
        )
        .fix("Save one with `?draft=true`."));
    }
    let id = start::begin(
        &access,
        &jobs,
        vec![(version.clone(), true)],
        Default::default(),
        RunSource::Activation,
    )
    .await?;
    let run = start::diagnose(&access, &id).await?;
    if !force && run.verdict.exit_code() != 0 {
        let cause = run.message.as_deref().map(|message| format!(" {message}")).unwrap_or_default();
        return Err(Error::new(
            Code::ActivationRefused,
            format!("Version {} was not activated: {}{cause}", version.version, run.summary),
        )
        .fix(format!(
            "{} To activate it anyway, force it{}.",
            run.fix.as_deref().unwrap_or("Give it a tool or a fixture."),
            if access.surface == Surface::Console { "" } else { " with `force: true`" }
        ))
        .details(json!(run)));
    }
    let vault = access.vault().await?;
    let mut sql = access.change().await?;
    let is_still_there = sql
        .version(&access.workspace, &name, version.version)
        .await?
        .is_some_and(|now| now.created_at == version.created_at);
    let row = sql
        .connector(&access.workspace, &name)
        .await?
        .filter(|_| is_still_there)
        .ok_or_else(|| Error::not_found("connector", &name))?;
    let draft_version = row.draft_version.filter(|draft| *draft != version.version);
    let replaced = row.active_version;
    sql.put_connector(rows::Connector {
        active_version: Some(version.version),
        draft_version,
        updated_at: Time::now().0,
        ..row
    })
    .await?;
    follow_active_version(&access, &mut sql, &name).await?;
    new_code::reset_health(&mut sql, &access.workspace, &name, replaced).await?;
    sql.record_status(&access.workspace, &name, &id).await?;
    let detail =
        json!({ "version": version.version, "verdict": run.verdict, "runId": id, "forced": force });
    access.audit(&mut sql, "connector.activate", &name, detail).await?;
    let connector =
        read(&access, &mut sql, &LoadedSuite::default(), &name, false).await?.redact(&vault);
    sql.commit().await?;
    Ok(Activated { connector, run })
}

/// The version that was active becomes the draft, unless there is one.
pub async fn deactivate(
    access: Access<Edit>,
    ConnectorName { name }: ConnectorName,
) -> Result<Connector> {
    require_writable(&access, &name).await?;
    let vault = access.vault().await?;
    let mut sql = access.change().await?;
    let row = sql
        .connector(&access.workspace, &name)
        .await?
        .ok_or_else(|| Error::not_found("connector", &name))?;
    if let Some(active) = row.active_version {
        let draft_version = row.draft_version.or(Some(active));
        sql.put_connector(rows::Connector {
            active_version: None,
            draft_version,
            updated_at: Time::now().0,
            ..row
        })
        .await?;
        follow_active_version(&access, &mut sql, &name).await?;
        access.audit(&mut sql, "connector.deactivate", &name, json!({ "version": active })).await?;
    }
    let connector =
        read(&access, &mut sql, &LoadedSuite::default(), &name, false).await?.redact(&vault);
    sql.commit().await?;
    Ok(connector)
}
