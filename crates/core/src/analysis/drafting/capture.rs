//! How a fixture takes a value from its answer, and whether it must wait for that answer.

use serde_json::{Value, json};

use crate::analysis::feeding::{Known, names};
use crate::json;
use crate::model::outcome::Answer;

const MAX_LABEL_CHARACTERS: usize = 24;
const MIN_LABEL_CHARACTERS: usize = 3;

/// What `capture` needs to find the value: a path, or for text a pattern of the words before it.
pub fn capture_of(known: &Known, answer: &Answer) -> Option<Value> {
    if let Some(path) = &known.path {
        return Some(path.as_str().into());
    }
    let text = answer.text();
    let (before, _) = text.split_once(&json::to_text(&known.value))?;
    let label = before.chars().rev().take(MAX_LABEL_CHARACTERS);
    let label: Vec<_> =
        label.take_while(|letter| !letter.is_numeric() && !"\n,(".contains(*letter)).collect();
    let label: String = label.into_iter().rev().collect();
    (label.trim().len() >= MIN_LABEL_CHARACTERS).then(
        || json!({ "regex": format!(r"{}([\w/-]+(?:\.\w+)*)", regex::escape(label.trim_start())) }),
    )
}

/// Whether the answer is about a job that has not ended.
pub fn is_in_progress(answer: &Answer) -> bool {
    let body = answer.body();
    let mut states = ["status", "state"].into_iter().filter_map(|key| body[key].as_str());
    states.any(|state| names::has_word("running pending queued processing working progress", state))
}
