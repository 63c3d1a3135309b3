//! Logs as CSV that is safe to open in a spreadsheet.

use serde_json::Value;
use toolvouch_core::json;

/// Each heading, with the pointer to its value.
const COLUMNS: &[(&str, &str)] = &[
    ("id", "/id"),
    ("startedAt", "/startedAt"),
    ("connector", "/connector"),
    ("tool", "/tool"),
    ("version", "/version"),
    ("source", "/source"),
    ("status", "/status"),
    ("durationMs", "/durationMs"),
    ("errorType", "/error/type"),
    ("errorMessage", "/error/message"),
    ("params", "/params"),
    ("result", "/result"),
];

pub fn to_csv(records: &[Value], has_headings: bool) -> csv::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if has_headings {
        let headings: Vec<_> = COLUMNS.iter().map(|(heading, _)| *heading).collect();
        bytes.extend(format!("{}\n", headings.join(",")).into_bytes());
    }
    // A spreadsheet may also split at `;` or a tab, and would then find the start of a formula
    // inside a cell.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut bytes);
    for record in records {
        writer.write_record(COLUMNS.iter().map(|(_, pointer)| cell(record.pointer(pointer))))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(bytes)
}

/// A spreadsheet runs text that starts like a formula.
fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text))
            if text.starts_with(['\t', '\r'])
                || text.trim_start().starts_with(['=', '+', '-', '@']) =>
        {
            format!("'{text}")
        }
        Some(value) => json::to_text(value),
    }
}
