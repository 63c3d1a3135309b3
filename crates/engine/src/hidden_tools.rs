//! Finds tools that a server lists only for a client with roots or sampling.

use std::sync::Arc;

use toolvouch_core::model::catalog::Target;
use toolvouch_core::suite::DEFAULT_CONNECT_TIMEOUT;
use toolvouch_mcp::{Capability, Client, Endpoint, Options};

use crate::record::Record;

/// The capabilities with which the server would list all of `missing`. It is empty if there are none.
pub async fn required_capabilities(
    record: &Record<'_>,
    endpoint: &Endpoint,
    missing: &[&Target],
) -> &'static [Capability] {
    if !lists_all(record, endpoint, missing, Capability::ALL).await {
        return &[];
    }
    for one in Capability::ALL.chunks(1) {
        if lists_all(record, endpoint, missing, one).await {
            return one;
        }
    }
    Capability::ALL
}

async fn lists_all(
    record: &Record<'_>,
    endpoint: &Endpoint,
    targets: &[&Target],
    extra_capabilities: &'static [Capability],
) -> bool {
    let connector = record.connector;
    let timeout = connector.connect_timeout.unwrap_or(DEFAULT_CONNECT_TIMEOUT);
    let options = Options { extra_capabilities, ..Options::new(connector.protocol, timeout) };
    let Ok(client) = Client::connect(endpoint, options, &Arc::default()).await else {
        return false;
    };
    let listing = client.list(connector.timeout).await;
    client.close().await;
    listing.failure.is_none()
        && targets.iter().all(|target| listing.catalog.list_lacking(target).is_none())
}
