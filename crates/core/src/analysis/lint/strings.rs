//! Visits all the text in a definition. Defaults, choices and keys reach the model too.

use serde_json::Value;

use crate::json;

pub(super) fn visit_strings(value: &Value, place: &str, visit: &mut impl FnMut(&str, &str)) {
    match value {
        Value::String(text) => visit(text, place),
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| visit_strings(item, &format!("{place}/{at}"), visit));
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let place = json::pointer(place, key);
                visit(key, &place);
                visit_strings(field, &place, visit);
            }
        }
        _ => {}
    }
}
