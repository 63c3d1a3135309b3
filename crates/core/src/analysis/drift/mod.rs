//! The differences between two snapshots, each rated by its effect on the connector's callers.

mod bounds;
mod difference;
mod schema;
mod snapshot;

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::json;
use crate::model::catalog::{self, Catalog, LISTS, visit_schemas};
use difference::Level::{Breaking, Compatible, Notable};
pub use difference::{Difference, Level, tally};
pub use schema::{Side, compare as compare_schemas};
pub use snapshot::{LOCK_FILE, Lock, Snapshot};

/// Neither a call nor a model's choice depends on these.
const DECORATION: [&str; 4] = ["title", "icons", "size", "name"];
/// The parts of a schema that a model reads, and a validator does not.
const GUIDANCE: [&str; 2] = ["description", "default"];
const MAX_FINDINGS_PER_DEFINITION: usize = 100;

/// The worst come first.
pub fn between(old: &Snapshot, new: &Snapshot) -> Vec<Difference> {
    let mut all = Vec::new();
    let nouns = Catalog::default().lists().map(|(noun, _)| noun);
    for (((key, ..), noun), (old, new)) in
        LISTS.into_iter().zip(nouns).zip(old.lists().into_iter().zip(new.lists()))
    {
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let mut own = match (old.get(name), new.get(name)) {
                (Some(old), Some(new)) if json::equal(old, new) => continue,
                (Some(old), Some(new)) => of_definition(old, new, noun == "tool"),
                (Some(_), None) => vec![Difference::new(Breaking, "", "was removed")],
                (None, _) => vec![Difference::new(Compatible, "", "is new")],
            };
            own.sort_by_key(|difference| std::cmp::Reverse(difference.level));
            all.extend(own.into_iter().take(MAX_FINDINGS_PER_DEFINITION).map(|difference| {
                Difference {
                    pointer: json::pointer(&format!("/{key}"), name) + &difference.pointer,
                    message: format!("The {noun} `{name}` {}", difference.message),
                    ..difference
                }
            }));
        }
    }
    if let Some((old, new)) = old.protocol_version.as_ref().zip(new.protocol_version.as_ref())
        && old != new
    {
        let message = format!(
            "The protocol revision changed from {old} to {new}. This can change what a server lists"
        );
        all.push(Difference::new(Notable, "/protocolVersion", message));
    }
    all.sort_by_key(|difference| std::cmp::Reverse(difference.level));
    all
}

fn of_definition(old: &Value, new: &Value, is_tool: bool) -> Vec<Difference> {
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
    let changed =
        keys.collect::<BTreeSet<_>>().into_iter().filter(|key| !json::equal(&old[key], &new[key]));
    let judged = changed.flat_map(|key| {
        let place = json::pointer("", key);
        let before = old.get(key);
        let after = new.get(key);
        let whole = |level, message: &str| vec![Difference::new(level, &place, message)];
        match (key.as_str(), before, after) {
            ("description", ..) => vec![Difference::of_text(place, "description", before, after)],
            ("inputSchema", Some(before), Some(after)) => {
                of_schema(before, after, Side::Input, &place)
            }
            ("outputSchema", Some(before), Some(after)) => {
                of_schema(before, after, Side::Output, &place)
            }
            ("outputSchema", Some(_), None) => whole(Breaking, "no longer has an `outputSchema`"),
            ("outputSchema", None, _) => whole(Compatible, "now has an `outputSchema`"),
            ("arguments", ..) => of_arguments(&old[key], &new[key]),
            ("annotations", ..)
                if catalog::is_marked_read_only(old) && !catalog::is_marked_read_only(new) =>
            {
                vec![Difference::new(
                    Breaking,
                    "/annotations/readOnlyHint",
                    "no longer has `readOnlyHint`",
                )]
            }
            ("annotations", ..) if !is_tool => whole(Compatible, "has different `annotations`"),
            _ => whole(
                if DECORATION.contains(&key.as_str()) { Compatible } else { Notable },
                &format!("has changed in `{key}`"),
            ),
        }
    });
    judged.collect()
}

fn of_schema(old: &Value, new: &Value, side: Side, place: &str) -> Vec<Difference> {
    let mut differences = schema::compare(old, new, side);
    let mut guidance = HashMap::new();
    visit_schemas(old, "", &mut |schema, at| {
        guidance.insert(at.to_owned(), GUIDANCE.map(|key| schema.get(key).cloned()));
    });
    visit_schemas(new, "", &mut |schema, at| {
        for (key, before) in GUIDANCE.into_iter().zip(guidance.get(at).into_iter().flatten()) {
            if before.as_ref() != schema.get(key) {
                let what = format!("{key} for {}", side.describe(at));
                differences.push(Difference::of_text(
                    format!("{at}/{key}"),
                    &what,
                    before.as_ref(),
                    schema.get(key),
                ));
            }
        }
    });
    if differences.is_empty() {
        let message = match side {
            Side::Input => {
                "has a different `inputSchema`, which accepts everything that the old one did"
            }
            Side::Output => {
                "has a different `outputSchema`, which guarantees everything that the old one did"
            }
        };
        differences.push(Difference::new(Compatible, "", message));
    }
    differences.iter_mut().for_each(|difference| difference.pointer.insert_str(0, place));
    differences
}

/// A prompt's arguments are judged as a schema of texts, with no pointer past the list.
fn of_arguments(old: &Value, new: &Value) -> Vec<Difference> {
    let differences = of_schema(
        &catalog::schema_of_prompt(old),
        &catalog::schema_of_prompt(new),
        Side::Input,
        "",
    );
    let placed = differences.into_iter().map(|difference| Difference {
        pointer: "/arguments".to_owned(),
        message: difference.message.replace("`inputSchema`", "list of arguments"),
        ..difference
    });
    placed.collect()
}
