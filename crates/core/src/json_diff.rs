//! The differences between two JSON values, such as two versions of a connector.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use similar::TextDiff;

use crate::json;

/// Past this the rest is given as one change, of the value that holds it.
const MAX_CHANGES: usize = 1_000;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    /// A JSON pointer.
    pub path: String,
    /// Absent if the value was added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Absent if the value was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// A unified diff, if both values are multi-line text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

pub fn between(before: &Value, after: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    collect(String::new(), Some(before), Some(after), &mut changes);
    changes
}

fn collect(path: String, before: Option<&Value>, after: Option<&Value>, changes: &mut Vec<Change>) {
    let start = changes.len();
    match (before, after) {
        (Some(before), Some(after)) if json::equal(before, after) => return,
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                collect(json::pointer(&path, key), before.get(key), after.get(key), changes);
                if changes.len() > MAX_CHANGES {
                    break;
                }
            }
        }
        (Some(Value::Array(before)), Some(Value::Array(after))) => {
            for at in 0..before.len().max(after.len()) {
                collect(format!("{path}/{at}"), before.get(at), after.get(at), changes);
                if changes.len() > MAX_CHANGES {
                    break;
                }
            }
        }
        _ => {}
    }
    if changes.len() == start || changes.len() > MAX_CHANGES {
        changes.truncate(start);
        let diff =
            before.and_then(Value::as_str).zip(after.and_then(Value::as_str)).and_then(line_diff);
        changes.push(Change { path, before: before.cloned(), after: after.cloned(), diff });
    }
}

fn line_diff((before, after): (&str, &str)) -> Option<String> {
    // Diffing takes quadratic time at worst.
    const MAX_LINES: usize = 10_000;
    let lines = before.lines().count() + after.lines().count();
    (3..=MAX_LINES).contains(&lines).then(|| {
        TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn names_each_leaf_that_differs() {
        let changes = super::between(
            &json!({ "a": [1, 2], "same": 1.0, "gone": null, "code": "x\ny\n" }),
            &json!({ "a": [1, 3, 4], "same": 1, "code": "x\nz\n" }),
        );
        let expected = json!([
            { "path": "/a/1", "before": 2, "after": 3 },
            { "path": "/a/2", "after": 4 },
            { "path": "/gone", "before": null },
            { "path": "/code", "before": "x\ny\n", "after": "x\nz\n", "diff": "@@ -1,2 +1,2 @@\n x\n-y\n+z\n" },
        ]);
        assert_eq!(json!(changes), expected);
    }

    #[test]
    fn many_changes_become_one_of_their_parent() {
        let changes =
            super::between(&json!({ "list": vec![0; 5000] }), &json!({ "list": vec![1; 5000] }));
        assert_eq!(changes.iter().map(|change| &change.path).collect::<Vec<_>>(), ["/list"]);
    }
}
