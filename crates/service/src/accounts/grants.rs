//! An account's grants in the database, under a lock that holds across nodes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use secrecy::ExposeSecret;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_engine::accounts::{GrantStore, LockedGrants, StoredGrants};
use toolvouch_store::Sql;
use toolvouch_store::accounts::AccountLock;
use toolvouch_store::sealed::{Kind, Slot};

use crate::ids::new_id;
use crate::{Code, Error, Result, Service, Time};

/// How long a node that died keeps the others waiting.
const LEASE: Duration = Duration::from_secs(30);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(25);
const MAX_WAIT: Duration = Duration::from_secs(150);

pub(crate) struct DatabaseGrantStore {
    pub service: Arc<Service>,
    pub workspace: String,
    pub account: String,
    /// The connector that a consent would be for.
    pub connector: String,
}

/// Take it before a transaction, and never inside one.
pub(super) struct Lease {
    service: Arc<Service>,
    lock: AccountLock,
    _ends_when_dropped: oneshot::Sender<()>,
}

impl Lease {
    pub async fn take(service: &Arc<Service>, workspace: &str, name: &str) -> Result<Self> {
        let lock = AccountLock {
            workspace: workspace.into(),
            name: name.into(),
            holder: new_id(),
            lease_until: 0,
        };
        let deadline = Instant::now() + MAX_WAIT;
        while Instant::now() < deadline {
            // Read first, so that those who wait do not keep the writer busy.
            if !service
                .store
                .read()
                .await?
                .is_account_locked(workspace, name, Time::now().0)
                .await?
            {
                let mut sql = service.store.write().await?;
                if sql.take_account_lock(renewed(&lock), Time::now().0).await? {
                    let (sender, ended) = oneshot::channel();
                    service.tasks.spawn(renew_lock(service.clone(), lock.clone(), ended));
                    sql.commit().await?;
                    return Ok(Self { service: service.clone(), lock, _ends_when_dropped: sender });
                }
            }
            sleep(RETRY_INTERVAL).await;
        }
        Err(Error::new(Code::Conflict, format!("Another sign-in of `{name}` is still in progress"))
            .fix("Try again."))
    }

    pub async fn write_in(&self, sql: &mut Sql, stored: &StoredGrants) -> Result<()> {
        let AccountLock { workspace, name, .. } = &self.lock;
        if !sql.renew_account_lock(renewed(&self.lock)).await? {
            return Err(Error::new(
                Code::Conflict,
                format!("Another node is now signing in as `{name}`"),
            )
            .fix("Try again."));
        }
        let slot = Slot { workspace, kind: Kind::Grants, name };
        Ok(sql.seal(self.service.keys()?, slot, stored.to_text().expose_secret(), None).await?)
    }
}

fn renewed(lock: &AccountLock) -> AccountLock {
    AccountLock { lease_until: Time::now().plus(LEASE).0, ..lock.clone() }
}

async fn renew_lock(service: Arc<Service>, lock: AccountLock, mut ended: oneshot::Receiver<()>) {
    let set = async |lock| {
        let mut sql = service.store.write().await?;
        sql.renew_account_lock(lock).await?;
        sql.commit().await
    };
    // If the database fails here, the lease runs out by itself.
    while tokio::time::timeout(RENEWAL_INTERVAL, &mut ended).await.is_err() {
        let _ = set(renewed(&lock)).await;
    }
    let _ = set(AccountLock { lease_until: 0, ..lock }).await;
}

pub(super) async fn read(
    service: &Service,
    sql: &mut Sql,
    workspace: &str,
    name: &str,
) -> Result<StoredGrants> {
    let text = sql.unseal(service.keys()?, Slot { workspace, kind: Kind::Grants, name }).await?;
    StoredGrants::from_text(text).map_err(|failure| Error::internal(failure.message))
}

fn internal_failure(error: Error) -> CallFailure {
    CallFailure::new(Cause::Checker, error.message, error.fix.unwrap_or_default())
}

impl GrantStore for DatabaseGrantStore {
    fn lock(&self) -> BoxFuture<'_, std::result::Result<Box<dyn LockedGrants>, CallFailure>> {
        Box::pin(async {
            let lease = Lease::take(&self.service, &self.workspace, &self.account)
                .await
                .map_err(internal_failure)?;
            Ok(Box::new(lease) as Box<dyn LockedGrants>)
        })
    }

    fn how_to_consent(&self) -> BoxFuture<'_, std::result::Result<String, CallFailure>> {
        let Self { service, workspace, account, connector } = self;
        let advising = async move {
            let link =
                super::links::link(&mut service.store.read().await?, workspace, account, connector)
                    .await?;
            Ok(format!(
                "Ask an admin to open {link} and sign in as the test user. This is needed only once."
            ))
        };
        Box::pin(async { advising.await.map_err(internal_failure) })
    }

    fn how_to_unpin(&self) -> String {
        format!(
            "ask an admin to generate a new password, or unpin any other credential with `DELETE /api/test-accounts/{}/consent`",
            self.account
        )
    }
}

impl LockedGrants for Lease {
    fn read(&mut self) -> BoxFuture<'_, std::result::Result<StoredGrants, CallFailure>> {
        let Self { service, lock, .. } = self;
        let reading = async {
            read(service, &mut service.store.read().await?, &lock.workspace, &lock.name).await
        };
        Box::pin(async { reading.await.map_err(internal_failure) })
    }

    fn write<'a>(
        &'a mut self,
        stored: &'a StoredGrants,
    ) -> BoxFuture<'a, std::result::Result<(), CallFailure>> {
        let writing = async {
            let mut sql = self.service.store.write().await?;
            self.write_in(&mut sql, stored).await?;
            Ok(sql.commit().await?)
        };
        Box::pin(async { writing.await.map_err(internal_failure) })
    }
}
