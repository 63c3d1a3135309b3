//! The suite file that a node follows, as it was last read.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;
use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::suite::ConnectorConfig;
use toolvouch_engine::Job;
use toolvouch_engine::files::variables::LocalVariables;

pub(crate) type Stamp = (PathBuf, Option<(SystemTime, u64)>);

pub struct FollowedSuite {
    pub path: PathBuf,
    pub(crate) state: tokio::sync::Mutex<(Vec<Stamp>, Arc<LoadedSuite>)>,
}

#[derive(Clone, Default)]
pub struct LoadedSuite {
    pub connectors: HashMap<String, ConnectorConfig>,
    /// Under `inspect`, the connectors as the command line would run them.
    pub jobs: HashMap<String, Job>,
    /// As they are written, credentials included.
    pub accounts: HashMap<String, Value>,
    pub variables: LocalVariables,
    /// From the lock file beside it.
    pub baselines: HashMap<String, Arc<Snapshot>>,
    /// Why the file cannot be used as it is now. `connectors` are then its last good ones.
    pub problem: Option<String>,
}

impl FollowedSuite {
    pub fn new(path: PathBuf) -> Self {
        Self { path, state: Default::default() }
    }
}
