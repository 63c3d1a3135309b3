//! Arguments that make a wrong calculation show. With 1 and 0, most wrong formulas give the right
//! answer.

use serde_json::{Map, Value};

use crate::analysis::feeding::names;
use crate::schema::parameters::{self, Field};
use crate::suite::placeholders;

const DOMAIN: &str = "@example.com";
const NUMBERS: [u8; 4] = [3, 7, 10, 4];
/// Neither has daylight saving time, so their difference is the same all year.
const TIME_ZONES: [&str; 2] = ["Asia/Tokyo", "Africa/Nairobi"];
const NOT_AMOUNTS: &str = "index offset skip page limit size max depth line duration delay sleep wait timeout ms \
    second step";

pub fn telling_arguments(schema: &Value, args: &Map<String, Value>) -> Map<String, Value> {
    let mut numbers = NUMBERS.into_iter().cycle();
    let mut zones = TIME_ZONES.into_iter().cycle();
    let mut telling = args.clone();
    for field in
        parameters::fields(schema).iter().filter(|field| !field.is_list && field.choices.is_empty())
    {
        let value: Option<Value> = match args.get(&field.name) {
            Some(_) if field.kind == "string" && names::has_word("timezone tz", &field.name) => {
                zones.next().map(Into::into)
            }
            Some(given) if is_amount(field) && *given == 1 => numbers.next().map(Into::into),
            _ if is_amount(field) && schema["properties"][&field.name]["default"] == 0 => {
                numbers.next().map(Into::into)
            }
            _ => None,
        };
        let mut changed = telling.clone();
        changed.extend(value.map(|value| (field.name.clone(), value)));
        if parameters::allows(schema, &changed) {
            telling = changed;
        }
    }
    telling
}

fn is_amount(field: &Field) -> bool {
    field.is_number() && !names::is_id(&field.name) && !names::has_word(NOT_AMOUNTS, &field.name)
}

/// Reports hide every email address, and a suite is written from a report. With `{{uuid}}` before
/// the `@` a made-up address is not hidden, and each run has a new one.
pub fn with_new_addresses(call: &Value) -> Value {
    match call {
        Value::String(text) if text.ends_with(DOMAIN) && !text.contains(' ') => {
            format!("{{{{{}}}}}{DOMAIN}", placeholders::UUID).into()
        }
        Value::Array(items) => items.iter().map(with_new_addresses).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), with_new_addresses(field))).collect()
        }
        other => other.clone(),
    }
}
