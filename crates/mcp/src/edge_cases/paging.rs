//! A list is the same each time, and refuses a cursor that it did not issue.

use serde_json::{Value, json};
use toolvouch_core::json;
use toolvouch_core::model::catalog;
use toolvouch_core::model::finding::{Rule, Violation};

use super::ask::Answer;
use super::report::EdgeReport;
use crate::Client;

const CASE: &str = "paging";
const LIST: &str = "tools/list";

impl Client {
    pub(super) async fn try_paging(&self, report: &mut EdgeReport) {
        if !self.advertises("tools") {
            return;
        }
        let pages = [self.ask(LIST, json!({})).await, self.ask(LIST, json!({})).await];
        let seen = match pages {
            [Answer::Result(page), Answer::Result(again)] => self.judge_pages(&page, &again).await,
            [Answer::Inconclusive, _] | [Answer::Result(_), Answer::Inconclusive] => {
                return report.skip(CASE);
            }
            _ => Some(Violation::new(
                Rule::UNSTABLE_LIST,
                "A second request for the tools returned no list",
            )),
        };
        report.add(CASE, "/tools", seen);
    }

    async fn judge_pages(&self, page: &Value, again: &Value) -> Option<Violation> {
        let names =
            |page: &Value| json::items(&page["tools"]).iter().map(catalog::name).collect::<Value>();
        match self.ask(LIST, json!({ "cursor": "not-a-cursor" })).await {
            Answer::Missing(why) => Some(
                Violation::new(Rule::INVALID_CURSOR, "An invalid cursor gets no JSON-RPC error")
                    .quoting(why),
            ),
            _ if names(page) != names(again) => Some(Violation::new(
                Rule::UNSTABLE_LIST,
                "Two requests for the tools returned different tools, or a different order",
            )),
            // A server with one page has no cursors to know.
            Answer::Result(_) if page["nextCursor"].is_string() => Some(Violation::new(
                Rule::INVALID_CURSOR,
                "The server answers an invalid cursor with a page",
            )),
            _ => None,
        }
    }
}
