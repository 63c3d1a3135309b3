//! A monitor's stored settings.

use toolvouch_core::suite::{self, Monitor};
use toolvouch_store::monitoring as rows;

use crate::Result;

pub(crate) fn settings_of(row: &rows::Monitor) -> Result<Monitor> {
    Ok(suite::read_monitor(&serde_json::from_str(&row.settings)?)?)
}
