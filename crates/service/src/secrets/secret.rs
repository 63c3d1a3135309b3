//! A secret, without its value.

use heck::ToShoutySnakeCase;
use schemars::JsonSchema;
use serde::Serialize;
use toolvouch_store::sealed as rows;

use crate::{Code, Error, Result, Time};

const MAX_VALUE_LENGTH: usize = 64 * 1024;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Secret {
    pub name: String,
    /// The only connectors that may use it. Null: any.
    pub connectors: Option<Vec<String>>,
    /// The only hosts that it is sent to. Null: any.
    pub hosts: Option<Vec<String>>,
    /// The connector or the test account in which it was written as a literal.
    pub moved_from: Option<String>,
    pub updated_at: Time,
}

impl From<rows::Secret> for Secret {
    fn from(row: rows::Secret) -> Self {
        // A limit that cannot be read allows nothing.
        let list =
            |text: Option<String>| text.map(|text| serde_json::from_str(&text).unwrap_or_default());
        Self {
            name: row.name,
            connectors: list(row.connectors),
            hosts: list(row.hosts),
            moved_from: row.moved_from,
            updated_at: Time(row.updated_at),
        }
    }
}

pub(crate) fn check_value(value: &str) -> Result<()> {
    match (1..=MAX_VALUE_LENGTH).contains(&value.len()) {
        true => Ok(()),
        false => Err(Error::new(
            Code::Invalid,
            format!("A secret's value must have from 1 byte to {} KiB", MAX_VALUE_LENGTH / 1024),
        )),
    }
}

/// What to call the secret for a credential that was written into a connector.
pub fn secret_name(connector: &str, setting: &str) -> String {
    let name = format!("{connector} {setting}").to_shouty_snake_case();
    name.chars()
        .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' })
        .take(100)
        .chain(name.is_empty().then_some('_'))
        .collect()
}
