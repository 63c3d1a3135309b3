//! What all operations share.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use toolvouch_core::egress::Destination;
use toolvouch_engine::javascript::{JavaScript, Limits};
use toolvouch_store::{Keyring, Store};

use crate::admission::Admission;
use crate::data::{Data, DataError};
use crate::gateway::ToolLists;
use crate::local_grants::LocalData;
use crate::queue::{self, Task};
use crate::rate::Rates;
use crate::readiness::Readiness;
use crate::stamps::hash;
use crate::suite::FollowedSuite;
use crate::vault::Vaults;
use crate::{Result, upgrade, workspaces};

const ADDRESS: &str = "address";

/// A link to `path` on the server, which a worker can make too.
pub(crate) async fn link(sql: &mut toolvouch_store::Sql, path: &str) -> Result<String> {
    Ok(sql.fact(ADDRESS).await?.unwrap_or_default() + path)
}

pub struct Config {
    pub admin_token: Option<SecretString>,
    pub suite: Option<PathBuf>,
    pub allow_net: Vec<Destination>,
    pub allow_commands: bool,
    pub concurrency: usize,
    pub queue: usize,
    pub requests_per_second: NonZeroU32,
    pub limits: Limits,
    /// Whether it runs schedules and rechecks, or only what it is asked to.
    pub has_timers: bool,
    /// For a service on the user's own machine: grants are theirs, as `toolvouch login` keeps them.
    pub local_data: Option<LocalData>,
}

impl Config {
    pub const CONCURRENCY: u16 = 16;
    pub const QUEUE: u16 = 128;
    pub const REQUESTS_PER_SECOND: NonZeroU32 = NonZeroU32::new(500).expect("it is not zero");
}

impl Default for Config {
    fn default() -> Self {
        Self {
            admin_token: None,
            suite: None,
            allow_net: Vec::new(),
            allow_commands: false,
            concurrency: Self::CONCURRENCY.into(),
            queue: Self::QUEUE.into(),
            requests_per_second: Self::REQUESTS_PER_SECOND,
            limits: Limits::default(),
            has_timers: true,
            local_data: None,
        }
    }
}

pub struct Service {
    pub(crate) store: Store,
    /// None for a command that touches no sealed data.
    keys: Option<Keyring>,
    pub(crate) admin_token_hash: Option<String>,
    pub(crate) allow_net: Vec<Destination>,
    pub(crate) allow_commands: bool,
    pub(crate) local_data: Option<LocalData>,
    pub(crate) javascript: Arc<JavaScript>,
    pub(crate) admission: Admission,
    pub(crate) rates: Rates,
    pub(crate) readiness: Readiness,
    pub(crate) vaults: Vaults,
    pub(crate) suite: Option<FollowedSuite>,
    pub(crate) tool_lists: ToolLists,
    /// The id of each run as it gains events on this node.
    pub(crate) run_activity: broadcast::Sender<String>,
    /// Work that outlives its request, and that a stop waits for.
    pub(crate) tasks: TaskTracker,
    pub(crate) has_timers: bool,
    pub(crate) concurrency: usize,
    pub(crate) queue: usize,
    /// A job was queued on this node, or one has ended.
    pub(crate) work_waits: Notify,
    /// No more jobs are claimed.
    pub(crate) winding_down: CancellationToken,
    /// Those under way are handed back.
    pub(crate) stopping: CancellationToken,
}

impl Service {
    pub async fn open(data: &Data, config: Config) -> std::result::Result<Arc<Self>, DataError> {
        let (store, keys) = data.open_with_keys().await?;
        Self::new(data, store, Some(keys), config).await
    }

    /// Starts its work in the background. `address` is what links to the server begin with, if this node knows.
    pub async fn begin_work(self: &Arc<Self>, address: Option<&str>) -> Result<()> {
        upgrade::finish(&self.store).await?;
        self.follow_suite(address.is_some()).await?;
        let mut sql = self.store.write().await?;
        if let Some(address) = address {
            sql.set_fact(ADDRESS, address.trim_end_matches('/')).await?;
        }
        queue::add(&mut sql, &Task::Retention, false).await?;
        sql.commit().await?;
        self.tasks.spawn(queue::worker::run(self.clone()));
        Ok(())
    }

    /// Claims no more jobs.
    pub fn wind_down(&self) {
        self.winding_down.cancel();
    }

    /// Enough to manage tokens, with no key and no work in the background.
    pub async fn for_tokens(data: &Data) -> std::result::Result<Arc<Self>, DataError> {
        Self::new(data, data.open_store().await?, None, Config::default()).await
    }

    async fn new(
        data: &Data,
        store: Store,
        keys: Option<Keyring>,
        mut config: Config,
    ) -> std::result::Result<Arc<Self>, DataError> {
        let mut sql = store.write().await?;
        sql.add_workspace(workspaces::new_row(workspaces::DEFAULT)).await?;
        sql.commit().await?;
        // For the calls that callers wait for, and as many again for jobs.
        config.limits.sandbox.running_workers = 2 * config.concurrency;
        Ok(Arc::new(Self {
            store,
            keys,
            admin_token_hash: config.admin_token.map(|token| hash(token.expose_secret().trim())),
            allow_net: config.allow_net,
            allow_commands: config.allow_commands,
            local_data: config.local_data,
            javascript: Arc::new(JavaScript::new(config.limits, |warning| tracing::warn!("{warning}"))),
            admission: Admission::new(config.concurrency, config.queue),
            rates: Rates::new(config.requests_per_second),
            readiness: Readiness::new(data.database_file()),
            vaults: Vaults::default(),
            suite: config.suite.map(FollowedSuite::new),
            tool_lists: ToolLists::default(),
            run_activity: broadcast::channel(256).0,
            tasks: TaskTracker::new(),
            has_timers: config.has_timers,
            concurrency: config.concurrency,
            queue: config.queue,
            work_waits: Notify::new(),
            winding_down: CancellationToken::new(),
            stopping: CancellationToken::new(),
        }))
    }

    pub(crate) fn keys(&self) -> Result<&Keyring> {
        self.keys.as_ref().ok_or_else(|| crate::Error::internal("This process was started with no key"))
    }

    /// Gives its jobs `grace` to end, and hands those that do not back to the queue.
    pub async fn stop(&self, grace: Duration) {
        const TO_RECORD_THE_REST: Duration = Duration::from_secs(5);
        self.wind_down();
        self.tasks.close();
        let _ = tokio::time::timeout(grace, self.tasks.wait()).await;
        self.stopping.cancel();
        let _ = tokio::time::timeout(TO_RECORD_THE_REST, async {
            self.tasks.wait().await;
            self.store.close().await;
        })
        .await;
    }
}
