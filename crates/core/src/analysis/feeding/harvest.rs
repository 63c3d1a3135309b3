//! Takes values out of answers and out of the URIs of resources.

use serde_json::Value;

use super::pool::{Known, Source};
use super::{names, prose};
use crate::json;

const MAX_DEPTH: usize = 6;
const MAX_ITEMS: usize = 4;
const MAX_VALUES: usize = 300;

/// `body` must be redacted, so that no secret is sent on.
pub fn from_answer(tool: &str, body: &Value) -> Vec<Known> {
    let mut harvest = Harvest { tool, found: Vec::new() };
    harvest.visit(body, &Place { name: "", parent: "", path: Some("$".to_owned()), depth: 0 });
    harvest.found
}

struct Harvest<'a> {
    tool: &'a str,
    found: Vec<Known>,
}

#[derive(Clone)]
struct Place<'a> {
    name: &'a str,
    parent: &'a str,
    /// None inside text, where `capture` cannot reach.
    path: Option<String>,
    depth: usize,
}

impl Harvest<'_> {
    fn visit(&mut self, value: &Value, place: &Place<'_>) {
        if place.depth > MAX_DEPTH || self.found.len() >= MAX_VALUES {
            return;
        }
        let depth = place.depth + 1;
        let longer = |step: String| place.path.as_ref().map(|path| format!("{path}{step}"));
        match value {
            Value::Array(items) => {
                for (at, item) in items.iter().take(MAX_ITEMS).enumerate() {
                    self.visit(item, &Place { path: longer(format!("[{at}]")), depth, ..*place });
                }
            }
            Value::Object(fields) => {
                let is_keyed_by_id = fields.len() > 1 && fields.values().all(Value::is_object);
                for (at, (name, field)) in fields.iter().enumerate() {
                    if is_keyed_by_id && at < MAX_ITEMS {
                        self.add(
                            name.as_str().into(),
                            &Place { name: "", parent: place.name, path: None, depth },
                        );
                    }
                    let path = longer(json::path_step(name));
                    self.visit(field, &Place { name, parent: place.name, path, depth });
                }
            }
            Value::String(text) if json::is_container(text) => {
                if let Ok(inner) = json::parse(text.as_bytes()) {
                    self.visit(&inner, &Place { path: None, depth, ..*place });
                }
            }
            Value::String(text) if is_whole_answer(place) => {
                for (name, found) in prose::values(text, names::lists(self.tool)) {
                    self.add(found.into(), &Place { name: &name, parent: "", path: None, depth });
                }
            }
            _ => self.add(value.clone(), place),
        }
    }

    fn add(&mut self, value: Value, place: &Place<'_>) {
        let name = if is_wrapper(place.name) { "" } else { place.name };
        let mut known = Known::new(name, value, Source::Answer).of_tool(self.tool);
        if !is_wrapper(place.parent) {
            known.context = names::words(place.parent);
        }
        known.path.clone_from(&place.path);
        self.found.push(known);
    }
}

/// A field that says nothing about what it holds.
fn is_wrapper(name: &str) -> bool {
    const WRAPPERS: &str =
        "result data item row record entry content text output value hit match node";
    names::words(name).iter().all(|word| names::is_among(WRAPPERS, word))
}

fn is_whole_answer(place: &Place<'_>) -> bool {
    place.depth == 0 || place.depth == 1 && !place.name.is_empty() && is_wrapper(place.name)
}

/// The URI, and the value of each variable of the first template that it fits.
pub fn from_uri<'a>(uri: &str, templates: impl IntoIterator<Item = &'a str>) -> Vec<Known> {
    let mut found = vec![Known::new("uri", uri.into(), Source::Resource)];
    let mut segments = uri.rsplit('/').filter(|segment| !segment.is_empty());
    let last = segments.next().unwrap_or_default();
    let context = names::words(segments.next().unwrap_or_default());
    let variables = templates.into_iter().find_map(|template| variables_in(uri, template));
    for (name, value) in variables.unwrap_or_else(|| vec![("", last)]) {
        let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
        found.push(Known {
            context: context.clone(),
            ..Known::new(name, value.into(), Source::Resource)
        });
    }
    found
}

fn variables_in<'a>(uri: &'a str, template: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let mut parts = template.split('{');
    let mut rest = uri.strip_prefix(parts.next()?)?;
    let mut found = Vec::new();
    for part in parts {
        let (name, literal) = part.split_once('}')?;
        let (value, after) =
            if literal.is_empty() { (rest, "") } else { rest.split_once(literal)? };
        found.push((name.trim_matches(['+', '*', '#']), value));
        rest = after;
    }
    rest.is_empty().then_some(found)
}
