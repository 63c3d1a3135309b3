//! Finds a workspace's test accounts: those that were saved, those of the suite file, and those
//! inside connectors.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use toolvouch_core::json;
use toolvouch_store::accounts as rows;
use toolvouch_store::connectors::{Current, Version};

use crate::{Caller, Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeclaredIn {
    Api,
    Suite,
    Connector,
}

pub(super) struct Declared {
    pub name: String,
    pub place: DeclaredIn,
    pub definition: Value,
    pub row: Option<rows::Account>,
    /// The connectors that use it, each in its active version or else as its draft.
    pub users: Vec<Version>,
}

pub(super) async fn all(caller: &Caller) -> Result<BTreeMap<String, Declared>> {
    let suite = caller.suite().await?;
    let mut all = BTreeMap::new();
    let mut sql = caller.read().await?;
    let declared = |name: &str, place, definition| Declared {
        name: name.into(),
        place,
        definition,
        row: None,
        users: Vec::new(),
    };
    for (name, definition) in &suite.accounts {
        all.insert(
            name.clone(),
            declared(name, DeclaredIn::Suite, super::view::without_credentials(name, definition)),
        );
    }
    let rows = sql.accounts(&caller.workspace).await?;
    for row in &rows {
        if let Some(definition) = &row.definition {
            all.entry(row.name.clone()).or_insert(declared(
                &row.name,
                DeclaredIn::Api,
                json::read_own(definition)?,
            ));
        }
    }
    let mut versions = sql.current_versions(&caller.workspace, Current::Active).await?;
    for draft in sql.current_versions(&caller.workspace, Current::DraftOrActive).await? {
        if versions.iter().all(|active| active.connector != draft.connector) {
            versions.push(draft);
        }
    }
    for version in versions.into_iter().filter(|version| version.definition.contains("\"auth\"")) {
        let name = &version.connector;
        let definition: Value = json::read_own(&version.definition)?;
        let mut of_identities: BTreeSet<_> =
            toolvouch_core::suite::identity_accounts(&definition).collect();
        of_identities.retain(|named| definition["auth"] != *named);
        for named in of_identities {
            let account = all.get_mut(named).filter(|named| named.place != DeclaredIn::Connector);
            account.into_iter().for_each(|account| account.users.push(version.clone()));
        }
        let used = match definition.get("auth") {
            Some(Value::String(named)) => {
                all.get_mut(named).filter(|named| named.place != DeclaredIn::Connector)
            }
            Some(inline) => Some(all.entry(name.clone()).or_insert(declared(
                name,
                DeclaredIn::Connector,
                inline.clone(),
            )))
            .filter(|own| own.place == DeclaredIn::Connector),
            None => None,
        };
        used.into_iter().zip([version]).for_each(|(account, version)| account.users.push(version));
    }
    for row in rows {
        all.get_mut(&row.name)
            .into_iter()
            .zip([row])
            .for_each(|(account, row)| account.row = Some(row));
    }
    Ok(all)
}

pub(super) async fn one(caller: &Caller, name: &str) -> Result<Declared> {
    all(caller).await?.remove(name).ok_or_else(|| {
        Error::not_found("test account", name)
            .fix("Create it with `PUT /api/test-accounts/NAME`, or correct the name.")
    })
}
