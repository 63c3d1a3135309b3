//! What the rules about schemas share.

use jsonschema::{Draft, ValidationError};
use serde_json::Value;

pub(super) const INPUT: &str = "/inputSchema";

/// The tool's input and output schemas, each after its pointer.
pub(super) fn roots(tool: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    [INPUT, "/outputSchema"].into_iter().filter_map(|start| Some((start, tool.pointer(start)?)))
}

/// Validates a schema in the draft that it declares, if that is older than 2020-12.
pub(super) fn validate_in_older_draft(root: &Value) -> Option<Result<(), ValidationError<'_>>> {
    match Draft::Draft202012.detect(root) {
        Draft::Draft4 => Some(jsonschema::draft4::meta::validate(root)),
        Draft::Draft6 => Some(jsonschema::draft6::meta::validate(root)),
        Draft::Draft7 => Some(jsonschema::draft7::meta::validate(root)),
        Draft::Draft201909 => Some(jsonschema::draft201909::meta::validate(root)),
        _ => None,
    }
}
