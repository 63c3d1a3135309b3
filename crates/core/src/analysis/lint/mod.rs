//! Reviews what a connector lists. The manual has the source of each rule about a model's API.

mod names;
mod review;
mod schemas;
mod text;

use serde_json::Value;

use crate::model::catalog::{self, Catalog, LISTS};
use crate::model::finding::{Rule, Violation};
use crate::{json, words};
use review::Review;

/// A twentieth of a 200,000-token context, spent before the user has said anything.
const COSTLY_TOKENS: usize = 10_000;
const TOOL_LIMITS: [(&str, usize); 2] = [("OpenAI's API", 128), ("Gemini's API", 512)];

/// What every run reports, since it breaks clients outright.
pub fn essentials(catalog: &Catalog) -> Vec<Violation> {
    review_each(catalog, |_| {})
}

pub fn everything(catalog: &Catalog) -> Vec<Violation> {
    let mut found = review_each(catalog, |review| {
        if review.is_tool() {
            names::review(review);
            schemas::review(review);
        }
        text::review(review);
    });
    let tools = &catalog.tools.items;
    let tokens = tokens_of_tools(catalog);
    let limits = TOOL_LIMITS.iter().filter(|(_, most)| tools.len() > *most);
    let limits: Vec<_> =
        limits.map(|(api, most)| format!("{api} accepts at most {most}")).collect();
    if !limits.is_empty() {
        let message = format!("There are {} tools, and {}", tools.len(), limits.join(", and "));
        found.push(Violation::new(Rule::TOO_MANY_TOOLS, message).at("/tools"));
    }
    if let Some(largest) =
        tools.iter().max_by_key(|tool| tokens_of(tool)).filter(|_| tokens > COSTLY_TOKENS)
    {
        let name = catalog::name(largest);
        let own = tokens_of(largest);
        let message = format!(
            "The tool definitions use about {tokens} tokens. The largest, `{name}`, uses {own}"
        );
        found.push(Violation::new(Rule::COSTLY_LIST, message).at("/tools"));
    }
    found.sort_by_key(|seen| Rule::IDS.iter().position(|id| *id == seen.rule.id));
    found
}

pub fn tokens_of_tools(catalog: &Catalog) -> usize {
    catalog.tools.items.iter().map(tokens_of).sum()
}

/// Of the parts that a client passes on to the model.
fn tokens_of(tool: &Value) -> usize {
    let parts = ["name", "description", "inputSchema"].into_iter().filter_map(|key| tool.get(key));
    words::tokens(parts.map(|part| json::to_text(part).len()).sum())
}

fn review_each(catalog: &Catalog, more: impl Fn(&mut Review<'_>)) -> Vec<Violation> {
    let mut found = Vec::new();
    for ((key, told_apart_by, _), (noun, list)) in LISTS.into_iter().zip(catalog.lists()) {
        for (at, definition) in list.items.iter().enumerate() {
            let mut review =
                Review { noun, definition, pointer: format!("/{key}/{at}"), found: Vec::new() };
            if told_apart_by == "name" && list.position(catalog::name(definition)) != Some(at) {
                review.note(
                    Rule::DUPLICATE_NAME,
                    "/name",
                    "has the same name as an earlier one",
                    None,
                );
            }
            schemas::review_arrays(&mut review);
            more(&mut review);
            found.append(&mut review.found);
        }
    }
    found
}
