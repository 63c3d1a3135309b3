//! Follows a read-only tool's pages at two sizes.

use serde_json::{Map, Value};
use toolvouch_core::analysis::probe::paging::{self, MAX_ITEMS, PAGE_SIZES, Paging, Place, Style};
use toolvouch_core::json;

use super::prober::Prober;
use crate::session::Session;
use crate::tasks::feeding::{Feeder, has_worked};

impl Prober<'_> {
    pub(super) async fn try_paging(&mut self, tool: &str, schema: &Value) {
        let Some((paging, found)) = Paging::of(schema).zip(self.feeder.found(tool)) else { return };
        let pager = Pager { session: &self.session, tool, paging, base: &found.attempt.args };
        match pager.at_both_sizes().await {
            Some([small, large]) => {
                let seen = paging::compare([&small, &large]);
                self.write_down_trial(tool, "paging: two page sizes", "It gives the same items", seen);
            }
            None => self.notes.push(format!(
                "The paging of `{tool}` was not tested: it has fewer than {} items, its list changed, or it refused a page",
                PAGE_SIZES[1]
            )),
        }
    }
}

pub struct Pager<'a> {
    pub session: &'a Session,
    pub tool: &'a str,
    pub paging: Paging,
    pub base: &'a Map<String, Value>,
}

impl Pager<'_> {
    async fn at_both_sizes(&self) -> Option<[Vec<Value>; 2]> {
        let [small, large] = PAGE_SIZES;
        let list =
            paging::paged_list([&self.page(small, None).await?, &self.page(large, None).await?])?;
        let first = self.items(small, &list).await?;
        let second = self.items(large, &list).await?;
        // A list that changes by itself shows nothing about its pages.
        let is_steady = paging::compare([&first, &second]).is_none()
            || self.items(small, &list).await? == first
                && self.items(large, &list).await? == second;
        is_steady.then_some([first, second])
    }

    async fn page(&self, size: usize, position: Option<Value>) -> Option<Value> {
        let outcome =
            Feeder::call(self.session, self.tool, &self.paging.args(self.base, size, position))
                .await?;
        Some(has_worked(&outcome)?.body().into_owned())
    }

    /// What tells apart each of the first items.
    async fn items(&self, size: usize, list: &Place) -> Option<Vec<Value>> {
        let items_of = |page: &Value| -> Vec<_> {
            json::items(page.pointer(&list.pointer).unwrap_or(&Value::Null))
                .iter()
                .map(paging::identity)
                .collect()
        };
        let mut page = self.page(size, None).await?;
        let mut all = items_of(&page);
        let mut number = 1;
        if self.paging.style == Style::PageNumber {
            // Pages are numbered from 0 or from 1.
            let counts_from_one = items_of(&self.page(size, Some(1.into())).await?) == all;
            number += usize::from(counts_from_one);
        }
        while all.len() < MAX_ITEMS {
            let is_full = items_of(&page).len() >= size;
            let position = match self.paging.style {
                Style::Cursor => paging::next_cursor(&page).map(|(_, cursor)| cursor.clone()),
                Style::Offset => is_full.then(|| all.len().into()),
                Style::PageNumber => is_full.then(|| number.into()),
            };
            let Some(position) = position else {
                // With no cursor that we can find, the end of the list is unknown.
                let has_followed =
                    self.paging.style != Style::Cursor || all.len() > size || size == PAGE_SIZES[1];
                return has_followed.then_some(all);
            };
            page = self.page(size, Some(position)).await?;
            number += 1;
            let items = items_of(&page);
            if items.is_empty() {
                break;
            }
            all.extend(items);
        }
        Some(all)
    }
}
