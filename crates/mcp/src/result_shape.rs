//! Validates a result against its protocol revision. Unknown fields are always allowed, and a field
//! is checked only in the revisions that define it.

use std::ops::RangeInclusive;

use Shape::{
    Base64, Boolean, Both, ContentBlock, ListOf, MapOf, Number, Object, OneOf, ResourceContents,
    Text,
};
use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::revision::Revision::{
    self, V2024_11_05, V2025_03_26, V2025_06_18, V2025_11_25, V2026_07_28,
};

const MAX_BREACHES: usize = 3;

enum Shape {
    Text,
    Boolean,
    Number,
    Base64,
    OneOf(&'static [&'static str]),
    Object(&'static [Field]),
    /// An object with the fields of each.
    Both(&'static Shape, &'static Shape),
    ListOf(&'static Shape),
    MapOf(&'static Shape),
    ContentBlock,
    ResourceContents,
}

struct Field {
    name: &'static str,
    shape: &'static Shape,
    is_required: bool,
    revisions: RangeInclusive<Revision>,
}

const fn required(name: &'static str, shape: &'static Shape) -> Field {
    Field { name, shape, is_required: true, revisions: V2024_11_05..=Revision::LATEST }
}

const fn optional(name: &'static str, shape: &'static Shape) -> Field {
    Field { is_required: false, ..required(name, shape) }
}

impl Field {
    const fn since(self, first: Revision) -> Self {
        Self { revisions: first..=*self.revisions.end(), ..self }
    }

    const fn until(self, last: Revision) -> Self {
        Self { revisions: *self.revisions.start()..=last, ..self }
    }
}

const ANY_OBJECT: Shape = Object(&[]);
const ROLE: Shape = OneOf(&["user", "assistant"]);
const RESULT: Shape = Object(&[
    optional("_meta", &ANY_OBJECT),
    required("resultType", &OneOf(&["complete"])).since(V2026_07_28),
]);
const CACHEABLE: Shape = Object(&[
    required("ttlMs", &Number).since(V2026_07_28),
    required("cacheScope", &OneOf(&["public", "private"])).since(V2026_07_28),
]);
const PAGE: Shape = Both(&CACHEABLE, &Object(&[optional("nextCursor", &Text)]));
const NAMED: Shape = Object(&[
    required("name", &Text),
    optional("title", &Text).since(V2025_06_18),
    optional("description", &Text),
    optional("icons", &ListOf(&Object(&[required("src", &Text)]))).since(V2025_11_25),
]);
const ANNOTATED: Shape = Object(&[optional(
    "annotations",
    &Object(&[optional("audience", &ListOf(&ROLE)), optional("priority", &Number)]),
)]);
const CAPABILITIES: Shape = Object(&[
    optional("tools", &ANY_OBJECT),
    optional("prompts", &ANY_OBJECT),
    optional("resources", &ANY_OBJECT),
]);

const INITIALIZE: Shape = Object(&[
    required("capabilities", &CAPABILITIES),
    required("serverInfo", &Object(&[required("name", &Text), required("version", &Text)])),
    optional("instructions", &Text),
]);
const DISCOVER: Shape = Both(
    &CACHEABLE,
    &Object(&[
        required("supportedVersions", &ListOf(&Text)),
        required("capabilities", &CAPABILITIES),
        optional("instructions", &Text),
    ]),
);

const OBJECT_SCHEMA: Shape = Object(&[
    required("type", &OneOf(&["object"])),
    optional("properties", &ANY_OBJECT),
    optional("properties", &MapOf(&ANY_OBJECT)).until(V2025_11_25),
    optional("required", &ListOf(&Text)),
]);
const HINTS: Shape = Object(&[
    optional("title", &Text),
    optional("readOnlyHint", &Boolean),
    optional("destructiveHint", &Boolean),
    optional("idempotentHint", &Boolean),
    optional("openWorldHint", &Boolean),
]);
const EXECUTION: Shape =
    Object(&[optional("taskSupport", &OneOf(&["forbidden", "optional", "required"]))]);
const TOOL: Shape = Object(&[
    required("inputSchema", &OBJECT_SCHEMA),
    optional("outputSchema", &OBJECT_SCHEMA).since(V2025_06_18).until(V2025_11_25),
    optional("outputSchema", &ANY_OBJECT).since(V2026_07_28),
    optional("annotations", &HINTS).since(V2025_03_26),
    optional("execution", &EXECUTION).since(V2025_11_25).until(V2025_11_25),
]);
const PROMPT: Shape = Object(&[optional(
    "arguments",
    &ListOf(&Both(&NAMED, &Object(&[optional("required", &Boolean)]))),
)]);
const RESOURCE: Shape = Both(
    &NAMED,
    &Object(&[required("uri", &Text), optional("mimeType", &Text), optional("size", &Number)]),
);
const TEMPLATE: Shape =
    Both(&NAMED, &Object(&[required("uriTemplate", &Text), optional("mimeType", &Text)]));

const TOOLS: Shape = Both(&PAGE, &Object(&[optional("tools", &ListOf(&Both(&NAMED, &TOOL)))]));
const PROMPTS: Shape =
    Both(&PAGE, &Object(&[optional("prompts", &ListOf(&Both(&NAMED, &PROMPT)))]));
const RESOURCES: Shape =
    Both(&PAGE, &Object(&[optional("resources", &ListOf(&Both(&RESOURCE, &ANNOTATED)))]));
const TEMPLATES: Shape =
    Both(&PAGE, &Object(&[optional("resourceTemplates", &ListOf(&Both(&TEMPLATE, &ANNOTATED)))]));

const TOOL_RESULT: Shape = Object(&[
    required("content", &ListOf(&ContentBlock)),
    optional("isError", &Boolean),
    optional("structuredContent", &ANY_OBJECT).since(V2025_06_18).until(V2025_11_25),
]);
const MESSAGE: Shape = Object(&[required("role", &ROLE), required("content", &ContentBlock)]);
const PROMPT_RESULT: Shape =
    Object(&[required("messages", &ListOf(&MESSAGE)), optional("description", &Text)]);
const READ_RESULT: Shape =
    Both(&CACHEABLE, &Object(&[required("contents", &ListOf(&ResourceContents))]));

const MEDIA: Shape = Object(&[required("data", &Base64), required("mimeType", &Text)]);
/// Each type of content block, with the revision that brought it.
const BLOCKS: &[(&str, Revision, Shape)] = &[
    ("text", V2024_11_05, Object(&[required("text", &Text)])),
    ("image", V2024_11_05, MEDIA),
    ("resource", V2024_11_05, Object(&[required("resource", &ResourceContents)])),
    ("audio", V2025_03_26, MEDIA),
    ("resource_link", V2025_06_18, RESOURCE),
];
const TYPED: Shape = Object(&[required("type", &Text)]);
const LOCATED: Shape = Object(&[required("uri", &Text), optional("mimeType", &Text)]);
const TEXT_CONTENTS: Shape = Both(&LOCATED, &Object(&[required("text", &Text)]));
const BLOB_CONTENTS: Shape = Both(&LOCATED, &Object(&[required("blob", &Base64)]));

pub fn validate(method: &str, result: &Value, revision: Revision) -> Vec<Violation> {
    let shape = match method {
        "initialize" => &INITIALIZE,
        "server/discover" => &DISCOVER,
        "tools/list" => &TOOLS,
        "prompts/list" => &PROMPTS,
        "resources/list" => &RESOURCES,
        "resources/templates/list" => &TEMPLATES,
        "tools/call" => &TOOL_RESULT,
        "prompts/get" => &PROMPT_RESULT,
        "resources/read" => &READ_RESULT,
        _ => &ANY_OBJECT,
    };
    let mut walk = Walk { revision, path: Vec::new(), breaches: Vec::new() };
    walk.check(result, &RESULT);
    walk.check(result, shape);
    let describe =
        |breach| format!("The result of `{method}` is not valid in revision {revision}: {breach}");
    walk.breaches
        .into_iter()
        .map(|breach| Violation::new(Rule::INVALID_RESULT, describe(breach)))
        .collect()
}

struct Walk {
    revision: Revision,
    path: Vec<String>,
    breaches: Vec<String>,
}

impl Walk {
    fn check(&mut self, value: &Value, shape: &Shape) {
        match (shape, value) {
            (Text, Value::String(_)) | (Boolean, Value::Bool(_)) | (Number, Value::Number(_)) => {}
            (Base64, Value::String(text)) if text.bytes().all(is_base64) => {}
            (Base64, Value::String(_)) => {
                self.breach("must be base64, with no `data:` prefix".to_owned())
            }
            (OneOf(names), _) if names.iter().any(|name| value == name) => {}
            (OneOf(names), _) => self.breach(format!("must be \"{}\"", names.join("\" or \""))),
            (Both(first, second), _) => {
                [first, second].into_iter().for_each(|shape| self.check(value, shape))
            }
            (Object(fields), Value::Object(_)) => {
                fields.iter().for_each(|field| self.check_field(value, field))
            }
            (ListOf(shape), Value::Array(items)) => {
                items.iter().enumerate().for_each(|(at, item)| {
                    self.inside(&at.to_string(), |walk| walk.check(item, shape))
                });
            }
            (MapOf(shape), Value::Object(entries)) => {
                entries
                    .iter()
                    .for_each(|(name, entry)| self.inside(name, |walk| walk.check(entry, shape)));
            }
            (ContentBlock, _) => self.check_block(value),
            (ResourceContents, _) if value.get("blob").is_some() && !value["text"].is_string() => {
                self.check(value, &BLOB_CONTENTS)
            }
            (ResourceContents, _) => self.check(value, &TEXT_CONTENTS),
            (Text | Base64, _) => self.mismatch("text", value),
            (Boolean, _) => self.mismatch("a boolean", value),
            (Number, _) => self.mismatch("a number", value),
            (ListOf(_), _) => self.mismatch("a list", value),
            (Object(_) | MapOf(_), _) => self.mismatch("an object", value),
        }
    }

    fn check_field(&mut self, object: &Value, field: &Field) {
        match object.get(field.name) {
            _ if !field.revisions.contains(&self.revision) => {}
            None if field.is_required => {
                self.inside(field.name, |walk| walk.breach("is missing".to_owned()))
            }
            None => {}
            Some(Value::Null) if !field.is_required => {
                self.inside(field.name, |walk| {
                    walk.breach("is null; a field with no value must be left out".to_owned())
                });
            }
            Some(value) => self.inside(field.name, |walk| walk.check(value, field.shape)),
        }
    }

    fn check_block(&mut self, block: &Value) {
        match BLOCKS.iter().find(|(name, ..)| block["type"] == *name) {
            Some((name, since, _)) if self.revision < *since => {
                self.breach(format!("is of type `{name}`, which was added in {since}"))
            }
            Some((.., shape)) => {
                [shape, &ANNOTATED].into_iter().for_each(|shape| self.check(block, shape))
            }
            None if block["type"].is_string() => {
                self.breach("has a `type` that no revision defines".to_owned())
            }
            None => self.check(block, &TYPED),
        }
    }

    fn inside(&mut self, segment: &str, check: impl FnOnce(&mut Self)) {
        self.path.push(segment.to_owned());
        check(self);
        self.path.pop();
    }

    fn mismatch(&mut self, wanted: &str, value: &Value) {
        self.breach(format!("must be {wanted}, but is {}", json::describe(value)));
    }

    fn breach(&mut self, what: String) {
        let pointer = self
            .path
            .iter()
            .fold(String::new(), |pointer, segment| json::pointer(&pointer, segment));
        let breach = format!("{} {what}", if pointer.is_empty() { "it" } else { &pointer });
        if self.breaches.len() < MAX_BREACHES && !self.breaches.contains(&breach) {
            self.breaches.push(breach);
        }
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=-_\r\n".contains(&byte)
}
