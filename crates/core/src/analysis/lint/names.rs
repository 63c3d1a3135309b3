//! Names that MCP allows, and a model's API refuses.

use super::review::Review;
use crate::model::catalog;
use crate::model::finding::Rule;
use crate::{json, words};

struct Naming {
    api: &'static str,
    /// Beside ASCII letters, digits and `_`.
    marks: &'static str,
    longest: usize,
    starts_with_a_letter: bool,
}

const TOOLS: &[Naming] = &[
    Naming { api: "OpenAI", marks: "-", longest: 64, starts_with_a_letter: false },
    Naming { api: "Anthropic", marks: "-", longest: 128, starts_with_a_letter: false },
    Naming { api: "Gemini", marks: "-.:", longest: 128, starts_with_a_letter: true },
];
const PARAMETERS: &[Naming] = &[
    Naming { api: "Anthropic", marks: "-.", longest: 64, starts_with_a_letter: false },
    Naming { api: "Gemini", marks: "", longest: 64, starts_with_a_letter: true },
];

impl Naming {
    fn allows(&self, name: &str) -> bool {
        let is_letter = |character: char| character.is_ascii_alphabetic() || character == '_';
        (1..=self.longest).contains(&name.len())
            && name
                .chars()
                .all(|one| is_letter(one) || one.is_ascii_digit() || self.marks.contains(one))
            && (!self.starts_with_a_letter || name.starts_with(is_letter))
    }
}

fn refusers(namings: &[Naming], name: &str) -> Option<String> {
    let apis: Vec<_> =
        namings.iter().filter(|naming| !naming.allows(name)).map(|naming| naming.api).collect();
    let plural = if apis.len() == 1 { "" } else { "s" };
    (!apis.is_empty()).then(|| format!("the {} API{plural}", words::and(&apis)))
}

pub fn review(review: &mut Review<'_>) {
    let tool = review.definition;
    if let Some(apis) = refusers(TOOLS, catalog::name(tool)) {
        review.note(
            Rule::TOOL_NAME,
            "/name",
            &format!("has a name that is not allowed in {apis}"),
            None,
        );
    }
    for name in
        tool["inputSchema"]["properties"].as_object().into_iter().flat_map(|named| named.keys())
    {
        if let Some(apis) = refusers(PARAMETERS, name) {
            let fault = format!("has a parameter whose name is not allowed in {apis}");
            review.note(
                Rule::PARAMETER_NAME,
                &json::pointer("/inputSchema/properties", name),
                &fault,
                Some(name),
            );
        }
    }
}
