//! The OpenAPI document, made from the route table.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use toolvouch_service::Error;

use crate::credentials::{COOKIE_NAME, WORKSPACE_HEADER};
use crate::routes::{self, Route};
use crate::tpmjs_errors::Dialect;

pub fn document() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut inputs = settings.clone().for_deserialize().into_generator();
    let mut outputs = settings.for_serialize().into_generator();
    let mut paths = open_paths();
    for route in routes::all() {
        paths[route.path][route.method.as_str().to_lowercase()] =
            describe(&route, &mut inputs, &mut outputs);
    }
    let error = json!({
        "type": "object",
        "required": ["success", "error"],
        "properties": { "success": { "const": false }, "error": outputs.subschema_for::<Error>() },
    });
    let mut schemas = inputs.take_definitions(true);
    schemas.extend(outputs.take_definitions(true));
    schemas.sort_keys();
    json!({
        "openapi": "3.1.0",
        "info": { "title": "toolvouch", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }, { "session": [] }],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "parameters": { "workspace": {
                "name": WORKSPACE_HEADER, "in": "header", "schema": { "type": "string" },
                "description": "For an operator, the workspace to work in. `?workspace=` does the same.",
            } },
            "responses": { "error": { "description": "An error, with its cause and its fix", "content": { "application/json": { "schema": error } } } },
            "securitySchemes": {
                "token": { "type": "http", "scheme": "bearer" },
                "session": { "type": "apiKey", "in": "cookie", "name": COOKIE_NAME },
            },
        },
    })
}

fn with_errors(status: &str, success: Value) -> Value {
    json!({ status: success, "default": { "$ref": "#/components/responses/error" } })
}

fn as_json(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn open_paths() -> Value {
    let open = |id: &str, summary: &str, responses: Value| json!({ "operationId": id, "summary": summary, "security": [], "responses": responses });
    let object = || {
        with_errors(
            "200",
            json!({ "description": "OK", "content": as_json(json!({ "type": "object" })) }),
        )
    };
    let done = || with_errors("204", json!({ "description": "Done" }));
    let mut sign_in = open("signIn", "Exchange a token for a session cookie", done());
    sign_in["requestBody"] = json!({ "content": as_json(json!({ "type": "object", "properties": { "token": { "type": "string" } } })) });
    json!({
        "/health": { "get": open("getHealth", "Check that the server and its database respond", object()) },
        "/info": { "get": open("getInfo", "Get information about the server", object()) },
        "/api/session": { "post": sign_in, "delete": open("signOut", "End the cookie's session", done()) },
    })
}

fn describe(route: &Route, inputs: &mut SchemaGenerator, outputs: &mut SchemaGenerator) -> Value {
    let mut input = (route.operation.input)(inputs).to_value();
    let mut fields = input["properties"].as_object().cloned().unwrap_or_default();
    let required: Vec<_> = toolvouch_core::json::items(&input["required"]).to_vec();
    let mut parameters = vec![json!({ "$ref": "#/components/parameters/workspace" })];
    for name in route.path_parameters() {
        parameters.push(parameter(
            name,
            "path",
            true,
            fields.shift_remove(name).unwrap_or(json!({ "type": "string" })),
        ));
    }
    // For an assistant the connector is an argument. Here it is the path's `name`.
    if route.has_body() && route.path.starts_with("/api/connectors/") {
        fields.shift_remove("connector");
    }
    for (name, schema) in fields
        .iter()
        .filter(|(name, _)| !route.has_body() || route.in_query.contains(&name.as_str()))
    {
        parameters.push(parameter(name, "query", required.contains(&json!(name)), schema.clone()));
    }
    let mut operation = json!({
        "operationId": route.id,
        "summary": route.summary,
        "x-roles": route.operation.roles,
        "parameters": parameters,
        "responses": responses(route, outputs),
    });
    if route.dialect != Dialect::Ours {
        let failure = json!({ "type": "object", "required": ["success", "error"] });
        operation["responses"]["default"] =
            json!({ "description": "An error, in the TPMJS format", "content": as_json(failure) });
    }
    if let Some(field) = route.body_field {
        operation["requestBody"] =
            json!({ "required": true, "content": as_json(fields[field].clone()) });
    } else if route.has_body() && !fields.is_empty() {
        let required: Vec<_> = required
            .iter()
            .filter(|name| fields.contains_key(&toolvouch_core::json::to_text(name)))
            .collect();
        input["required"] = json!(required);
        input["properties"] = fields.into();
        operation["requestBody"] =
            json!({ "required": !required.is_empty(), "content": as_json(input) });
    }
    operation
}

/// A parameter is left out, and never null.
fn parameter(name: &str, place: &str, is_required: bool, mut schema: Value) -> Value {
    let mut parameter = json!({ "name": name, "in": place, "required": is_required });
    if let Some(description) =
        schema.as_object_mut().and_then(|keywords| keywords.shift_remove("description"))
    {
        parameter["description"] = description;
    }
    if let Some(first) = schema["type"].get(0).cloned() {
        schema["type"] = first;
    }
    parameter["schema"] = schema["anyOf"].get(0).unwrap_or(&schema).clone();
    parameter
}

fn responses(route: &Route, outputs: &mut SchemaGenerator) -> Value {
    let mut content = match route.operation.output.map(|describe| describe(outputs).to_value()) {
        Ok(schema) if schema["type"] == "null" => {
            return with_errors("204", json!({ "description": "Done" }));
        }
        Ok(schema) => as_json(schema),
        Err(media) => {
            media.iter().map(|media| ((*media).to_owned(), json!({}))).collect::<Map<_, _>>().into()
        }
    };
    if route.can_stream {
        content["text/event-stream"] = json!({});
    }
    with_errors("200", json!({ "description": "OK", "content": content }))
}
