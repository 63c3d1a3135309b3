//! Valid arguments for a tool: as few as its schema allows, and as many.

use serde_json::{Map, Value};

use super::budget::Budget;
use super::merge::Keywords;
use super::{Generator, Place, fit, generate, hints};
use crate::credentials::is_credential_name;

const MAX_FIELDS: usize = 100;
const FULL_DEPTH: usize = 3;

pub struct Samples {
    pub minimal: Map<String, Value>,
    pub full: Map<String, Value>,
}

impl Samples {
    /// `known` are arguments that a person wrote, which made-up ones never replace. Another
    /// `variant` gives `full` other values. It is `None` if nothing could be found that fits.
    pub fn of(schema: &Value, known: Option<&Map<String, Value>>, variant: usize) -> Option<Self> {
        let budget = Budget::default();
        let fits =
            |arguments: &Map<_, _>| fit::fits(schema, schema, &arguments.clone().into(), &budget);
        let change = |arguments: &mut Map<_, _>, name: &str, value: Option<Value>| {
            let mut changed = arguments.clone();
            match value {
                Some(value) => changed.insert(name.to_owned(), value),
                None => changed.shift_remove(name),
            };
            if fits(&changed) {
                *arguments = changed;
            }
        };
        let mut full = known.cloned().or_else(|| Some(generate(schema)).filter(fits))?;
        let mut minimal = full.clone();
        for name in full.keys().take(MAX_FIELDS) {
            change(&mut minimal, name, None);
        }

        let generator = Generator { root: schema, budget: &budget, full_depth: FULL_DEPTH };
        let keywords = Keywords::merge(schema, &[schema], 0, &budget);
        let keywords =
            keywords.iter().flat_map(|all| all.field_names().map(move |name| (all, name)));
        for (keywords, name) in keywords.take(MAX_FIELDS) {
            if known.is_some_and(|known| known.contains_key(name)) {
                continue;
            }
            let place = Place { name, depth: 1, variant };
            let made = generator.value(&keywords.of_field(name, &budget), place);
            match made.filter(|_| !is_credential_name(name)) {
                // Left to its default, each of many calls could take that long.
                Some(Value::Number(_)) if hints::is_a_wait(name) => {
                    [&mut minimal, &mut full]
                        .into_iter()
                        .for_each(|sample| change(sample, name, Some(1.into())));
                }
                made => change(&mut full, name, made),
            }
        }
        Some(Self { minimal, full })
    }
}
