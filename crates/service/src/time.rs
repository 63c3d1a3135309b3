//! Times, as the API writes them.

use std::borrow::Cow;
use std::time::Duration;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Milliseconds since 1970 in the store, and RFC 3339 in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self(Timestamp::now().as_millisecond() + test_clock_offset().unwrap_or(0))
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0 + duration.as_millis() as i64)
    }

    /// `field` is where the caller wrote the length of time.
    pub(crate) fn from_now(field: &str, text: &str) -> crate::Result<Self> {
        let length = humantime::parse_duration(text)
            .ok()
            .filter(|length| !length.is_zero() && *length <= DAY * 366);
        length.map(|length| Self::now().plus(length)).ok_or_else(|| {
            crate::Error::new(crate::Code::Invalid, format!("`{field}` is not a valid duration"))
                .fix("Write one such as `2h` or `7d`, up to a year.")
        })
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self(self.0 - duration.as_millis() as i64)
    }
}

/// The tests move a debug build's clock by the milliseconds in a file. A release build has no such
/// lever.
fn test_clock_offset() -> Option<i64> {
    let file = cfg!(debug_assertions).then(|| std::env::var_os("TOOLVOUCH_TEST_CLOCK"))??;
    std::fs::read_to_string(file).ok()?.parse().ok()
}

impl std::fmt::Display for Time {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.3}", Timestamp::from_millisecond(self.0).unwrap_or_default())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let time = text.parse::<Timestamp>().or_else(|_| format!("{text}T00:00Z").parse());
        time.map(|time| Self(time.as_millisecond())).map_err(|_| {
            serde::de::Error::custom(
                "expected a time with its zone, such as 2026-01-15T10:30:00Z, or a date",
            )
        })
    }
}

impl JsonSchema for Time {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}
