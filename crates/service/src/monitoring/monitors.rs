//! Keeps each connector's monitor in step with its definition and its secrets.

use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::suite;
use toolvouch_store::connectors::Version;
use toolvouch_store::{Sql, monitoring as rows};

use super::settings::settings_of;
use super::{incident, incidents};
use crate::runs::source::RunSource;
use crate::{Result, Time};

/// Edits that follow each other within this get one run, after the last.
const DEBOUNCE_DELAY: Duration = Duration::from_secs(3);

/// What a connector can use, and be checked again for when it changes.
#[derive(Clone, Copy)]
pub(crate) enum Used<'a> {
    Secret(&'a str),
    Account(&'a str),
}

impl Used<'_> {
    fn key(self) -> Value {
        match self {
            Self::Secret(name) => format!("secret/{name}").into(),
            Self::Account(name) => format!("account/{name}").into(),
        }
    }
}

pub(crate) fn identity(workspace: &str, connector: &str) -> String {
    format!("{workspace}/{connector}")
}

fn secrets_in(text: &str) -> impl Iterator<Item = Used<'_>> {
    text.split("${").skip(1).filter_map(|rest| rest.split(['}', ':']).next()).map(Used::Secret)
}

fn uses_of(name: &str, definition: &Value) -> Vec<Value> {
    let settings = definition
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !["code", "fixtures"].contains(&key.as_str()));
    let text: String = settings.map(|(_, setting)| setting.to_string()).collect();
    let account = definition.get("auth").map(|auth| Used::Account(auth.as_str().unwrap_or(name)));
    let of_identities = toolvouch_core::suite::identity_accounts(definition).map(Used::Account);
    secrets_in(&text).chain(account).chain(of_identities).map(Used::key).collect()
}

/// Keeps a connector's schedule in step with its active version.
pub(crate) async fn follow_connector(
    sql: &mut Sql,
    workspace: &str,
    name: &str,
    active: Option<&Version>,
) -> Result<()> {
    let old = sql.lock_monitor(workspace, name).await?;
    let definition: Value = active
        .map_or(Ok(Value::Null), |version| toolvouch_core::json::read_own(&version.definition))?;
    let settings = &definition["monitor"];
    let now = Time::now();
    let monitor = suite::read_monitor(settings)?;
    let next = monitor.next_after(now.0, &identity(workspace, name));
    if next.is_none() && old.is_some() {
        incidents::end(sql, workspace, &incident::subject_of(name), false).await?;
    }
    let earlier = old.as_ref().and_then(|old| settings_of(old).ok());
    for task in earlier.into_iter().flat_map(|earlier| earlier.also) {
        if next.is_none() || !monitor.also.contains(&task) {
            incidents::end(sql, workspace, &incident::task_of(task, name), false).await?;
        }
    }
    if settings.is_null() {
        return Ok(sql.delete_monitor(workspace, name).await?);
    }
    let settings = settings.to_string();
    let old = old.filter(|_| next.is_some());
    let same = old.as_ref().filter(|old| old.settings == settings);
    let mut row = rows::Monitor {
        workspace: workspace.to_owned(),
        connector: name.to_owned(),
        uses: json!(if monitor.auto_check { uses_of(name, &definition) } else { Vec::new() })
            .to_string(),
        // An edit to something else must not skip a run that is due.
        due_at: same.map_or(next, |same| same.due_at),
        settings,
        soon_at: old.as_ref().and_then(|old| old.soon_at),
        soon_source: old.as_ref().and_then(|old| old.soon_source.clone()),
        run_id: old.as_ref().and_then(|old| old.run_id.clone()),
        next_at: None,
        muted_until: old.as_ref().and_then(|old| old.muted_until),
        watch: old.map_or(json!({}).to_string(), |old| old.watch),
    };
    if monitor.auto_check {
        run_soon(&mut row, RunSource::Change, DEBOUNCE_DELAY);
    }
    Ok(sql.put_monitor(row).await?)
}

pub(crate) fn run_soon(row: &mut rows::Monitor, source: RunSource, pause: Duration) {
    row.soon_at = Some(Time::now().plus(pause).0);
    row.soon_source = Some(toolvouch_core::json::word_for(source));
}

pub(crate) async fn note_change(sql: &mut Sql, workspace: &str, used: Used<'_>) -> Result<()> {
    let accounts =
        if matches!(used, Used::Secret(_)) { sql.accounts(workspace).await? } else { Vec::new() };
    let uses_it =
        |definition: &str| secrets_in(definition).any(|secret| secret.key() == used.key());
    let through =
        accounts.iter().filter(|account| account.definition.as_deref().is_some_and(uses_it));
    let keys: Vec<_> =
        through.map(|account| Used::Account(&account.name)).chain([used]).map(Used::key).collect();
    for key in keys {
        run_users_of(sql, workspace, &key.to_string()).await?;
    }
    Ok(())
}

async fn run_users_of(sql: &mut Sql, workspace: &str, key: &str) -> Result<()> {
    for connector in sql.connectors_using(workspace, key).await? {
        // SQLite's search takes no notice of case.
        if let Some(mut row) =
            sql.lock_monitor(workspace, &connector).await?.filter(|row| row.uses.contains(key))
        {
            run_soon(&mut row, RunSource::Change, DEBOUNCE_DELAY);
            sql.put_monitor(row).await?;
        }
    }
    Ok(())
}
