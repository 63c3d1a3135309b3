//! A workspace's secrets, test accounts and rules for errors in memory, for making jobs and for
//! redacting.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use secrecy::{ExposeSecret, SecretString};
use toolvouch_core::analysis::classify::Rules;
use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Variables;
use toolvouch_engine::accounts::Login;
use toolvouch_engine::files::variables::LocalVariables;

use super::pasted_credentials::PastedCredentials;

#[derive(Default)]
pub struct Vaults(pub(crate) Mutex<HashMap<String, Arc<Vault>>>);

pub struct Vault {
    pub(crate) revision: Option<i64>,
    pub(crate) entries: HashMap<String, Entry>,
    /// The definitions of the accounts that were saved, as JSON.
    pub accounts: HashMap<String, String>,
    /// The generated passwords.
    pub logins: HashMap<String, Login>,
    /// Knows every value, whether or not a connector uses it.
    pub(crate) redactor: Arc<Redactor>,
    pub pasted: PastedCredentials,
    /// Their ids.
    pub allowed_uses: HashSet<String>,
    pub rules: Arc<Rules>,
}

pub(crate) struct Entry {
    pub(crate) value: SecretString,
    pub(crate) connectors: Option<Vec<String>>,
    pub(crate) hosts: Option<Vec<Destination>>,
    pub(crate) moved_from: Option<String>,
}

impl Vault {
    /// `account` is the owner of the secrets that an account's literals were moved into.
    fn entry_for(&self, name: &str, connector: &str, account: Option<&str>) -> Option<&Entry> {
        let entry = self.entries.get(name)?;
        let is_the_accounts = account.is_some() && entry.moved_from.as_deref() == account;
        let is_allowed = entry
            .connectors
            .as_ref()
            .is_none_or(|allowed| allowed.iter().any(|name| name == connector));
        (is_allowed || is_the_accounts).then_some(entry)
    }

    pub fn has_secret_for_any_host(
        &self,
        name: &str,
        connector: &str,
        account: Option<&str>,
    ) -> bool {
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
            None if self.account.is_some() => {
                format!(
                    "Ask an admin to set {them} with `PUT /api/secrets/NAME`. A credential that was written into an account is valid only for that account, at the addresses that it had at that time."
                )
            }
            None => format!(
                "Ask an admin to set {them} with `PUT /api/secrets/NAME`. A secret that is limited to `connectors` must name this one."
            ),
        }
    }
}
