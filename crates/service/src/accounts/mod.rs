//! Test accounts. Any reader can see their settings and the state of their consent. Nobody can see
//! a credential.

mod changes;
pub mod consent;
mod declared;
pub(crate) mod grants;
pub(crate) mod job_context;
mod links;
pub mod local_grants;
pub mod password;
mod row;
pub mod save;
mod view;

use schemars::JsonSchema;
use serde::Serialize;

use crate::auth::access::Read;
use crate::json_types::AccountDefinition;
use crate::{Access, Caller, Page, Paging, Result, Time};
pub(crate) use changes::changed;
use declared::Declared;
pub use declared::DeclaredIn;
use view::AccountName;
pub(crate) use view::as_inline_owner;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestAccount {
    pub name: String,
    pub declared_in: DeclaredIn,
    pub definition: AccountDefinition,
    /// The connectors that sign in as this account.
    pub connectors: Vec<String>,
    pub username: Option<String>,
    /// When its password was generated, if one was.
    pub password_set_at: Option<Time>,
    pub created_at: Option<Time>,
    pub updated_at: Option<Time>,
    pub consent: ConsentState,
    /// Where an admin gives consent.
    pub consent_link: Option<String>,
    pub grants: Vec<Grant>,
    /// The only origins that its long-lived credentials are used for.
    pub pinned_to: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConsentState {
    NotNeeded,
    Needed,
    Given,
    Revoked,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub resource: Option<String>,
    pub issuer: String,
    pub scopes: Vec<String>,
    pub granted_at: Time,
    pub revoked: bool,
}

pub async fn list(access: Access<Read>, paging: Paging) -> Result<Page<TestAccount>> {
    let (after, size) = paging.read::<String>()?;
    let mut shown = Vec::new();
    let all = declared::all(&access).await?.into_values();
    for account in all.filter(|account| Some(&account.name) > after.as_ref()).take(size + 1) {
        shown.push(show(&access, account).await?);
    }
    Ok(Page::of(shown, size, |account| account.name.clone(), |account| account))
}

pub async fn get(access: Access<Read>, AccountName { name }: AccountName) -> Result<TestAccount> {
    show(&access, declared::one(&access, &name).await?).await
}

async fn show(
    caller: &Caller,
    Declared { name, place, mut definition, row, users }: Declared,
) -> Result<TestAccount> {
    caller.vault().await?.pasted.redact(&mut definition);
    let stored =
        grants::read(&caller.service, &mut caller.read().await?, &caller.workspace, &name).await?;
    let consents = stored.consents();
    let needs_consent = definition["type"] == "oauth";
    let consent = match consents.iter().max_by_key(|consent| consent.granted_at) {
        _ if !needs_consent => ConsentState::NotNeeded,
        Some(latest) if latest.is_revoked => ConsentState::Revoked,
        Some(latest) if !latest.has_expired => ConsentState::Given,
        _ => ConsentState::Needed,
    };
    let grants = consents.into_iter().map(|consent| Grant {
        resource: consent.resource,
        issuer: consent.issuer,
        scopes: consent.scopes,
        granted_at: Time(consent.granted_at as i64 * 1_000),
        revoked: consent.is_revoked,
    });
    let connectors: Vec<_> = users.into_iter().map(|version| version.connector).collect();
    let consent_link = match connectors.first().filter(|_| needs_consent) {
        Some(first) => {
            Some(links::link(&mut caller.read().await?, &caller.workspace, &name, first).await?)
        }
        None => None,
    };
    let generated = row
        .as_ref()
        .and_then(|row| row.username.clone())
        .filter(|_| definition.get("password").is_none());
    Ok(TestAccount {
        username: generated.or(definition["username"].as_str().map(str::to_owned)),
        password_set_at: row.as_ref().and_then(|row| row.password_set_at).map(Time),
        created_at: row.as_ref().map(|row| Time(row.created_at)),
        updated_at: row.as_ref().map(|row| Time(row.updated_at)),
        consent,
        consent_link,
        grants: grants.collect(),
        pinned_to: stored.pinned_origins(),
        name,
        declared_in: place,
        definition: AccountDefinition(definition),
        connectors,
    })
}
