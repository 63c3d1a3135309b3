//! The time, for reports and placeholders.

/// The time in RFC 3339, to the millisecond.
pub fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
