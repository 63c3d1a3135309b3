use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};
use toolvouch_core::analysis::drift::{Level, Side, compare_schemas};
use toolvouch_core::model::catalog::visit_schemas;

use super::seeded;

const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "null", "array", "object"];

fn scalars() -> Vec<Value> {
    json!([null, true, -1, 0, 1, 1.5, 2, 3, "", "a", "ab", "abc", "1"])
        .as_array()
        .cloned()
        .unwrap_or_default()
}

/// Few enough that each schema can be held against all of them.
fn values() -> Vec<Value> {
    let flat = scalars().into_iter().chain([json!([]), json!({})]);
    let wrapped = flat.clone().flat_map(|one| {
        [
            json!([one]),
            json!([one, one]),
            json!({ "a": one }),
            json!({ "b": one }),
            json!({ "a": one, "b": 1 }),
        ]
    });
    flat.chain(wrapped).collect()
}

/// A keyword and its value. `inner` gives the schemas inside it.
fn keyword(inner: BoxedStrategy<Value>) -> impl Strategy<Value = (&'static str, Value)> {
    let bounds = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
    ];
    let pair = || (inner.clone(), inner.clone());
    prop_oneof![
        3 => subsequence(TYPES.to_vec(), 1..3).prop_map(|types| ("type", json!(types))),
        3 => (select(bounds.to_vec()), 0..3u8).prop_map(|(keyword, bound)| (keyword, json!(bound))),
        1 => subsequence(scalars(), 1..5).prop_map(|choices| ("enum", json!(choices))),
        1 => select(scalars()).prop_map(|one| ("const", one)),
        1 => select(vec![("pattern", json!("^a")), ("pattern", json!("b")), ("multipleOf", json!(2)), ("uniqueItems", json!(true))]),
        1 => subsequence(vec!["a", "b"], 0..3).prop_map(|names| ("required", json!(names))),
        2 => pair().prop_map(|(a, b)| ("properties", json!({ "a": a, "b": b }))),
        2 => (select(vec!["items", "additionalProperties", "not", "contains", "unevaluatedProperties"]), inner.clone()),
        2 => (select(vec!["anyOf", "anyOf", "oneOf", "allOf", "prefixItems"]), pair()).prop_map(|(keyword, (a, b))| (keyword, json!([a, b]))),
    ]
}

fn schema_of(inner: BoxedStrategy<Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec(keyword(inner), 0..4).prop_map(Value::from_iter)
}

fn leaf() -> BoxedStrategy<Value> {
    schema_of(any::<bool>().prop_map(Value::from).boxed()).boxed()
}

/// An input with one property, and a definition that this may refer to.
fn root() -> impl Strategy<Value = Value> {
    let inner = prop_oneof![4 => leaf(), 1 => Just(json!({ "$ref": "#/$defs/shared" }))].boxed();
    (schema_of(inner), leaf())
        .prop_map(|(x, shared)| json!({ "properties": { "x": x }, "$defs": { "shared": shared } }))
}

/// Sets a keyword in one of the schemas inside, or takes one out.
fn edit(root: &mut Value, place: Index, (keyword, value): (&str, Value), removes: Option<Index>) {
    let mut places = Vec::new();
    visit_schemas(root, "", &mut |_, pointer| {
        places.extend((!pointer.is_empty()).then(|| pointer.to_owned()))
    });
    let schema: &mut Map<_, _> = root
        .pointer_mut(place.get::<String>(&places))
        .and_then(Value::as_object_mut)
        .expect("it was visited");
    match removes
        .filter(|_| !schema.is_empty())
        .and_then(|at| schema.keys().nth(at.index(schema.len())).cloned())
    {
        Some(key) => schema.remove(&key),
        None => schema.insert(keyword.to_owned(), value),
    };
}

/// A field that a schema did not declare is taken to be absent, so a new `properties` is held to
/// nothing.
fn gains_a_field(old: &Value, new: &Value) -> bool {
    compare_schemas(old, new, Side::Input)
        .iter()
        .any(|difference| difference.message.starts_with("has gained"))
}

#[test]
fn after_a_compatible_change_valid_arguments_stay_valid() {
    let values = values();
    let compatible = std::cell::Cell::new(0);
    let edits =
        prop::collection::vec((any::<Index>(), keyword(leaf()), any::<Option<Index>>()), 1..3);
    let result = TestRunner::new(seeded(4_000)).run(&(root(), edits), |(old, edits)| {
        let mut new = old.clone();
        edits
            .into_iter()
            .for_each(|(place, keyword, removes)| edit(&mut new, place, keyword, removes));
        let is_compatible = compare_schemas(&old, &new, Side::Input)
            .iter()
            .all(|one| one.level == Level::Compatible);
        if is_compatible && old != new && !gains_a_field(&old, &new) {
            compatible.set(compatible.get() + 1);
            let before = jsonschema::validator_for(&old)?;
            let after = jsonschema::validator_for(&new)?;
            for arguments in values.iter().map(|x| json!({ "x": x })) {
                prop_assert!(
                    !before.is_valid(&arguments) || after.is_valid(&arguments),
                    "{arguments}\n{old}\n{new}"
                );
            }
        }
        Ok(())
    });
    result.unwrap();
    assert!(compatible.get() > 1_000, "only {} changes were compatible", compatible.get());
}
