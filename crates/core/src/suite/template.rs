//! `${NAME}` and `${NAME:-default}` in connection settings.

use std::collections::BTreeSet;

use super::command_line;
use super::placeholders::{self, Values};
use crate::credentials::is_secret_setting;
use crate::egress::Destination;
use crate::redact::Redactor;

/// Where `${NAME}` is looked up.
pub trait Variables: Send + Sync {
    fn get(&self, name: &str) -> Option<String>;

    /// The only hosts that the value may be sent to, if it is limited.
    fn hosts_of(&self, _name: &str) -> Option<&[Destination]> {
        None
    }

    /// The fix for variables that are not set. `them` is "it" or "them".
    fn how_to_set(&self, them: &str) -> String {
        format!("Set {them} in the environment, or in a `.env` file beside the suite.")
    }
}

pub fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Template(pub(super) Vec<Part>);

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Part {
    Text(String),
    Variable { name: String, default: Option<String> },
}

impl Part {
    /// From `NAME` or `NAME:-default`.
    pub(super) fn variable(text: &str) -> Option<Self> {
        let (name, default) =
            text.split_once(":-").map_or((text, None), |(name, default)| (name, Some(default)));
        is_variable_name(name)
            .then(|| Self::Variable { name: name.to_owned(), default: default.map(str::to_owned) })
    }
}

/// Replaces a variable while a command is split into words. It cannot occur in a command line.
const STAND_IN: char = '\0';

impl Template {
    pub fn literal(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// The error is the fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        const FIX: &str =
            "Write a variable as `${NAME}` or `${NAME:-default}`, and a literal `${` as `$${`.";
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${") {
            if before.ends_with('$') {
                parts.push(Part::Text(format!("{before}{{")));
                rest = after;
                continue;
            }
            let (inside, after) =
                after.split_once('}').filter(|(inside, _)| !inside.contains("${")).ok_or(FIX)?;
            parts.push(Part::Text(before.to_owned()));
            parts.push(Part::variable(inside).ok_or(FIX)?);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self(parts))
    }

    /// Splits a shell-style command before it is filled, so that a variable's value stays one word.
    pub fn parse_words(command: &str) -> Result<Vec<Self>, String> {
        const NEEDS_SHELL: &[&str] = &["&&", "||", "|", ";", "&", ">", ">>", "<", "2>", "2>&1"];
        let mut line = String::new();
        let mut variables = Vec::new();
        for part in Self::parse(command)?.0 {
            match part {
                Part::Text(text) if text.contains(STAND_IN) => {
                    return Err("Remove the NUL character.".to_owned());
                }
                Part::Text(text) => line.push_str(&text),
                variable => {
                    line.push(STAND_IN);
                    variables.push(variable);
                }
            }
        }
        let words = command_line::split(&placeholders::without_spaces(&line), cfg!(windows))
            .ok_or("Close the quote, or write the command as a list of words.")?;
        if let Some(operator) = words.iter().find(|word| NEEDS_SHELL.contains(&word.as_str())) {
            return Err(format!(
                "No shell runs this, so `{operator}` would be an argument. Write `[sh, -c, \"...\"]`."
            ));
        }
        let mut variables = variables.into_iter();
        let mut restore = |word: &String| {
            let mut texts = word.split(STAND_IN).map(|text| Part::Text(text.to_owned()));
            let mut parts = Vec::from_iter(texts.next());
            texts.for_each(|text| parts.extend(variables.next().into_iter().chain([text])));
            Self(parts)
        };
        Ok(words.iter().map(&mut restore).collect())
    }

    /// The text, if no variable is in it.
    pub fn as_literal(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// The name in each `{{name}}`.
    pub fn placeholders(&self) -> impl Iterator<Item = &str> {
        let texts = self.0.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text),
            Part::Variable { .. } => None,
        });
        texts.flat_map(|text| placeholders::find(text).map(|(_, name)| name))
    }

    /// A value is never read as a `${NAME}`, and never becomes several words.
    pub fn fill_placeholders(&mut self, values: &Values) {
        for part in &mut self.0 {
            if let Part::Text(text) = part {
                *text = placeholders::fill_text(text, values);
            }
        }
    }

    /// The name and the default of each variable in it.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Variable { name, default } => Some((name.as_str(), default.as_deref())),
        })
    }

    /// With its variables by name only, so that it can be shown.
    pub fn unfilled(&self) -> String {
        let show = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Variable { name, .. } => format!("${{{name}}}"),
        };
        self.0.iter().map(show).collect()
    }

    /// As a suite would have it, defaults included.
    pub fn written(&self) -> String {
        let write = |part: &Part| match part {
            Part::Text(text) => text.replace("${", "$${"),
            Part::Variable { name, default: None } => format!("${{{name}}}"),
            Part::Variable { name, default: Some(default) } => format!("${{{name}:-{default}}}"),
        };
        self.0.iter().map(write).collect()
    }

    /// Adds the names with no value to `unset`, and tells the redactor of the secret ones. An empty
    /// variable counts as unset, because that is how CI systems pass a secret that is missing.
    pub fn fill(
        &self,
        variables: &dyn Variables,
        redactor: &Redactor,
        unset: &mut BTreeSet<String>,
    ) -> String {
        let mut fill_part = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Variable { name, default } => {
                let Some(value) =
                    variables.get(name).filter(|value| !value.is_empty()).or(default.clone())
                else {
                    unset.insert(name.clone());
                    return String::new();
                };
                if is_secret_setting(name) {
                    redactor.add_secret(&value);
                }
                value
            }
        };
        self.0.iter().map(&mut fill_part).collect()
    }
}
