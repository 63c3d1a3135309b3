//! The password that is generated for a test account, and shown once.

use std::time::Duration;

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_core::words::percent_encode;
use toolvouch_engine::accounts::Origins;
use toolvouch_store::accounts as rows;
use toolvouch_store::sealed::{Kind, Slot};

use super::declared::{self, Declared, DeclaredIn};
use super::grants::{self, Lease};
use super::row;
use super::view::AccountName;
use crate::auth::access::Manage;
use crate::connectors::jobs::Jobs;
use crate::ids::{hash, new_credential};
use crate::node::links;
use crate::secrets::uses;
use crate::{Access, Caller, Code, Error, Result, Time};

const LINK_TTL: Duration = Duration::from_secs(60 * 60);
const MAX_USERNAME_LENGTH: usize = 256;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GeneratePassword {
    pub name: String,
    /// Default: the account's current username.
    pub username: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct GeneratedPassword {
    pub name: String,
    pub username: String,
    /// Set it at the service. It is never shown again.
    pub password: String,
}

pub(super) fn check_username(username: &str) -> Result<()> {
    if username.trim().is_empty()
        || username.len() > MAX_USERNAME_LENGTH
        || username.contains(char::is_control)
    {
        let fix = format!("Use up to {MAX_USERNAME_LENGTH} characters on one line.");
        return Err(Error::new(Code::Invalid, "Invalid username").fix(fix));
    }
    Ok(())
}

/// 24 characters, with each kind that a service's rules may ask for.
fn new_password() -> String {
    let kinds: [fn(char) -> bool; 4] =
        [char::is_uppercase, char::is_lowercase, char::is_numeric, |letter| "-_".contains(letter)];
    let draws = std::iter::repeat_with(|| hash(&new_credential())[..24].to_owned());
    let mut fit = draws.filter(|draw| {
        draw.starts_with(char::is_alphabetic) && kinds.iter().all(|kind| draw.contains(kind))
    });
    fit.next().expect("the draws never end")
}

pub async fn generate(
    access: Access<Manage>,
    GeneratePassword { name, username }: GeneratePassword,
) -> Result<GeneratedPassword> {
    let account = declared::one(&access, &name).await?;
    require_generated(&account)?;
    let declared = account.definition["username"]
        .as_str()
        .filter(|name| !name.contains("${"))
        .map(str::to_owned);
    let username = username.or(account.row.and_then(|row| row.username)).or(declared);
    let username = username.ok_or_else(|| {
        Error::new(Code::Invalid, "The account has no username yet").fix("Send `username`.")
    })?;
    check_username(&username)?;
    let jobs = Jobs::of(&access).await?;
    let mut origins = Origins::default();
    account.users.iter().for_each(|user| origins.add(&jobs.job(user)));

    let password = new_password();
    let workspace = &access.workspace;
    let lease = Lease::take(&access.service, workspace, &name).await?;
    let mut sql = access.change().await?;
    let mut stored = grants::read(&access.service, &mut sql, workspace, &name).await?;
    // Pinned now, so that no edit before its first use can send it elsewhere.
    if !account.users.is_empty() {
        stored.pin(&password.as_str().into(), origins.services, origins.providers);
    }
    lease.write_in(&mut sql, &stored).await?;
    for user in account.users.iter().filter(|_| account.place == DeclaredIn::Connector) {
        uses::allow_inline_account(&access, &mut sql, user).await?;
    }
    sql.seal(
        access.service.keys()?,
        Slot { workspace, kind: Kind::Password, name: &name },
        &password,
        None,
    )
    .await?;
    let row = row::row_for(&access, &mut sql, &name).await?;
    sql.put_account(rows::Account {
        username: Some(username.clone()),
        password_set_at: Some(row.updated_at),
        ..row
    })
    .await?;
    access.audit(&mut sql, "test_account.password", &name, json!({})).await?;
    super::changes::changed(&access, &mut sql, &name).await?;
    sql.commit().await?;
    Ok(GeneratedPassword { name, username, password })
}

fn require_generated(account: &Declared) -> Result<()> {
    if account.definition.get("password").is_none() {
        return Ok(());
    }
    Err(Error::new(
        Code::Conflict,
        format!("The account `{}` already declares a `password`", account.name),
    )
    .fix("Remove that key, so that a generated one is used."))
}

pub async fn delete(access: Access<Manage>, AccountName { name }: AccountName) -> Result<()> {
    let account = declared::one(&access, &name).await?;
    let lease = Lease::take(&access.service, &access.workspace, &name).await?;
    let mut sql = access.change().await?;
    if !sql
        .discard(Slot { workspace: &access.workspace, kind: Kind::Password, name: &name })
        .await?
    {
        return Err(Error::new(
            Code::NotFound,
            format!("No password has been generated for `{name}`"),
        ));
    }
    if account.definition["type"] == "password" {
        let mut stored = grants::read(&access.service, &mut sql, &access.workspace, &name).await?;
        stored.forget_grants();
        lease.write_in(&mut sql, &stored).await?;
    }
    let row = row::row_for(&access, &mut sql, &name).await?;
    sql.put_account(rows::Account { password_set_at: None, ..row }).await?;
    access.audit(&mut sql, "test_account.password_delete", &name, json!({})).await?;
    super::changes::changed(&access, &mut sql, &name).await?;
    Ok(sql.commit().await?)
}

/// Nothing is generated until the link is used, so an old password works until then.
pub(super) async fn new_link(
    caller: &Caller,
    account: &Declared,
    username: String,
) -> Result<String> {
    require_generated(account)?;
    let code = hash(&new_credential());
    let workspace = &caller.workspace;
    let mut sql = caller.change().await?;
    let slot = Slot { workspace, kind: Kind::PasswordLink, name: &hash(&code) };
    let wish = json!([account.name, username]).to_string();
    let expiry = Time::now().plus(LINK_TTL).0;
    sql.seal(caller.service.keys()?, slot, &wish, Some(expiry)).await?;
    caller.audit(&mut sql, "test_account.password_link", &account.name, json!({})).await?;
    let link = links::link(
        &mut sql,
        &format!("/new-password/{code}?workspace={}", percent_encode(workspace)),
    )
    .await?;
    sql.commit().await?;
    Ok(link)
}

pub async fn follow_link(access: Access<Manage>, code: &str) -> Result<GeneratedPassword> {
    let mut sql = access.change().await?;
    let slot = Slot { workspace: &access.workspace, kind: Kind::PasswordLink, name: &hash(code) };
    let wish =
        sql.unseal_once(access.service.keys()?, slot, Time::now().0).await?.ok_or_else(|| {
            Error::new(Code::NotFound, "This link has already been used, or has expired")
                .fix("Ask for a new one.")
        })?;
    sql.commit().await?;
    let (name, username) = serde_json::from_str(wish.expose_secret())?;
    generate(access, GeneratePassword { name, username }).await
}
