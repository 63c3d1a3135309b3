//! Gathers a request's path, query and body into the one input of its operation.

use serde_json::{Map, Value};
use toolvouch_core::schema::typed_arguments;
use toolvouch_core::{json, words};
use toolvouch_service::{Code, Error, Result};

use crate::credentials::WORKSPACE_PARAMETER;
use crate::routes::Route;

fn bad(message: String) -> Error {
    Error::new(Code::BadRequest, message)
}

pub fn gather<'a>(
    route: &Route,
    path: impl Iterator<Item = (&'a str, &'a str)>,
    query: &str,
    body: Option<Value>,
) -> Result<Map<String, Value>> {
    let mut input = match (route.body_field, body) {
        (Some(field), Some(body)) => Map::from_iter([(field.to_owned(), body)]),
        (Some(field), None) => {
            return Err(bad(format!("The body is empty, and must be the {field}")));
        }
        (None, Some(Value::Object(fields))) => fields,
        (None, Some(other)) => {
            return Err(bad(format!(
                "The body must be an object, but it is {}",
                json::describe(&other)
            )));
        }
        (None, None) => Map::new(),
    };
    let mut add = |key: &str, text: &str, is_name: bool| {
        let typed = if is_name {
            Ok(text.into())
        } else {
            typed_arguments::typed(route.operation.input_schema(), key, text)
        };
        let value = typed.map_err(|wanted| {
            bad(format!("`{key}` must be of type {}", wanted.trim_end_matches(" or null")))
        })?;
        match input.insert(key.to_owned(), value.clone()) {
            Some(other) if other != value => {
                Err(bad(format!("`{key}` is given twice, with different values")))
            }
            _ => Ok(()),
        }
    };
    for (key, text) in path {
        add(key, text, key != "version")?;
    }
    for (key, text) in
        url::form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key != WORKSPACE_PARAMETER)
    {
        // Anything else could be a secret, and queries end up in proxies' logs.
        if route.has_body() && !route.in_query.contains(&&*key) {
            let known = route.in_query.iter().copied().chain([WORKSPACE_PARAMETER]);
            return Err(bad(format!("`{key}` is not a query parameter of this route"))
                .fix(format!("Its parameters are {}.", words::names(known))));
        }
        add(&key, &text, key == "q")?;
    }
    Ok(input)
}
