//! Schemas that are not valid, and valid forms that a model's API refuses. Nothing here evaluates a schema, so
//! the work is bounded by its size.

use jsonschema::{Draft, ValidationError};
use serde_json::{Map, Value};

use super::review::Review;
use crate::json::items;
use crate::model::catalog::{types, visit_schemas};
use crate::model::finding::Rule;
use crate::schema::parameters::resolve;

const INPUT: &str = "/inputSchema";
const MAX_REF_CHAIN: usize = 32;
const AT_THE_ROOT: [(&str, &str); 5] = [
    ("anyOf", "the OpenAI and Anthropic APIs refuse"),
    ("oneOf", "the OpenAI and Anthropic APIs refuse"),
    ("allOf", "the OpenAI and Anthropic APIs refuse"),
    ("enum", "the OpenAI API refuses"),
    ("not", "the OpenAI API refuses"),
];

pub fn review_arrays(review: &mut Review<'_>) {
    let tool = review.definition;
    visit_schemas(&tool["inputSchema"], INPUT, &mut |schema, place| {
        let is_array =
            schema.get("type").is_some_and(|kind| types(kind).any(|kind| kind == "array"));
        if is_array && !schema.contains_key("items") && !schema.contains_key("prefixItems") {
            review.note(
                Rule::ARRAY_WITHOUT_ITEMS,
                place,
                &format!("has an array with no `items` at {place}"),
                None,
            );
        }
    });
}

pub fn review(review: &mut Review<'_>) {
    let tool = review.definition;
    for start in [INPUT, "/outputSchema"] {
        if let Some(root) = tool.pointer(start) {
            review_validity(review, root, start);
            visit_schemas(root, start, &mut |schema, place| {
                review_reference(review, root, schema, place)
            });
        }
    }
    let input = &tool["inputSchema"];
    for (keyword, refusers) in
        AT_THE_ROOT.into_iter().filter(|(keyword, _)| input.get(keyword).is_some())
    {
        let fault = format!("has `{keyword}` at the root of its `inputSchema`, which {refusers}");
        review.note(Rule::ROOT_COMBINATOR, &format!("{INPUT}/{keyword}"), &fault, None);
    }
    visit_schemas(input, INPUT, &mut |schema, place| review_form(review, schema, place));
}

fn review_validity(review: &mut Review<'_>, root: &Value, start: &str) {
    let latest = jsonschema::draft202012::meta::validate(root).err();
    let in_its_own_draft = match Draft::Draft202012.detect(root) {
        Draft::Draft4 => jsonschema::draft4::meta::validate(root).err(),
        Draft::Draft6 => jsonschema::draft6::meta::validate(root).err(),
        Draft::Draft7 => jsonschema::draft7::meta::validate(root).err(),
        Draft::Draft201909 => jsonschema::draft201909::meta::validate(root).err(),
        _ => return latest.into_iter().for_each(|error| invalid(review, start, &error)),
    };
    match (in_its_own_draft, latest) {
        (Some(error), _) => invalid(review, start, &error),
        (None, Some(error)) if start == INPUT => {
            let fault =
                "has a schema that is not valid in draft 2020-12, which the Anthropic API requires";
            review.note(
                Rule::NOT_DRAFT_2020,
                &format!("{start}{}", error.instance_path()),
                fault,
                None,
            );
        }
        (None, _) => {}
    }
}

fn invalid(review: &mut Review<'_>, start: &str, error: &ValidationError<'_>) {
    let place = format!("{start}{}", error.instance_path());
    review.note(
        Rule::INVALID_SCHEMA,
        &place,
        "has a schema that is not valid",
        Some(&error.to_string()),
    );
}

fn review_reference(
    review: &mut Review<'_>,
    root: &Value,
    schema: &Map<String, Value>,
    place: &str,
) {
    let Some(reference) = schema.get("$ref").and_then(Value::as_str) else { return };
    let is_pointer = |reference: &str| reference == "#" || reference.starts_with("#/");
    let place = format!("{place}/$ref");
    if !is_pointer(reference) {
        // An `$id` or an `$anchor` may give that name to a part of this very schema.
        if !reference.starts_with('#')
            && root.get("$id").is_none()
            && !has_embedded(root, reference)
        {
            review.note(
                Rule::EXTERNAL_REF,
                &place,
                "has a `$ref` to another document",
                Some(reference),
            );
        }
        return;
    }
    let first = resolve(root, &serde_json::json!({ "$ref": reference }));
    let fault = match std::iter::successors(first, |next| resolve(root, next)).nth(MAX_REF_CHAIN) {
        _ if first.is_none() => "has a `$ref` that points to a missing definition",
        Some(_) => "has a `$ref` that refers only to itself",
        None => return,
    };
    review.note(Rule::INVALID_SCHEMA, &place, fault, Some(reference));
}

fn has_embedded(root: &Value, reference: &str) -> bool {
    const MAX_SEARCHED: usize = 200;
    let document = reference.split('#').next().unwrap_or_default();
    let mut defined = ["$defs", "definitions"].into_iter().filter_map(|key| root[key].as_object());
    defined.any(|named| named.values().take(MAX_SEARCHED).any(|schema| schema["$id"] == document))
}

fn review_form(review: &mut Review<'_>, schema: &Map<String, Value>, place: &str) {
    let listed = |keyword| schema.get(keyword).map_or(&[][..], items);
    if listed("enum").iter().any(|choice| !choice.is_string() && !choice.is_null()) {
        let fault = "has an `enum` whose choices are not text, which the Gemini API's `parameters` does not support";
        review.note(Rule::NON_TEXT_ENUM, &format!("{place}/enum"), fault, None);
    }
    // A branch may require what its parent defines, and a parent what its branches do.
    let is_whole = schema.get("type").is_some_and(|kind| kind == "object")
        && ["$ref", "allOf", "anyOf", "oneOf", "patternProperties"]
            .iter()
            .all(|key| !schema.contains_key(*key));
    let Some(properties) = schema.get("properties").filter(|_| is_whole) else { return };
    for (at, name) in listed("required").iter().enumerate() {
        if let Some(name) = name.as_str().filter(|name| properties.get(name).is_none()) {
            let fault = "requires a property that it does not define";
            review.note(
                Rule::UNDEFINED_REQUIRED,
                &format!("{place}/required/{at}"),
                fault,
                Some(name),
            );
        }
    }
}
