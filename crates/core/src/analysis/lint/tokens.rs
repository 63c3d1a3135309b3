//! Estimates how much of a model's context tool definitions use.

use serde_json::Value;

use crate::model::catalog::Catalog;
use crate::{json, words};

pub fn tokens_of_tools(catalog: &Catalog) -> usize {
    catalog.tools.items.iter().map(tokens_of).sum()
}

/// Counts only the parts that a client passes on to the model.
pub(super) fn tokens_of(tool: &Value) -> usize {
    let parts = ["name", "description", "inputSchema"].into_iter().filter_map(|key| tool.get(key));
    words::tokens(parts.map(|part| json::to_text(part).len()).sum())
}
