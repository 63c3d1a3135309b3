//! A connector, with the settings of the environment that it runs in.

use std::collections::HashMap;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use toolvouch_core::analysis::classify::Rules;
use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::egress::Destination;
use toolvouch_core::model::app::PictureSize;
use toolvouch_core::model::host_profile::HostClient;
use toolvouch_core::suite::{Ask, ConnectorConfig, Source, Variables};
use toolvouch_mcp::WireListener;
use toolvouch_mcp::oauth::{GrantStore, Login};
use toolvouch_net::Guard;

use crate::environment::{Environment, TemporaryGrants};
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
    /// It gets what goes over the wire as it happens, in place of a transcript.
    pub wire_listener: Option<WireListener>,
    /// Private hosts that are open to it, beside its own `allow_net`.
    pub opened: Vec<Destination>,
    /// The operator did not choose the `url`, so it must pass the egress guard.
    pub is_url_guarded: bool,
    /// Why it cannot run at all.
    pub obstacle: Option<SetupError>,
    /// Why a model cannot be used, by its name. The connector itself still runs.
    pub model_obstacles: HashMap<String, SetupError>,
    /// The operator's own rules for errors.
    pub rules: Arc<Rules>,
    pub sink: Option<Sink>,
    /// Its sink gets a snapshot when it opens.
    pub follows_drift: bool,
    /// For its test account and those of its identities, by the account's name.
    pub account_contexts: HashMap<String, AccountContext>,
    /// The identity that it acts as, if that is not the connector's own.
    pub identity: Option<String>,
    /// Once this is cancelled, only cleanup is run.
    pub interrupt: CancellationToken,
    /// It is made when the job is about to run.
    pub environment: Option<Arc<Environment>>,
    /// What it offered when its lock file was written.
    pub baseline: Option<Arc<Snapshot>>,
    /// Its suite has a lock file, which should have a `baseline` for it.
    pub is_locked: bool,
    /// The processes that its command leaves running are found and ended.
    pub ends_leftovers: bool,
    /// It connects with this host's revision and capabilities.
    pub host: Option<HostClient>,
    /// The client capabilities that its suite relies on. It is set when the job is about to run.
    pub capabilities_used: Vec<&'static str>,
    pub picture_size: PictureSize,
    /// For a review, which lists the asks even if it does not run them.
    pub written_asks: Vec<Ask>,
}

impl Job {
    /// A connector of the user's own.
    pub fn local(connector: ConnectorConfig, variables: Arc<dyn Variables>) -> Self {
        Self {
            connector,
            variables,
            version: None,
            keeps_transcript: false,
            wire_listener: None,
            opened: Vec::new(),
            is_url_guarded: false,
            obstacle: None,
            model_obstacles: HashMap::new(),
            rules: Arc::default(),
            sink: None,
            follows_drift: false,
            account_contexts: HashMap::new(),
            identity: None,
            interrupt: CancellationToken::new(),
            environment: None,
            baseline: None,
            is_locked: false,
            ends_leftovers: false,
            host: None,
            capabilities_used: Vec::new(),
            picture_size: PictureSize::default(),
            written_asks: Vec::new(),
        }
    }

    /// Makes its environment, unless it has one.
    pub(crate) fn prepare(&mut self) {
        if self.environment.is_some() {
            return;
        }
        if matches!(&self.connector.source, Some(Source::Url(source)) if source.is_on_a_free_port())
        {
            for context in self.account_contexts.values_mut() {
                context.grants = Arc::new(TemporaryGrants::default());
            }
        }
        let environment = Environment::new(&mut self.connector).unwrap_or_else(|error| {
            let message = format!("A temporary folder or a local port could not be made: {error}");
            let fix =
                "Check that `TMPDIR` can be written, and that programs may listen on 127.0.0.1.";
            self.obstacle.get_or_insert(SetupError::new(message, fix));
            Environment::default()
        });
        if matches!(self.connector.source, Some(Source::Code(_) | Source::Npm(_))) {
            let addresses = environment.upstreams.values().map(|server| server.address.to_string());
            self.opened.extend(addresses.filter_map(|address| Destination::parse(&address).ok()));
        }
        self.environment = Some(Arc::new(environment));
    }

    /// For a further session, with no fixtures. `None` is the connector's own identity.
    pub fn as_identity(&self, name: Option<&str>) -> Self {
        Self {
            connector: self.connector.as_identity(name),
            identity: name.map(str::to_owned),
            ..self.clone()
        }
    }

    /// Itself or one of its identities, if that signs in as this account.
    pub fn signed_in_as(&self, account: &str) -> Option<Self> {
        let identities = self
            .connector
            .identities
            .iter()
            .map(|identity| (Some(identity.name.as_str()), &identity.auth));
        let mut all = [(None, &self.connector.auth)].into_iter().chain(identities);
        let (identity, _) =
            all.find(|(_, auth)| auth.as_ref().is_some_and(|auth| auth.name == account))?;
        Some(self.as_identity(identity))
    }

    pub(crate) fn account_context(&self) -> Option<&AccountContext> {
        self.account_contexts.get(&self.connector.auth.as_ref()?.name)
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
