//! A workspace's secrets, test accounts and rules for errors in memory, for making jobs and for redacting.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use secrecy::{ExposeSecret, SecretString};
use toolvouch_core::classify::Rules;
use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Variables;
use toolvouch_engine::accounts::Login;
use toolvouch_engine::variables::LocalVariables;
use toolvouch_store::sealed::Kind;

use crate::pasted_credentials::PastedCredentials;
use crate::secrets::Secret;
use crate::{Caller, Result, Service, lock};

#[derive(Default)]
pub struct Vaults(Mutex<HashMap<String, Arc<Vault>>>);

pub struct Vault {
    revision: Option<i64>,
    entries: HashMap<String, Entry>,
    /// The definitions of the accounts that were saved, as JSON.
    pub accounts: HashMap<String, String>,
    /// The generated passwords.
    pub logins: HashMap<String, Login>,
    /// Knows every value, whether or not a connector uses it.
    redactor: Arc<Redactor>,
    pub pasted: PastedCredentials,
    /// Their ids.
    pub allowed_uses: HashSet<String>,
    pub rules: Arc<Rules>,
}

struct Entry {
    value: SecretString,
    connectors: Option<Vec<String>>,
    hosts: Option<Vec<Destination>>,
    moved_from: Option<String>,
}

impl Service {
    pub(crate) async fn vault(&self, workspace: &str) -> Result<Arc<Vault>> {
        let mut sql = self.store.read().await?;
        loop {
            let revision = sql.workspace(workspace).await?.map(|row| row.secrets_revision);
            if let Some(kept) = lock(&self.vaults.0).get(workspace).filter(|kept| kept.revision == revision) {
                return Ok(kept.clone());
            }
            let mut values: HashMap<_, _> =
                sql.unseal_all(self.keys()?, workspace, Kind::Secret).await?.into_iter().collect();
            let mut passwords: HashMap<_, _> =
                sql.unseal_all(self.keys()?, workspace, Kind::Password).await?.into_iter().collect();
            let redactor = Redactor::default();
            let mut pasted = PastedCredentials::default();
            for value in values.values().chain(passwords.values()) {
                redactor.add_secret(value.expose_secret());
                pasted.add(value.expose_secret());
            }
            let allowed_uses = sql.allowed_use_ids(workspace).await?.into_iter().collect();
            let (mut accounts, mut logins) = (HashMap::new(), HashMap::new());
            for row in sql.accounts(workspace).await? {
                let login = row.username.zip(passwords.remove(&row.name));
                logins.extend(
                    login.map(|(username, password)| (row.name.clone(), Login { username, password })),
                );
                accounts.extend(row.definition.map(|definition| (row.name, definition)));
            }
            let secrets =
                sql.secrets(workspace, None, i32::MAX as usize).await?.into_iter().map(Secret::from);
            let entries = secrets.filter_map(|Secret { name, connectors, hosts, moved_from, .. }| {
                let hosts =
                    hosts.map(|hosts| hosts.iter().flat_map(|host| Destination::parse(host)).collect());
                let value = values.remove(&name)?;
                Some((name, Entry { value, connectors, hosts, moved_from }))
            });
            let rules = Arc::new(crate::health::rules::compile(&sql.rules(workspace).await?));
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

impl Vault {
    /// `account` is the owner of the secrets that an account's literals were moved into.
    fn entry_for(&self, name: &str, connector: &str, account: Option<&str>) -> Option<&Entry> {
        let entry = self.entries.get(name)?;
        let is_the_accounts = account.is_some() && entry.moved_from.as_deref() == account;
        let is_allowed =
            entry.connectors.as_ref().is_none_or(|allowed| allowed.iter().any(|name| name == connector));
        (is_allowed || is_the_accounts).then_some(entry)
    }

    pub fn has_secret_for_any_host(&self, name: &str, connector: &str, account: Option<&str>) -> bool {
        self.entry_for(name, connector, account).is_some_and(|entry| entry.hosts.is_none())
    }

    pub fn new_redactor(&self) -> Arc<Redactor> {
        Arc::new(Redactor::on_top_of(self.redactor.clone()))
    }
}

/// What one connector may use of a vault.
#[derive(Clone)]
pub struct ConnectorVariables {
    pub vault: Arc<Vault>,
    pub connector: String,
    /// For a connector of the suite file, the server's own environment. It is looked at first.
    pub local: Option<LocalVariables>,
    /// For filling an account in: the owner of the secrets that its literals were moved into.
    pub account: Option<String>,
}

impl ConnectorVariables {
    fn local(&self, name: &str) -> Option<String> {
        self.local.as_ref()?.get(name)
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.vault.entry_for(name, &self.connector, self.account.as_deref())
    }
}

impl Variables for ConnectorVariables {
    fn get(&self, name: &str) -> Option<String> {
        self.local(name).or_else(|| Some(self.entry(name)?.value.expose_secret().to_owned()))
    }

    fn hosts_of(&self, name: &str) -> Option<&[Destination]> {
        self.entry(name).filter(|_| self.local(name).is_none())?.hosts.as_deref()
    }

    fn how_to_set(&self, them: &str) -> String {
        match &self.local {
            Some(local) => local.how_to_set(them),
            None if self.account.is_some() => format!(
                "Have an admin set {them} with `PUT /api/secrets/NAME`. A credential that was written into an account holds only for that account, at the addresses that it had then."
            ),
            None => format!(
                "Have an admin set {them} with `PUT /api/secrets/NAME`. A secret that is limited to `connectors` must name this one."
            ),
        }
    }
}
