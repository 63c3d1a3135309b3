//! The top-level parameters of a schema, with what is needed to choose a value for each.

use serde_json::{Map, Value};

use super::budget::Budget;
use super::fit;
use super::merge::Keywords;
use crate::json::items;

const MAX_FIELDS: usize = 100;
const MAX_CHOICES: usize = 10;
const MAX_DESCRIPTION_BYTES: usize = 1_000;

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub description: String,
    /// Its JSON type, or for a list that of its items.
    pub kind: String,
    pub is_list: bool,
    pub is_required: bool,
    /// The first values of its `enum`, or its `const`.
    pub choices: Vec<Value>,
    /// It has a `format` or a `pattern`.
    pub has_format: bool,
}

impl Field {
    pub fn is_number(&self) -> bool {
        self.kind == "integer" || self.kind == "number"
    }

    pub fn is_free_text(&self) -> bool {
        self.kind == "string" && !self.is_list && self.choices.is_empty() && !self.has_format
    }
}

pub fn fields(schema: &Value) -> Vec<Field> {
    let budget = Budget::default();
    let Some(root) = Keywords::merge(schema, &[schema], 0, &budget) else { return Vec::new() };
    let field = |name: &str| {
        let own = Keywords::merge(schema, &root.of_field(name, &budget), 0, &budget)?;
        let description = own.text("description").unwrap_or_default();
        let is_list = own.kind(false) == "array";
        let item =
            if is_list { Keywords::merge(schema, &own.of_item(0), 0, &budget)? } else { own };
        let has = |keys: [&str; 2]| keys.iter().any(|key| item.all(key).next().is_some());
        Some(Field {
            name: name.to_owned(),
            description: description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)]
                .to_owned(),
            kind: item.kind(false).to_owned(),
            is_list,
            is_required: root.all("required").flat_map(items).any(|required| required == name),
            choices: item
                .all("enum")
                .flat_map(items)
                .chain(item.all("const"))
                .take(MAX_CHOICES)
                .cloned()
                .collect(),
            has_format: has(["format", "pattern"]),
        })
    };
    root.field_names().take(MAX_FIELDS).filter_map(field).collect()
}

/// Whether the schema allows these arguments. Formats are not checked.
pub fn allows(schema: &Value, arguments: &Map<String, Value>) -> bool {
    fit::fits(schema, schema, &arguments.clone().into(), &Budget::default())
}
