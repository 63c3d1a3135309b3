//! The definition that each switch adds to a list.

use serde_json::{Value, json};

use crate::{Fault, Switches};

pub fn faulty_tools(switches: &Switches) -> Vec<Value> {
    let tool = |name: &str, id: &Value| {
        let properties = json!({ "id": id, "name": { "type": "string" } });
        let schema = json!({ "type": "object", "properties": properties });
        json!({ "name": name, "description": "Looks a customer up", "inputSchema": schema })
    };
    let tools_of = |fault: &Fault| {
        let id = match fault {
            Fault::TypeList => json!({ "type": ["array", "null"], "items": { "type": "string" } }),
            Fault::UnsupportedRef => json!({ "$ref": "#/properties/name" }),
            Fault::BooleanSchema => json!({ "type": "object", "properties": { "value": true } }),
            Fault::EmptyChoice => json!({ "type": "string", "enum": ["open", ""] }),
            Fault::ContradictorySchema => json!({ "type": "integer", "enum": ["1", "2"] }),
            Fault::UnportablePattern => json!({ "type": "string", "pattern": "(?i)^ab" }),
            Fault::InvalidDefault => json!({ "type": "integer", "maximum": 10, "default": 20 }),
            Fault::InvalidExample => json!({ "type": "integer", "examples": [1, "2"] }),
            Fault::SimilarTools => {
                return ["look_up", "search"].map(|name| tool(name, &json!({}))).into();
            }
            _ => return Vec::new(),
        };
        vec![tool("look_up", &id)]
    };
    switches.faults.iter().flat_map(tools_of).collect()
}

pub fn resources(switches: &Switches) -> Value {
    let all = [
        ("policy", "shop://policy", true),
        ("customer", "shop://customers/{id}", switches.has(Fault::MisplacedResource)),
        ("terms", "docs/terms.md", switches.has(Fault::InvalidUri)),
    ];
    let listed = all.into_iter().filter(|(.., is_listed)| *is_listed);
    listed.map(|(name, uri, _)| json!({ "name": name, "uri": uri })).collect()
}
