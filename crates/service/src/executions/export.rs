//! Logs as a file, written a page at a time.

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use serde_json::Value;
use toolvouch_core::json;
use toolvouch_store::executions::Filter;

use super::export_format::ExportFormat;
use super::{ExportExecutions, fetch};
use crate::auth::access::Read;
use crate::{Access, Caller, Error, Result};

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

pub struct Export {
    pub format: ExportFormat,
    pub chunks: BoxStream<'static, Result<Vec<u8>>>,
}

pub async fn export(access: Access<Read>, input: ExportExecutions) -> Result<Export> {
    let format = input.format;
    let start = (Caller::clone(&access), Some(input.filter()?));
    let chunks =
        stream::try_unfold(start, move |(caller, filter): (Caller, Option<Filter>)| async move {
            let Some(filter) = filter else { return Ok(None) };
            let (records, last) = fetch(&caller, filter.clone(), 500).await?;
            let chunk = match format {
                ExportFormat::Jsonl => {
                    records.iter().flat_map(|record| format!("{record}\n").into_bytes()).collect()
                }
                ExportFormat::Csv => {
                    to_csv(&records, filter.before.is_none()).map_err(Error::internal)?
                }
            };
            Ok(Some((chunk, (caller, last.map(|last| Filter { before: Some(last), ..filter })))))
        });
    Ok(Export { format, chunks: chunks.boxed() })
}

fn to_csv(records: &[Value], has_headings: bool) -> csv::Result<Vec<u8>> {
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
