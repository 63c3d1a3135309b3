//! A bound on the work that one schema can cause. Schemas are untrusted.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::limits::MIB;

const STEPS: usize = 500_000;
const COMPILING: usize = 5_000;
const MAX_PATTERN_LENGTH: usize = 2_000;
const BYTES_PER_STEP: usize = 8;

#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
    patterns: RefCell<HashMap<String, Option<Regex>>>,
}

impl Budget {
    /// `None` once it is used up.
    pub fn spend(&self, steps: usize) -> Option<()> {
        self.spent.set(self.spent.get().saturating_add(steps));
        (self.spent.get() <= STEPS).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.spend(0).is_none()
    }

    pub fn spend_on_text(&self, text: &str) -> Option<()> {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    /// For copying or comparing a value.
    pub fn spend_on(&self, value: &Value) -> Option<()> {
        self.spend(1)?;
        match value {
            Value::String(text) => self.spend_on_text(text),
            Value::Array(items) => items.iter().try_for_each(|item| self.spend_on(item)),
            Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
                self.spend_on_text(name).and_then(|()| self.spend_on(field))
            }),
            _ => Some(()),
        }
    }

    /// `None` for a pattern that cannot be used, such as one with look-around.
    pub fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        self.spend_on_text(text).filter(|()| pattern.len() <= MAX_PATTERN_LENGTH)?;
        let mut patterns = self.patterns.borrow_mut();
        if !patterns.contains_key(pattern) {
            self.spend(COMPILING)?;
            // JavaScript's classes are ASCII, and the Unicode ones are too large to repeat.
            let ascii = pattern.replace("\\w", "[[:word:]]").replace("\\d", "[[:digit:]]");
            patterns
                .insert(pattern.to_owned(), RegexBuilder::new(&ascii).size_limit(MIB).build().ok());
        }
        Some(patterns.get(pattern)?.as_ref()?.is_match(text))
    }
}
