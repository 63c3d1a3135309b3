//! Lists, a page at a time.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result};

const DEFAULT_ITEMS: usize = 50;
const MAX_ITEMS: usize = 1_000;

/// The input of an operation that takes none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "{T}Page")]
pub struct Page<T> {
    pub data: Vec<T>,
    /// Pass it as `cursor` for the next page. It is null on the last page.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// `rows` were asked for with a limit of one more than `size`, which shows whether a next page
    /// exists.
    pub(crate) fn of<Row, Key: Serialize>(
        mut rows: Vec<Row>,
        size: usize,
        key: impl Fn(&Row) -> Key,
        show: impl Fn(Row) -> T,
    ) -> Self {
        let has_more = rows.len() > size;
        rows.truncate(size);
        Self {
            next_cursor: rows.last().filter(|_| has_more).map(|last| cursor_at(key(last))),
            data: rows.into_iter().map(show).collect(),
        }
    }
}

pub(crate) fn cursor_at(key: impl Serialize) -> String {
    URL_SAFE_NO_PAD.encode(serde_json::json!(key).to_string())
}

/// The input of a list that has no filters.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    /// The `nextCursor` of the previous page.
    pub cursor: Option<String>,
    /// Default: 50.
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

impl Paging {
    /// The key of the last item that was seen, and the size of the page.
    pub(crate) fn read<Key: DeserializeOwned>(self) -> Result<(Option<Key>, usize)> {
        let size = self.limit.unwrap_or(DEFAULT_ITEMS);
        if !(1..=MAX_ITEMS).contains(&size) {
            return Err(Error::new(
                Code::BadRequest,
                format!("`limit` must be from 1 to {MAX_ITEMS}"),
            ));
        }
        let key = self.cursor.map(|cursor| {
            let key = URL_SAFE_NO_PAD
                .decode(cursor)
                .ok()
                .and_then(|key| serde_json::from_slice(&key).ok());
            key.ok_or_else(|| {
                Error::new(Code::BadRequest, "`cursor` is not valid for this list")
                    .fix("Pass a page's `nextCursor` unchanged.")
            })
        });
        Ok((key.transpose()?, size))
    }
}
