//! The gateway's cache of tool lists.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Instant;

use serde_json::Value;

/// The workspace, the connector, and the number and time of its version.
type ListKey = (String, String, i64, i64);

#[derive(Default)]
pub(crate) struct ToolLists(pub(crate) Mutex<HashMap<ListKey, (Instant, Vec<Value>)>>);
