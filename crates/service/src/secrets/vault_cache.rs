//! Loads a workspace's vault, and keeps it until it changes.

use std::collections::HashMap;
use std::sync::Arc;

use secrecy::ExposeSecret;
use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_engine::accounts::Login;
use toolvouch_store::sealed::Kind;

use super::pasted_credentials::PastedCredentials;
use super::secret::Secret;
use super::vault::{Entry, Vault};
use crate::{Caller, Result, Service, lock};

impl Service {
    pub(crate) async fn vault(&self, workspace: &str) -> Result<Arc<Vault>> {
        let mut sql = self.store.read().await?;
        loop {
            let revision = sql.workspace(workspace).await?.map(|row| row.secrets_revision);
            if let Some(stored) =
                lock(&self.vaults.0).get(workspace).filter(|stored| stored.revision == revision)
            {
                return Ok(stored.clone());
            }
            let mut values: HashMap<_, _> =
                sql.unseal_all(self.keys()?, workspace, Kind::Secret).await?.into_iter().collect();
            let mut passwords: HashMap<_, _> = sql
                .unseal_all(self.keys()?, workspace, Kind::Password)
                .await?
                .into_iter()
                .collect();
            let redactor = Redactor::default();
            let mut pasted = PastedCredentials::default();
            for value in values.values().chain(passwords.values()) {
                redactor.add_secret(value.expose_secret());
                pasted.add(value.expose_secret());
            }
            let allowed_uses = sql.allowed_use_ids(workspace).await?.into_iter().collect();
            let mut accounts = HashMap::new();
            let mut logins = HashMap::new();
            for row in sql.accounts(workspace).await? {
                let login = row.username.zip(passwords.remove(&row.name));
                logins.extend(
                    login.map(|(username, password)| {
                        (row.name.clone(), Login { username, password })
                    }),
                );
                accounts.extend(row.definition.map(|definition| (row.name, definition)));
            }
            let secrets = sql
                .secrets(workspace, None, i32::MAX as usize)
                .await?
                .into_iter()
                .map(Secret::from);
            let entries =
                secrets.filter_map(|Secret { name, connectors, hosts, moved_from, .. }| {
                    let hosts = hosts.map(|hosts| {
                        hosts.iter().flat_map(|host| Destination::parse(host)).collect()
                    });
                    let value = values.remove(&name)?;
                    Some((name, Entry { value, connectors, hosts, moved_from }))
                });
            let rules =
                Arc::new(crate::health::custom_rules::compile(&sql.rules(workspace).await?));
            // The next round uses it only if no secret changed while it was read.
            let vault = Vault {
                revision,
                entries: entries.collect(),
                accounts,
                logins,
                redactor: Arc::new(redactor),
                pasted,
                allowed_uses,
                rules,
            };
            lock(&self.vaults.0).insert(workspace.to_owned(), Arc::new(vault));
        }
    }
}

impl Caller {
    /// It takes a connection of its own, so call it before a transaction begins.
    pub(crate) async fn vault(&self) -> Result<Arc<Vault>> {
        self.service.vault(&self.workspace).await
    }
}
