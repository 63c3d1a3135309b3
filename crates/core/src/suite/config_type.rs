//! The type of a value in a JavaScript tool's `config`.

use serde_json::Value;

use crate::json;

/// What an entry of `config` is in JavaScript.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ConfigType {
    #[default]
    String,
    Number,
    Boolean,
}

impl ConfigType {
    pub const NAMES: [&str; 3] = ["string", "number", "boolean"];
    pub(crate) const ALL: [Self; 3] = [Self::String, Self::Number, Self::Boolean];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Boolean,
            _ => Self::String,
        }
    }

    /// `None` if the text is no value of this type.
    pub fn parse(self, text: &str) -> Option<Value> {
        match self {
            Self::String => Some(text.into()),
            _ => json::parse(text.as_bytes()).ok().filter(|value| Self::of(value) == self),
        }
    }
}
