//! What changed between a run and the last good one before it.

use schemars::JsonSchema;
use serde::Serialize;
use toolvouch_core::analysis::run_changes::{self, RunChange};

use super::{RunId, ended, find};
use crate::auth::access::Read;
use crate::{Access, Result, Time};

/// Each connector's last good run may be a different one, whose whole report must be read.
const MAX_CONNECTORS: usize = 50;

#[derive(Serialize, JsonSchema)]
pub struct RunChanges {
    /// For each of the run's connectors that has an earlier good run of the same task, up to 50, the
    /// worst first.
    pub data: Vec<ConnectorChanges>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorChanges {
    pub connector: String,
    pub last_good_run_id: String,
    pub last_good_at: Time,
    pub changes: Vec<RunChange>,
}

pub async fn get(access: Access<Read>, RunId { id }: RunId) -> Result<RunChanges> {
    let (run, _) = find(&access, &id).await?;
    let report = ended(&access, &id).await?;
    let mut connectors: Vec<_> = report.connectors().iter().collect();
    connectors.sort_by_key(|connector| std::cmp::Reverse(connector.verdict()));
    let mut data = Vec::new();
    for new in connectors.into_iter().take(MAX_CONNECTORS) {
        let Some(good) = access.read().await?.last_good_run(&run, &new.name).await? else {
            continue;
        };
        let earlier = ended(&access, &good.id).await?;
        let old = earlier.connectors().iter().find(|old| old.name == new.name);
        data.extend(old.map(|old| ConnectorChanges {
            connector: new.name.clone(),
            last_good_run_id: good.id,
            last_good_at: Time(good.created_at),
            changes: run_changes::between(old, new),
        }));
    }
    Ok(RunChanges { data })
}
