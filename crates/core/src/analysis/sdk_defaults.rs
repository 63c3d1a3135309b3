//! Recognises findings that an SDK causes by default, so that an author does not search their own
//! code for them.

use serde_json::{Value, json};

use crate::model::catalog::Catalog;
use crate::model::finding::Finding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sdk {
    TypeScript,
    Python,
}

impl Sdk {
    /// No server names its SDK, but each SDK writes tool definitions in its own way.
    pub fn of(catalog: &Catalog) -> Option<Self> {
        catalog.tools.items.iter().find_map(Self::of_tool)
    }

    fn of_tool(tool: &Value) -> Option<Self> {
        let schema = &tool["inputSchema"];
        let has_title = schema["title"].as_str().is_some_and(|title| title.ends_with("Arguments"));
        let wraps_result = tool["outputSchema"]["required"] == json!(["result"]);
        if has_title || wraps_result && schema.get("$schema").is_none() {
            return Some(Self::Python);
        }
        let is_draft_7 = schema["$schema"] == "http://json-schema.org/draft-07/schema#";
        let has_mark = tool["execution"]["taskSupport"] == "forbidden"
            || schema["additionalProperties"] == false;
        (is_draft_7 && has_mark).then_some(Self::TypeScript)
    }
}

struct KnownDefault {
    id: &'static str,
    /// `None` if the words alone show the SDK.
    sdk: Option<Sdk>,
    /// Text that the finding's message must have.
    words: &'static str,
    note: &'static str,
}

const DEFAULTS: &[KnownDefault] = &[
    KnownDefault {
        id: "unknown-session",
        sdk: None,
        words: "Bad Request: No valid session ID provided",
        note: "This is the default of earlier releases of the TypeScript SDK's examples and of the Python SDK.",
    },
    KnownDefault {
        id: "wrong-error-code",
        sdk: None,
        words: "Invalid request parameters",
        note: "This is the default of version 1 of the Python SDK.",
    },
    KnownDefault {
        id: "foreign-origin",
        sdk: Some(Sdk::TypeScript),
        words: "",
        note: "This is the default of the TypeScript SDK, whose transport does not check `Origin`.",
    },
    KnownDefault {
        id: "any-origin",
        sdk: Some(Sdk::TypeScript),
        words: "",
        note: "This is the default of the TypeScript SDK, whose transport does not check `Origin`.",
    },
    KnownDefault {
        id: "foreign-host",
        sdk: Some(Sdk::TypeScript),
        words: "",
        note: "This is the default of the TypeScript SDK, unless the app comes from `createMcpExpressApp`.",
    },
    KnownDefault {
        id: "single-client",
        sdk: None,
        words: "Server already initialized",
        note: "This is the default of the TypeScript SDK when all clients share one transport.",
    },
    KnownDefault {
        id: "bad-token-status",
        sdk: None,
        words: r#"{"error":"server_error","error_description":"Internal Server Error"}"#,
        note: "This is the default of the TypeScript SDK when the verifier throws anything but `InvalidTokenError`.",
    },
    KnownDefault {
        id: "not-draft-2020",
        sdk: Some(Sdk::TypeScript),
        words: "",
        note: "This is the default of version 1 of the TypeScript SDK, which writes schemas in draft 7.",
    },
    KnownDefault {
        id: "type-list",
        sdk: Some(Sdk::TypeScript),
        words: "",
        note: "This is the default of the TypeScript SDK for `.nullable()` and for a union of simple types.",
    },
    KnownDefault {
        id: "unsupported-ref",
        sdk: Some(Sdk::TypeScript),
        words: "#/properties/",
        note: "This is the default of the TypeScript SDK when one Zod 3 schema is used twice in a tool.",
    },
    KnownDefault {
        id: "invalid-default",
        sdk: Some(Sdk::Python),
        words: "of null",
        note: "This is the default of the Python SDK for a parameter such as `name: str = None`.",
    },
];

pub fn note(finding: &Finding, sdk: Option<Sdk>) -> Option<&'static str> {
    let matches = |known: &&KnownDefault| {
        known.id == finding.rule.id
            && (known.sdk.is_none() || known.sdk == sdk)
            && finding.message.contains(known.words)
    };
    DEFAULTS.iter().find(matches).map(|known| known.note)
}
