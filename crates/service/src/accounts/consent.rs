//! An admin's consent to a test account. Any node may get the provider's callback.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_core::words;
use toolvouch_engine::SetupError;
use toolvouch_engine::accounts::{ConsentFlow, PendingConsent};
use toolvouch_store::sealed::{Kind, Slot};

use super::declared;
use super::grants::{self, Lease};
use super::view::AccountName;
use crate::auth::access::Manage;
use crate::connectors::jobs::Jobs;
use crate::ids::hash;
use crate::inspect::project::SignInState;
use crate::node::links;
use crate::{Access, Caller, Code, Error, Result, Service, Time};

const CONSENT_TTL: Duration = Duration::from_secs(15 * 60);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BeginConsent {
    pub name: String,
    /// The connector to sign in for. Default: the first one that uses the account.
    pub connector: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ProviderPage {
    /// The provider's sign-in page. The account will act as the user who signs in there within 15
    /// minutes.
    pub url: String,
}

pub struct Consented {
    pub workspace: String,
    pub account: String,
    pub is_refreshable: bool,
}

/// Who began a consent, and for what.
#[derive(Serialize, Deserialize)]
struct PendingConsentState {
    workspace: String,
    actor: String,
    account: String,
    connector: String,
    version: i64,
}

fn refused(SetupError { message, fix }: SetupError) -> Error {
    Error::new(Code::ConnectorFailed, message).fix(fix)
}

pub async fn begin(
    access: Access<Manage>,
    BeginConsent { name, connector }: BeginConsent,
) -> Result<ProviderPage> {
    let account = declared::one(&access, &name).await?;
    let jobs = Jobs::of(&access).await?;
    let version = match &connector {
        Some(connector) => {
            match account.users.into_iter().find(|user| user.connector == *connector) {
                Some(version) => version,
                None => jobs.version(connector, true).await?.0,
            }
        }
        None => account.users.into_iter().next().ok_or_else(|| {
            Error::new(
                Code::Conflict,
                format!("No connector uses `{name}`, so its provider is unknown"),
            )
            .fix(format!("Save one with `auth: {name}` first."))
        })?,
    };
    let job = jobs.job(&version);
    let job = job.signed_in_as(&name).unwrap_or(job);
    if job.obstacle.is_none() && job.connector.auth.as_ref().is_none_or(|auth| auth.name != name) {
        let message = format!("The connector `{}` does not sign in as `{name}`", version.connector);
        return Err(Error::new(Code::Conflict, message).fix("Request a new consent link."));
    }
    let _slot = access.service.admission.enter(&access.workspace).await?;
    let callback = links::link(&mut access.read().await?, "/oauth/callback").await?;
    let callback = callback.parse().map_err(Error::internal)?;
    let mut consenting = ConsentFlow::new(&job, jobs.new_redactor())
        .map_err(|setup_error| Error { code: Code::CouldNotRun, ..refused(setup_error) })?;
    let pending = consenting.begin(&callback).await;
    if let Some(inspection) = &access.service.inspection {
        let reached = pending.as_ref().map(|_| SignInState::Waiting);
        inspection.note_sign_in(&name, reached, consenting.take_exchanges());
    }
    let pending = pending.map_err(refused)?;
    let beginning = PendingConsentState {
        workspace: access.workspace.clone(),
        actor: access.name.clone(),
        account: name,
        connector: version.connector,
        version: version.version,
    };
    let mut sql = access.service.store.write().await?;
    let slot = Slot { workspace: "", kind: Kind::Consent, name: &hash(&pending.state) };
    let text = json!([beginning, pending.to_text().expose_secret()]).to_string();
    sql.seal(access.service.keys()?, slot, &text, Some(Time::now().plus(CONSENT_TTL).0)).await?;
    sql.commit().await?;
    Ok(ProviderPage { url: pending.page.into() })
}

/// Forgets the grants, and frees every credential but a generated password from its origins.
pub async fn withdraw(access: Access<Manage>, AccountName { name }: AccountName) -> Result<()> {
    declared::one(&access, &name).await?;
    let service = &access.service;
    let workspace = &access.workspace;
    let lease = Lease::take(service, workspace, &name).await?;
    let mut sql = access.change().await?;
    let mut stored = grants::read(service, &mut sql, workspace, &name).await?;
    stored.forget_grants();
    stored.unpin_all_but(
        sql.unseal(service.keys()?, Slot { workspace, kind: Kind::Password, name: &name })
            .await?
            .as_ref(),
    );
    lease.write_in(&mut sql, &stored).await?;
    access.audit(&mut sql, "test_account.consent_delete", &name, json!({})).await?;
    super::changes::changed(&access, &mut sql, &name).await?;
    Ok(sql.commit().await?)
}

impl Service {
    /// The provider's callback. It needs no session: its credential is `state`, which
    /// only an admin was given and which works once.
    pub async fn finish_consent(self: &Arc<Self>, state: &str, query: &str) -> Result<Consented> {
        let unknown = || {
            let message = format!(
                "This sign-in has already been used, or was not started here in the last {}",
                words::duration(CONSENT_TTL)
            );
            Error::new(Code::BadRequest, message).fix("Open the consent link again.")
        };
        let slot = Slot { workspace: "", kind: Kind::Consent, name: &hash(state) };
        // Read first, so that strangers cannot keep the writer busy.
        self.store.read().await?.unseal(self.keys()?, slot).await?.ok_or_else(unknown)?;
        let mut sql = self.store.write().await?;
        let text = sql.unseal_once(self.keys()?, slot, Time::now().0).await?.ok_or_else(unknown)?;
        sql.commit().await?;
        let (PendingConsentState { workspace, actor, account, connector, version }, pending): (
            _,
            String,
        ) = serde_json::from_str(text.expose_secret())?;

        let caller = Caller { workspace, ..self.operator("consent", &actor) };
        let jobs = Jobs::of(&caller).await?;
        let version = caller.read().await?.version(&caller.workspace, &connector, version).await?;
        let job = jobs.job(&version.ok_or_else(unknown)?);
        let job = job.signed_in_as(&account).unwrap_or(job);
        let pending = PendingConsent::from_text(&pending)
            .filter(|_| job.connector.auth.as_ref().is_some_and(|auth| auth.name == account));
        let consenting = ConsentFlow::new(&job, jobs.new_redactor()).map_err(refused)?;
        let finished = consenting.finish(pending.ok_or_else(unknown)?, query).await;
        if let Some(inspection) = &self.inspection {
            let reached = finished.as_ref().map(|_| SignInState::SignedIn);
            inspection.note_sign_in(&account, reached, consenting.take_exchanges());
        }
        let is_refreshable = finished.map_err(refused)?;
        let mut sql = caller.change().await?;
        caller
            .audit(&mut sql, "test_account.consent", &account, json!({ "connector": connector }))
            .await?;
        super::changes::changed(&caller, &mut sql, &account).await?;
        sql.commit().await?;
        Ok(Consented { workspace: caller.workspace, account, is_refreshable })
    }
}
