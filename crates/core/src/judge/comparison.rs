//! Whether a value is the expected one, or has it as a part.

use serde_json::{Map, Value};

use crate::json;

/// Text that came with no type, such as a cell of a CSV file, also equals what it can be read as.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub untyped: &'a [(String, Value)],
}

impl Comparison<'_> {
    pub fn reading_of<'v>(&'v self, expected: &'v Value) -> &'v Value {
        self.untyped
            .iter()
            .find(|(text, _)| expected == text)
            .map_or(expected, |(_, parsed)| parsed)
    }

    /// `expected`, with its untyped text read as `actual` has it in the same place.
    pub fn typed_like(&self, expected: &Value, actual: &Value) -> Value {
        match expected {
            Value::String(_) if !actual.is_string() => self.reading_of(expected).clone(),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .map(|(at, item)| self.typed_like(item, &actual[at]))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (key.clone(), self.typed_like(field, &actual[key])))
                .collect(),
            _ => expected.clone(),
        }
    }

    pub fn is_equal(&self, expected: &Value, actual: &Value) -> bool {
        match self.untyped {
            [] => json::equal(expected, actual),
            _ => json::equal(&self.typed_like(expected, actual), actual),
        }
    }

    /// Each expected item needs an item of its own, in any order. An empty list asks for an empty one.
    pub fn is_subset(&self, expected: &Value, actual: &Value) -> bool {
        match (expected, actual) {
            (Value::Object(wanted), Value::Object(fields)) => wanted.iter().all(|(key, wanted)| {
                fields.get(key).is_some_and(|field| self.is_subset(wanted, field))
            }),
            (Value::Array(wanted), Value::Array(items)) if !wanted.is_empty() => {
                self.pair(wanted, items).iter().all(Option::is_some)
            }
            _ => self.is_equal(expected, actual),
        }
    }

    /// For each expected item, the position of the item that matches it. An earlier choice gives way
    /// where another one fits too.
    fn pair(&self, wanted: &[Value], items: &[Value]) -> Vec<Option<usize>> {
        let fitting = |wanted_item| {
            let fitting = (0..items.len()).filter(|at| self.is_subset(wanted_item, &items[*at]));
            fitting.take(wanted.len()).collect::<Vec<_>>()
        };
        let candidates: Vec<_> = wanted.iter().map(fitting).collect();
        let mut chosen = vec![None; wanted.len()];
        for at in 0..wanted.len() {
            assign(at, &candidates, &mut chosen, &mut vec![false; wanted.len()]);
        }
        chosen
    }

    /// The parts of `actual` that `expected` speaks of, for a diff.
    pub fn project(&self, expected: &Value, actual: &Value) -> Value {
        match (expected, actual) {
            (Value::Object(wanted), Value::Object(fields)) => {
                let shared = wanted.iter().filter_map(|(key, wanted)| {
                    Some((key.clone(), self.project(wanted, fields.get(key)?)))
                });
                shared.collect::<Map<_, _>>().into()
            }
            (Value::Array(wanted), Value::Array(items)) if !wanted.is_empty() => {
                let chosen = self.pair(wanted, items);
                let mut spare = (0..items.len()).filter(|at| !chosen.contains(&Some(*at)));
                let shown = wanted.iter().zip(&chosen).filter_map(|(wanted, chosen)| {
                    Some(self.project(wanted, &items[chosen.or_else(|| spare.next())?]))
                });
                shown.collect()
            }
            _ => actual.clone(),
        }
    }
}

fn assign(
    at: usize,
    candidates: &[Vec<usize>],
    chosen: &mut [Option<usize>],
    visited: &mut [bool],
) -> bool {
    visited[at] = true;
    let free = candidates[at].iter().find(|item| !chosen.contains(&Some(**item))).copied();
    let found = free.or_else(|| {
        candidates[at].iter().copied().find(|item| {
            let owner = chosen.iter().position(|taken| *taken == Some(*item));
            owner.is_some_and(|owner| !visited[owner] && assign(owner, candidates, chosen, visited))
        })
    });
    chosen[at] = found.or(chosen[at]);
    found.is_some()
}
