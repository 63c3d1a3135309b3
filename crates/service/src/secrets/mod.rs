//! A workspace's secrets. They can be written and listed, but never read.

mod pasted_credentials;
pub(crate) mod secret;
pub mod uses;
pub(crate) mod vault;
mod vault_cache;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use toolvouch_core::egress::Destination;
use toolvouch_core::suite::is_variable_name;
use toolvouch_store::sealed as rows;

use crate::auth::access::Manage;
use crate::health::missing_secrets;
use crate::monitoring::{self, Used};
use crate::{Access, Code, Error, Page, Paging, Result, Time};
use secret::Secret;
pub(crate) use secret::check_value;

const MAX_NAME_LENGTH: usize = 128;

/// Omitted fields keep their current values, so a new value does not remove a limit.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutSecret {
    #[schemars(pattern(r"^[A-Za-z0-9_]{1,128}$"))]
    pub name: String,
    /// Needed for a new secret.
    pub value: Option<String>,
    /// The only connectors that may use it. Null removes the limit.
    #[serde(default, deserialize_with = "crate::json_types::given")]
    pub connectors: Option<Option<Vec<String>>>,
    /// The only hosts that it may be sent to. Null removes the limit.
    #[serde(default, deserialize_with = "crate::json_types::given")]
    pub hosts: Option<Option<Vec<String>>>,
}

pub async fn put(
    access: Access<Manage>,
    PutSecret { name, value, connectors, hosts }: PutSecret,
) -> Result<Secret> {
    if !is_variable_name(&name) || name.len() > MAX_NAME_LENGTH {
        return Err(Error::new(Code::Invalid, "Invalid secret name")
            .fix(format!("Use up to {MAX_NAME_LENGTH} letters, digits and `_`, so that `${{NAME}}` can refer to it.")));
    }
    value.as_deref().map(check_value).transpose()?;
    for host in hosts.iter().flatten().flatten() {
        Destination::parse(host).map_err(|fix| {
            Error::new(Code::Invalid, format!("`{host}` is not a valid host")).fix(fix)
        })?;
    }
    let mut sql = access.change().await?;
    let old = sql.secret(&access.workspace, &name).await?;
    if old.is_none() && value.is_none() {
        return Err(Error::new(Code::Invalid, "A new secret needs a `value`"));
    }
    let (old_connectors, old_hosts, moved_from) =
        old.map(|old| (old.connectors, old.hosts, old.moved_from)).unwrap_or_default();
    let limit = |new: Option<Option<Vec<String>>>, old| {
        new.map_or(old, |new| new.map(|list| json!(list).to_string()))
    };
    let row = rows::Secret {
        workspace: access.workspace.clone(),
        name,
        connectors: limit(connectors, old_connectors),
        hosts: limit(hosts, old_hosts),
        moved_from,
        updated_at: Time::now().0,
    };
    sql.put_secret(access.service.keys()?, row.clone(), value.as_deref()).await?;
    monitoring::note_change(&mut sql, &access.workspace, Used::Secret(&row.name)).await?;
    missing_secrets::list_again(&mut sql, &access.workspace).await?;
    let secret = Secret::from(row);
    let detail = json!({ "valueChanged": value.is_some(), "connectors": secret.connectors, "hosts": secret.hosts });
    access.audit(&mut sql, "secret.put", &secret.name, detail).await?;
    sql.commit().await?;
    Ok(secret)
}

pub async fn list(access: Access<Manage>, paging: Paging) -> Result<Page<Secret>> {
    let (after, size) = paging.read::<String>()?;
    let rows = access.read().await?.secrets(&access.workspace, after.as_deref(), size + 1).await?;
    Ok(Page::of(rows, size, |row| row.name.clone(), Into::into))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretName {
    pub name: String,
}

pub async fn delete(access: Access<Manage>, SecretName { name }: SecretName) -> Result<()> {
    let mut sql = access.change().await?;
    if !sql.delete_secret(&access.workspace, &name).await? {
        return Err(Error::not_found("secret", name));
    }
    monitoring::note_change(&mut sql, &access.workspace, Used::Secret(&name)).await?;
    access.audit(&mut sql, "secret.delete", &name, json!({})).await?;
    Ok(sql.commit().await?)
}
