//! A connector, with the settings of the environment that it runs in.

use std::sync::Arc;

use toolvouch_core::analysis::classify::Rules;
use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::egress::Destination;
use toolvouch_core::suite::{ConnectorConfig, Variables};
use toolvouch_mcp::oauth::{GrantStore, Login};
use toolvouch_net::Guard;

use crate::setup_error::SetupError;
use crate::sink::Sink;

#[derive(Clone)]
pub struct Job {
    pub connector: ConnectorConfig,
    /// Where its `${NAME}`s are looked up.
    pub variables: Arc<dyn Variables>,
    pub version: Option<u32>,
    /// Whether a session of it keeps what went over the wire.
    pub keeps_transcript: bool,
    /// Private hosts that are open to it, beside its own `allow_net`.
    pub opened: Vec<Destination>,
    /// The operator did not choose the `url`, so it must pass the egress guard.
    pub is_url_guarded: bool,
    /// Why it cannot run at all.
    pub obstacle: Option<SetupError>,
    /// The operator's own rules for errors.
    pub rules: Arc<Rules>,
    pub sink: Option<Sink>,
    /// Its sink gets a snapshot when it opens.
    pub follows_drift: bool,
    /// For its test account, if it has one.
    pub account_context: Option<AccountContext>,
    /// What it offered when its lock file was written.
    pub baseline: Option<Arc<Snapshot>>,
    /// Its suite has a lock file, which should have a `baseline` for it.
    pub is_locked: bool,
    /// The processes that its command leaves running are found and ended.
    pub ends_leftovers: bool,
}

impl Job {
    /// A connector of the user's own.
    pub fn local(connector: ConnectorConfig, variables: Arc<dyn Variables>) -> Self {
        Self {
            connector,
            variables,
            version: None,
            keeps_transcript: false,
            opened: Vec::new(),
            is_url_guarded: false,
            obstacle: None,
            rules: Arc::default(),
            sink: None,
            follows_drift: false,
            account_context: None,
            baseline: None,
            is_locked: false,
            ends_leftovers: false,
        }
    }

    /// The egress guard for its URLs, if the operator did not choose them.
    pub(crate) fn guard(&self) -> Option<Guard> {
        self.is_url_guarded.then(|| Guard::new(self.opened.clone()))
    }
}

/// What the place where a job runs supplies for its test account.
#[derive(Clone)]
pub struct AccountContext {
    pub grants: Arc<dyn GrantStore>,
    /// Where the account's own `${NAME}`s are looked up, if not where the connector's are.
    pub variables: Option<Arc<dyn Variables>>,
    /// For an account that declares no password: the one that was generated, or the fix.
    pub generated: Result<Login, String>,
}
