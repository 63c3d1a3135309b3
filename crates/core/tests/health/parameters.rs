use serde_json::{Map, Value, json};
use toolvouch_core::schema::parameters::generate;
use toolvouch_core::schema::validator::InputSchema;

fn requiring(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({ "type": "object", "required": names, "properties": properties })
}

#[test]
fn generated_arguments_satisfy_a_real_validator() {
    let to = |name: &str| json!({ "$ref": format!("#/$defs/{name}") });
    let definitions = json!({
        "tree": requiring(json!({ "children": { "type": "array", "items": to("tree") } })),
        "list": requiring(json!({ "next": { "anyOf": [to("list"), { "type": "null" }] } })),
        "filter": { "anyOf": [requiring(json!({ "left": to("filter"), "right": to("filter") })), { "type": "string" }] },
        "a b": { "type": "integer" },
    });
    let mut wrong = Vec::new();
    for line in include_str!("schemas.jsonl").lines() {
        let mut schema = requiring(json!({ "field": line.parse::<Value>().unwrap() }));
        schema["$defs"] = definitions.clone();
        let arguments = Value::from(generate(&schema));
        assert_eq!(arguments, Value::from(generate(&schema)));
        assert!(arguments.to_string().len() < 2_000, "{line}");
        let breach = InputSchema::compile(&schema).unwrap().breach(&arguments);
        wrong.extend(breach.map(|breach| format!("{line} got {arguments}: {breach}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn examples_come_first_then_defaults_then_descriptions_then_names() {
    let text = json!({ "type": "string" });
    let mut schema = requiring(json!({
        "city": { "type": "string", "examples": ["Oslo"], "default": "Rome" },
        "units": { "enum": ["f", "c"], "default": "c" },
        "ticket": { "type": "string", "description": "A key (e.g., 'TEA-1')" },
        "pageUrls": { "type": "array", "items": text },
        "source_timezone": text,
        "email_body": text,
        "lat": { "type": "number" },
        "dryRun": { "type": "boolean" },
    }));
    schema["properties"]["limit"] = json!({ "type": "integer", "default": 20 });
    schema["properties"]["cursor"] = json!({ "type": "string", "examples": ["abc"] });
    let expected = json!({
        "city": "Oslo", "units": "c", "ticket": "TEA-1", "pageUrls": ["https://example.com"],
        "source_timezone": "Europe/London", "email_body": "Hello, world. This is a test.", "lat": 51.5,
        "dryRun": true, "limit": 20,
    });
    assert_eq!(Value::from(generate(&schema)), expected);
    schema["examples"] = json!([{ "city": 1 }]);
    assert_eq!(Value::from(generate(&schema)), expected);
    let whole = json!({ "type": "object", "examples": [{ "a": 1 }] });
    assert_eq!(Value::from(generate(&whole)), json!({ "a": 1 }));
}

#[test]
fn a_hostile_schema_gives_a_small_answer() {
    let to = |level: usize| json!({ "$ref": format!("#/$defs/{level}") });
    let doubling = |step: &dyn Fn(Value) -> Value| {
        let levels: Map<_, _> =
            (0..60).map(|level| (level.to_string(), step(to(level + 1)))).collect();
        json!({ "$ref": "#/$defs/0", "$defs": levels })
    };
    let field = |schema| requiring(json!({ "a": schema }));
    let many = |items| json!({ "type": "array", "minItems": 1_000_000_000, "items": items });
    for schema in [
        json!({ "$ref": "#" }),
        json!({ "required": 7, "properties": [], "type": {} }),
        json!(false),
        field(json!({ "$ref": "#" })),
        field(json!({ "$ref": "https://example.com/schema" })),
        field(many(many(many(json!({ "type": "string", "minLength": 1e18 }))))),
        field(many(many(json!({ "const": "a".repeat(100_000) })))),
        field(json!({ "type": "string", "pattern": "((a{1000}){1000}){1000}" })),
        field(json!({ "type": "string", "pattern": "((){4000000000}){4000000000}[" })),
        field(json!({ "type": "number", "multipleOf": 1e-320, "minimum": 1e308, "maximum": -1 })),
        field(json!({ "type": "object", "minProperties": 1e18 })),
        doubling(&|next| json!({ "allOf": [next, next] })),
        doubling(&|next| json!({ "oneOf": [next, next] })),
        doubling(&|next| requiring(json!({ "a": next, "b": next }))),
    ] {
        assert!(Value::from(generate(&schema)).to_string().len() < 5_000_000);
    }
}
