//! Moves the credentials that were written into a definition into secrets.

use secrecy::ExposeSecret;
use serde_json::{Value, json};
use toolvouch_core::suite::{self, ConnectorConfig};
use toolvouch_store::Sql;
use toolvouch_store::sealed::{Kind, Secret, Slot};

use crate::secrets::secret::secret_name;
use crate::secrets::{self, uses};
use crate::{Caller, Code, Error, Result, Time, accounts};

pub(super) const MAX_CREDENTIALS: usize = 100;

/// Whose definition a literal was written in. Nothing else may use the secret that it becomes.
struct Owner<'a> {
    name: &'a str,
    /// The secret's `moved_from`.
    title: String,
    connectors: Vec<&'a str>,
}

/// Returns the names of the secrets. Credentials in the connector's inline account belong to that
/// account.
pub(super) async fn out_of_connector(
    caller: &Caller,
    sql: &mut Sql,
    connector: &ConnectorConfig,
    definition: &mut Value,
) -> Result<Vec<String>> {
    let name = connector.name.as_str();
    let mut moved = match accounts::as_inline_owner(connector) {
        Some(title) => out_of_account(caller, sql, name, title, &mut definition["auth"]).await?,
        None => Vec::new(),
    };
    let owner = Owner { name, title: name.to_owned(), connectors: vec![name] };
    moved.extend(
        move_credentials(caller, sql, &owner, definition, MAX_CREDENTIALS - moved.len()).await?,
    );
    Ok(moved)
}

/// No connector's settings see these secrets.
pub(crate) async fn out_of_account(
    caller: &Caller,
    sql: &mut Sql,
    name: &str,
    title: String,
    account: &mut Value,
) -> Result<Vec<String>> {
    let owner = Owner { name, title, connectors: Vec::new() };
    let mut holder = json!({ "auth": account.take() });
    let moved = move_credentials(caller, sql, &owner, &mut holder, MAX_CREDENTIALS).await?;
    *account = holder["auth"].take();
    Ok(moved)
}

/// Each value gets a secret of its own, so an older version still has the one that it was saved
/// with.
async fn move_credentials(
    caller: &Caller,
    sql: &mut Sql,
    owner: &Owner<'_>,
    definition: &mut Value,
    room: usize,
) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let defaults = suite::take_out_credentials(&mut definition.clone(), &mut |setting, value| {
        found.push((secret_name(owner.name, setting), value.to_owned()));
        String::new()
    });
    if let Some(name) = defaults.first() {
        return Err(Error::new(
            Code::Invalid,
            format!("The default of `{name}` would store a credential in the definition"),
        )
        .fix(format!("Write `${{{name}}}` alone, and set that secret.")));
    }
    if found.len() > room {
        return Err(Error::new(
            Code::Invalid,
            format!("The connector has more than the limit of {MAX_CREDENTIALS} credentials"),
        ));
    }
    let mut names = Vec::new();
    for (stem, value) in found {
        names.push(secret_with_value(caller, sql, owner, &stem, &value).await?);
    }
    let mut in_order = names.iter().cloned();
    suite::take_out_credentials(definition, &mut |_, _| in_order.next().unwrap_or_default());
    Ok(names)
}

/// It never overwrites a secret, which only an admin may do.
async fn secret_with_value(
    caller: &Caller,
    sql: &mut Sql,
    owner: &Owner<'_>,
    stem: &str,
    value: &str,
) -> Result<String> {
    secrets::check_value(value)?;
    let workspace = &caller.workspace;
    let keys = caller.service.keys()?;
    let reserved = uses::reserved_names(sql, workspace, owner.name).await?;
    let Owner { title: owner, connectors, .. } = owner;
    let mut name = stem.to_owned();
    let mut number = 1;
    loop {
        let taken = sql.secret(workspace, &name).await?;
        if taken.is_none() && !reserved.contains(&name) {
            break;
        }
        if taken.is_some_and(|taken| taken.moved_from.as_ref() == Some(owner))
            && sql
                .unseal(keys, Slot { workspace, kind: Kind::Secret, name: &name })
                .await?
                .is_some_and(|current| current.expose_secret() == value)
        {
            return Ok(name);
        }
        number += 1;
        name = format!("{stem}_{number}");
    }
    let secret = Secret {
        workspace: workspace.clone(),
        name: name.clone(),
        connectors: Some(json!(connectors).to_string()),
        hosts: None,
        moved_from: Some(owner.clone()),
        updated_at: Time::now().0,
    };
    sql.put_secret(keys, secret, Some(value)).await?;
    caller.audit(sql, "secret.put", &name, json!({ "movedFrom": owner })).await?;
    Ok(name)
}
