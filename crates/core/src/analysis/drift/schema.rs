//! Schema compatibility: the new input schema must accept every old input, and the old output
//! schema every new output. A change is "compatible" only if that can be shown. A field that
//! neither schema declares is assumed to be absent.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::bounds;
use super::difference::Difference;
use super::difference::Level::{self, Breaking, Compatible, Notable};
use crate::json::{self, items};
use crate::schema::parameters::resolve;

/// Schemas are untrusted, and `$ref`s can multiply the work.
const STEPS: usize = 200_000;
const MAX_DEPTH: usize = 64;
const ANNOTATIONS: [&str; 11] = [
    "title",
    "description",
    "default",
    "examples",
    "example",
    "deprecated",
    "readOnly",
    "writeOnly",
    "$comment",
    "$defs",
    "definitions",
];
const STRUCTURE: [&str; 5] = ["properties", "required", "additionalProperties", "items", "anyOf"];
/// What these let through depends on their neighbours, or the other way round.
const INTERDEPENDENT: [&str; 5] = [
    "patternProperties",
    "prefixItems",
    "additionalItems",
    "unevaluatedProperties",
    "unevaluatedItems",
];
/// These can say the same as any keyword, somewhere else.
const INDIRECT: [&str; 5] = ["$ref", "allOf", "anyOf", "oneOf", "if"];
static ANYTHING: Value = Value::Bool(true);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

impl Side {
    /// Such as "the input `filter.tags`".
    pub(super) fn describe(self, pointer: &str) -> String {
        let noun = if self == Self::Input { "input" } else { "output" };
        let names = pointer.split("/properties/").skip(1).filter_map(|rest| rest.split('/').next());
        match names.collect::<Vec<_>>().join(".") {
            path if path.is_empty() => format!("its {noun}"),
            path => format!("the {noun} `{path}`"),
        }
    }
}

/// Each message follows the name of the schema's owner.
pub fn compare(old: &Value, new: &Value, side: Side) -> Vec<Difference> {
    let (inner, outer) = if side == Side::Input { (old, new) } else { (new, old) };
    let mut walk =
        Walk { roots: (inner, outer), side, steps: 0, open: HashSet::new(), found: Vec::new() };
    walk.within(inner, outer, "", 0);
    if walk.steps > STEPS {
        walk.found.retain(|difference| difference.level == Breaking);
        walk.found.push(Difference::new(
            Notable,
            "",
            "has a changed schema that is too complex to compare",
        ));
    }
    let mut text = HashSet::new();
    walk.found.retain(|difference| text.insert(difference.message.clone()));
    walk.found
}

struct Walk<'a> {
    roots: (&'a Value, &'a Value),
    side: Side,
    steps: usize,
    /// The pairs that are being compared further up. To meet one again is to have gone round a
    /// recursive type.
    open: HashSet<(*const Value, *const Value)>,
    found: Vec<Difference>,
}

fn keywords(schema: &Value) -> impl Iterator<Item = &str> {
    let all =
        schema.as_object().into_iter().flat_map(|keywords| keywords.keys().map(String::as_str));
    all.filter(|keyword| !ANNOTATIONS.contains(keyword))
}

fn has_only(schema: &Value, keyword: &str) -> bool {
    keywords(schema).eq([keyword])
}

