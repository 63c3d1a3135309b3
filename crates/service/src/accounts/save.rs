//! Saving and deleting a test account.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::suite;
use toolvouch_engine::accounts::StoredGrants;
use toolvouch_store::accounts as rows;
use toolvouch_store::sealed::{Kind, Slot};

use super::declared::{self, DeclaredIn};
use super::grants::Lease;
use super::row::row_for;
use super::view::AccountName;
use super::{TestAccount, password};
use crate::auth::access::Manage;
use crate::connectors::credential_extraction;
use crate::json_types::AccountDefinition;
use crate::{Access, Caller, Code, Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveAccount {
    pub name: String,
    pub definition: AccountDefinition,
    /// Return the reply, but save nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedAccount {
    pub name: String,
    pub definition: AccountDefinition,
    pub created: bool,
    pub changed: bool,
    /// The secrets that now contain the credentials that were written into the definition.
    pub moved_secrets: Vec<String>,
}

pub async fn save(access: Access<Manage>, input: SaveAccount) -> Result<SavedAccount> {
    store(&access, input).await
}

async fn store(
    caller: &Caller,
    SaveAccount { name, definition, dry_run }: SaveAccount,
) -> Result<SavedAccount> {
    suite::check_account_name(&name)
        .map_err(|fix| Error::new(Code::Invalid, "Invalid test account name").fix(fix))?;
    suite::read_account(&name, &definition.0)?;
    declared::all(caller)
        .await?
        .get(&name)
        .map(|old| require_writable(&name, old.place))
        .transpose()?;
    caller.vault().await?.pasted.refuse_in(&json!({ "auth": definition.0 }))?;
    let mut sql = caller.change().await?;
    let mut definition = definition.0;
    let moved_secrets = credential_extraction::out_of_account(
        caller,
        &mut sql,
        &name,
        super::view::as_owner(&name),
        &mut definition,
    )
    .await?;
    let row = row_for(caller, &mut sql, &name).await?;
    let before: Option<Value> =
        row.definition.as_deref().map(toolvouch_core::json::read_own).transpose()?;
    let changed =
        !before.as_ref().is_some_and(|before| toolvouch_core::json::equal(before, &definition));
    if changed && !dry_run {
        sql.put_account(rows::Account { definition: Some(definition.to_string()), ..row }).await?;
        caller
            .audit(&mut sql, "test_account.save", &name, json!({ "type": definition["type"] }))
            .await?;
        super::changes::changed(caller, &mut sql, &name).await?;
        sql.commit().await?;
    }
    let definition = AccountDefinition(definition);
    Ok(SavedAccount { name, definition, created: before.is_none(), changed, moved_secrets })
}

fn require_writable(name: &str, place: DeclaredIn) -> Result<()> {
    let (place, fix) = match place {
        DeclaredIn::Api => return Ok(()),
        DeclaredIn::Suite => ("the server's suite file", "Change that file."),
        DeclaredIn::Connector => ("the connector of that name", "Change that connector's `auth`."),
    };
    Err(Error::new(Code::Conflict, format!("The test account `{name}` is declared in {place}"))
        .fix(fix))
}

/// Also deletes the account's password and grants, but not its secrets.
pub async fn delete(access: Access<Manage>, AccountName { name }: AccountName) -> Result<()> {
    require_writable(&name, declared::one(&access, &name).await?.place)?;
    let lease = Lease::take(&access.service, &access.workspace, &name).await?;
    let mut sql = access.change().await?;
    lease.write_in(&mut sql, &StoredGrants::default()).await?;
    sql.discard(Slot { workspace: &access.workspace, kind: Kind::Password, name: &name }).await?;
    sql.delete_account(&access.workspace, &name).await?;
    access.audit(&mut sql, "test_account.delete", &name, json!({})).await?;
    super::changes::changed(&access, &mut sql, &name).await?;
    Ok(sql.commit().await?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetAccount {
    pub name: String,
    /// Replaces the account. Write a credential as `${SECRET}`. A new account with only a
    /// `username` is of type `password`.
    pub definition: Option<AccountDefinition>,
    /// Asks for a link at which an admin is shown a new password for this user.
    pub username: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AccountWithLink {
    #[serde(flatten)]
    pub account: TestAccount,
    /// For an admin to open, once, within an hour.
    pub password_link: Option<String>,
}

/// For assistants: a password is neither accepted nor returned.
pub async fn set(
    access: Access<Manage>,
    SetAccount { name, definition, username }: SetAccount,
) -> Result<AccountWithLink> {
    username.as_deref().map(password::check_username).transpose()?;
    let written = definition
        .as_ref()
        .and_then(|definition| definition.0.get("password"))
        .map(toolvouch_core::json::to_text);
    if written.is_some_and(|text| {
        suite::Template::parse(&text).is_ok_and(|text| text.variables().count() == 0)
    }) {
        return Err(Error::new(Code::Invalid, "A password cannot be set through an assistant")
            .fix("Give `username` alone. The reply has a link at which an admin is shown a generated one."));
    }
    let is_new = username.is_some() && !declared::all(&access).await?.contains_key(&name);
    let definition = definition
        .or(is_new.then(|| AccountDefinition(json!({ "type": "password", "username": username }))));
    if let Some(definition) = definition {
        store(&access, SaveAccount { name: name.clone(), definition, dry_run: false }).await?;
    }
    let account = declared::one(&access, &name).await?;
    let password_link = match username {
        Some(username) => Some(password::new_link(&access, &account, username).await?),
        None => None,
    };
    Ok(AccountWithLink { account: super::show(&access, account).await?, password_link })
}
