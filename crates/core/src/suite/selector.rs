//! A JSONPath, in `select` or `capture`.

use serde_json::Value;
use serde_json_path::JsonPath;

use super::{path_syntax, placeholders};
use crate::credentials::is_credential_name;

/// A JSONPath query (RFC 9535).
#[derive(Clone, Debug)]
pub struct Selector {
    pub text: String,
    path: JsonPath,
    pub is_singular: bool,
}

impl Selector {
    /// As a fixture has it, perhaps with placeholders. The error is the fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        let filled = path_syntax::fill_path(text, &placeholders::stand_ins(text))
            .map_err(|unusable| unusable.fix)?;
        Ok(Self { text: text.trim().to_owned(), ..Self::compile(&filled)? })
    }

    pub(crate) fn compile(text: &str) -> Result<Self, String> {
        // The parser's time doubles with each level of nesting.
        const MAX_DEPTH: i32 = 6;
        let mut depths = text.bytes().scan(0, |depth, byte| {
            *depth +=
                i32::from(b"[(".contains(&byte)) - i32::from(b"])".contains(&byte) && *depth > 0);
            Some(*depth)
        });
        if depths.any(|depth| depth > MAX_DEPTH) {
            return Err(format!("Nest brackets no deeper than the limit of {MAX_DEPTH} levels."));
        }
        let text = text.trim();
        let path = JsonPath::parse(text).map_err(|error| {
            format!(
                "Write a JSONPath such as `$.orders[0].id`. This one has an error at character {}.",
                error.position() + 1
            )
        })?;
        // The RFC allows only singular queries in a comparison, so the parser can tell us.
        let is_singular = JsonPath::parse(&format!("$[?{text}==1]")).is_ok();
        Ok(Self { text: text.to_owned(), path, is_singular })
    }

    /// A singular query's value, if it has one. Any other query always gives a list.
    pub fn apply(&self, body: &Value) -> Option<Value> {
        let found = self.path.query(body);
        if self.is_singular {
            found.first().cloned()
        } else {
            Some(found.into_iter().cloned().collect())
        }
    }

    pub fn query<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        self.path.query(body).all()
    }

    /// The JSON pointer of each value that it selects.
    pub fn pointers(&self, body: &Value) -> Vec<String> {
        self.path.query_located(body).locations().map(|path| path.to_json_pointer()).collect()
    }

    /// Each segment, with the path that leads to it.
    pub fn segments(&self) -> Vec<(&str, &str)> {
        path_syntax::segments(&self.text)
    }

    pub fn ends_at_a_credential(&self) -> bool {
        is_credential_name(&self.text)
    }
}