impl<'a> Walk<'a> {
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= STEPS
    }

    fn report(&mut self, level: Level, place: &str, message: String) {
        self.found.push(Difference::new(level, place, message));
    }

    fn obstacle(&mut self, level: Level, place: &str, keyword: &str) {
        let subject = self.side.describe(place);
        let message = match (level, self.side) {
            (Breaking, Side::Input) => format!("has narrowed {subject}, in `{keyword}`"),
            (Breaking, Side::Output) => format!("has widened {subject}, in `{keyword}`"),
            _ => format!("has changed `{keyword}` of {subject}, in a way that cannot be compared"),
        };
        self.report(level, &json::pointer(place, keyword), message);
    }

    fn within(&mut self, inner: &'a Value, outer: &'a Value, place: &str, depth: usize) {
        let pair = (std::ptr::from_ref(inner), std::ptr::from_ref(outer));
        if !self.spend(if depth > MAX_DEPTH { STEPS } else { 1 }) || !self.open.insert(pair) {
            return;
        }
        let behind =
            |root, schema: &Value| resolve(root, schema).filter(|_| has_only(schema, "$ref"));
        match (behind(self.roots.0, inner), behind(self.roots.1, outer)) {
            (None, None) => self.within_itself(inner, outer, place, depth + 1),
            (one, other) => {
                self.within(one.unwrap_or(inner), other.unwrap_or(outer), place, depth + 1)
            }
        }
        self.open.remove(&pair);
    }

    fn within_itself(&mut self, inner: &'a Value, outer: &'a Value, place: &str, depth: usize) {
        if *inner == false || self.is_same(inner, outer) {
            return;
        }
        if *outer == false {
            return self.obstacle(Breaking, place, "type");
        }
        if has_only(inner, "anyOf") {
            return items(&inner["anyOf"])
                .iter()
                .for_each(|branch| self.within(branch, outer, place, depth));
        }
        let start = self.found.len();
        self.spend((items(&inner["enum"]).len() + items(&outer["enum"]).len()) / 100);
        for (level, keyword) in bounds::obstacles(inner, outer) {
            self.obstacle(level, place, keyword);
        }
        let kinds = bounds::types_of(inner);
        if kinds.contains(&"object") {
            self.fields(inner, outer, place, depth);
        }
        let item = |schema: &'a Value| schema.get("items").unwrap_or(&ANYTHING);
        if kinds.contains(&"array") && !item(inner).is_array() && !item(outer).is_array() {
            self.within(item(inner), item(outer), &format!("{place}/items"), depth);
        }
        if !self.is_same(&inner["anyOf"], &outer["anyOf"]) && outer.get("anyOf").is_some() {
            self.within_a_branch(inner, items(&outer["anyOf"]), place, depth);
        }
        self.rest(inner, outer, place, start);
    }

    /// Keywords that are not understood must be as they were. `start` is where this pair's
    /// differences begin.
    fn rest(&mut self, inner: &'a Value, outer: &'a Value, place: &str, start: usize) {
        for keyword in keywords(inner).chain(keywords(outer)).collect::<BTreeSet<_>>() {
            let is_tuple =
                keyword == "items" && (inner[keyword].is_array() || outer[keyword].is_array());
            let is_understood =
                bounds::is_known(keyword) || STRUCTURE.contains(&keyword) && !is_tuple;
            let is_same =
                inner.get(keyword).zip(outer.get(keyword)).is_some_and(
                    |(one, other)| match keyword {
                        "$ref" => one == other && self.is_same_behind(inner, &mut HashSet::new()),
                        _ => self.is_same(one, other),
                    },
                );
            if INTERDEPENDENT.contains(&keyword) || !is_understood && !is_same {
                self.obstacle(Notable, place, keyword);
            }
            if INDIRECT.contains(&keyword) && inner.get(keyword).is_some() && !is_same {
                self.found[start..]
                    .iter_mut()
                    .for_each(|difference| difference.level = difference.level.min(Notable));
            }
        }
    }

    fn fields(&mut self, inner: &'a Value, outer: &'a Value, place: &str, depth: usize) {
        let names = |schema: &'a Value| {
            schema["properties"].as_object().into_iter().flat_map(|named| named.keys())
        };
        let others = |schema: &'a Value| schema.get("additionalProperties").unwrap_or(&ANYTHING);
        let required =
            |schema: &'a Value| items(&schema["required"]).iter().filter_map(Value::as_str);
        let promised: HashSet<_> = required(inner).collect();
        let unmet: BTreeSet<_> = required(outer).filter(|name| !promised.contains(name)).collect();
        let all = names(inner).chain(names(outer)).map(String::as_str).chain(unmet.iter().copied());
        for name in all.collect::<BTreeSet<_>>() {
            if !self.spend(1) {
                return;
            }
            let here = json::pointer(&format!("{place}/properties"), name);
            let own = inner["properties"].get(name);
            let other = outer["properties"].get(name);
            let told = match (self.side, own.is_some(), other.is_some()) {
                (Side::Output, false, true) => Some((Breaking, "has lost")),
                (Side::Output, ..) if unmet.contains(name) => {
                    Some((Breaking, "no longer guarantees"))
                }
                (Side::Output, true, false) => Some((Compatible, "has gained")),
                (Side::Input, ..) if unmet.contains(name) => Some((Breaking, "now requires")),
                (Side::Input, false, true) => Some((Compatible, "has gained")),
                (Side::Input, true, false) if *others(outer) == false => {
                    Some((Breaking, "no longer accepts"))
                }
                (Side::Input, true, false) => Some((Notable, "no longer lists")),
                _ => None,
            };
            if let Some((level, verb)) = told {
                self.report(level, &here, format!("{verb} {}", self.side.describe(&here)));
            }
            // A schema for all other fields, or a place in `required`, declares a field too.
            let own = own.or(Some(others(inner))
                .filter(|rest| keywords(rest).next().is_some() || promised.contains(name)));
            if let Some((own, other)) =
                own.zip(other.or(Some(others(outer)).filter(|rest| rest.is_object())))
            {
                self.within(own, other, &here, depth);
            }
        }
        match (others(inner), others(outer)) {
            (own, Value::Bool(false)) if *own != false => {
                self.obstacle(Breaking, place, "additionalProperties")
            }
            (own, other) => {
                self.within(own, other, &format!("{place}/additionalProperties"), depth)
            }
        }
    }

    /// Keeps the differences from the branch that comes nearest.
    fn within_a_branch(
        &mut self,
        inner: &'a Value,
        branches: &'a [Value],
        place: &str,
        depth: usize,
    ) {
        let start = self.found.len();
        let kinds = bounds::types_of(inner);
        let mut candidates = Vec::new();
        for branch in branches {
            let own = bounds::types_of(resolve(self.roots.1, branch).unwrap_or(branch));
            if self.spend(1) && kinds.iter().any(|kind| own.contains(kind)) {
                self.within(inner, branch, place, depth);
                candidates.push(self.found.split_off(start));
            }
        }
        let is_only = candidates.len() == 1;
        let worst =
            |found: &Vec<Difference>| (found.iter().map(|one| one.level).max(), found.len());
        match candidates.into_iter().min_by_key(worst) {
            None => self.obstacle(Breaking, place, "anyOf"),
            Some(nearest) if is_only || worst(&nearest).0 <= Some(Compatible) => {
                self.found.extend(nearest)
            }
            // Several branches may cover it between them.
            Some(_) => self.obstacle(Notable, place, "anyOf"),
        }
    }

    /// Equal, and so is everything that its `$ref`s lead to.
    fn is_same(&mut self, inner: &'a Value, outer: &'a Value) -> bool {
        json::equal(inner, outer) && self.has_same_references(inner, &mut HashSet::new())
    }

    fn has_same_references(&mut self, value: &'a Value, seen: &mut HashSet<&'a str>) -> bool {
        match value {
            Value::Array(all) => all.iter().all(|item| self.has_same_references(item, seen)),
            Value::Object(all) => {
                self.spend(1)
                    && self.is_same_behind(value, seen)
                    && all.values().all(|field| self.has_same_references(field, seen))
            }
            _ => true,
        }
    }

    fn is_same_behind(&mut self, schema: &'a Value, seen: &mut HashSet<&'a str>) -> bool {
        let Some(reference) = schema["$ref"].as_str().filter(|reference| !seen.contains(reference))
        else {
            return schema.get("$dynamicRef").or(schema.get("$recursiveRef")).is_none();
        };
        seen.insert(reference);
        let behind = resolve(self.roots.0, schema).zip(resolve(self.roots.1, schema));
        seen.len() <= MAX_DEPTH
            && behind.is_some_and(|(one, other)| {
                json::equal(one, other) && self.has_same_references(one, seen)
            })
    }
}
