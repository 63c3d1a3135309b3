//! Listing a connector's uses, and an admin's decision on each.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolvouch_core::suite;

use super::discovery::{UseKind, find_in_stored};
use super::{CredentialUse, current_versions, pending_among, store_and_audit};
use crate::auth::access::{Manage, Read};
use crate::connectors::ConnectorName;
use crate::monitoring::{self, Used};
use crate::{Access, Error, Page, Result};

/// Pending uses come first. An allowed use stays listed when its version is replaced, since that
/// version can be restored.
pub async fn list(
    access: Access<Read>,
    ConnectorName { name }: ConnectorName,
) -> Result<Page<CredentialUse>> {
    let vault = access.vault().await?;
    let mut sql = access.read().await?;
    sql.connector(&access.workspace, &name)
        .await?
        .ok_or_else(|| Error::not_found("connector", &name))?;
    let mut versions_by_use = Vec::new();
    let mut pending = Vec::new();
    for (version, definition) in current_versions(&mut sql, &access.workspace, &name).await? {
        let uses = find_in_stored(&name, &definition);
        versions_by_use.extend(uses.iter().map(|found| (found.id.clone(), version.version)));
        if let Ok(connector) = suite::read_definition(&name, &definition, "".as_ref()) {
            pending.extend(pending_among(uses, &vault, &connector));
        }
    }
    let versions_of = |id: &str| {
        versions_by_use.iter().filter(|(used, _)| used == id).map(|(_, version)| *version).collect()
    };
    let mut data: Vec<CredentialUse> = Vec::new();
    for found in pending {
        if data.iter().all(|listed| listed.id != found.id) {
            let versions = versions_of(&found.id);
            data.push(CredentialUse::pending(found, versions, &vault));
        }
    }
    for row in sql.allowed_uses(&access.workspace, &name).await? {
        let versions = versions_of(&row.id);
        data.push(CredentialUse::allowed(row, versions, &vault));
    }
    Ok(Page { data, next_cursor: None })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UseId {
    /// The connector's name.
    pub name: String,
    pub id: String,
}

/// The id names the settings too, so an edit since the admin looked is not allowed with it.
pub async fn allow(access: Access<Manage>, UseId { name, id }: UseId) -> Result<()> {
    let mut sql = access.change().await?;
    for (_, definition) in current_versions(&mut sql, &access.workspace, &name).await? {
        let uses = find_in_stored(&name, &definition);
        if let Some(found) = uses.iter().find(|found| found.id == id) {
            store_and_audit(&access, &mut sql, &name, &uses, |other| other.id == id).await?;
            let used = match found.kind {
                UseKind::Secret => Used::Secret(&found.name),
                UseKind::TestAccount => Used::Account(&found.name),
            };
            monitoring::note_change(&mut sql, &access.workspace, used).await?;
            return Ok(sql.commit().await?);
        }
    }
    Err(Error::not_found("use", id).fix("The connector may have changed. List its uses again."))
}

pub async fn revoke(access: Access<Manage>, UseId { name, id }: UseId) -> Result<()> {
    let mut sql = access.change().await?;
    let allowed = sql.allowed_uses(&access.workspace, &name).await?;
    let row = allowed
        .iter()
        .find(|row| row.id == id)
        .ok_or_else(|| Error::not_found("allowed use", &id))?;
    sql.delete_allowed_uses(&access.workspace, &name, Some(&id)).await?;
    let detail =
        json!({ "id": id, "kind": row.kind, "name": row.name, "destination": row.destination });
    access.audit(&mut sql, "use.revoke", &name, detail).await?;
    Ok(sql.commit().await?)
}
