//! Logs as a file, written a page at a time.

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use toolvouch_store::executions::Filter;

use super::csv_format::to_csv;
use super::export_format::ExportFormat;
use super::{ExportExecutions, fetch};
use crate::auth::access::Read;
use crate::{Access, Caller, Error, Result};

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
