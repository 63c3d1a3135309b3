//! Follows the pages of a tool that lists things. Two page sizes must give the same items.

use serde_json::{Map, Value};

use crate::analysis::feeding::names;
use crate::json;
use crate::model::finding::{Rule, Violation};
use crate::schema::parameters::{self, Field};

const SIZES: &[&str] = &[
    "limit",
    "page size",
    "per page",
    "max result",
    "max item",
    "max count",
    "size",
    "count",
    "first",
    "take",
    "top",
];
const CURSORS: &[&str] = &[
    "cursor",
    "page token",
    "next token",
    "next page token",
    "start cursor",
    "next cursor",
    "page cursor",
    "after",
    "continuation token",
];
const NEXT_CURSORS: &[&str] = &[
    "next cursor",
    "next page token",
    "next token",
    "end cursor",
    "continuation token",
    "cursor",
    "next",
];
/// The two sizes end their pages at different items.
pub const PAGE_SIZES: [usize; 2] = [2, 3];
pub const MAX_ITEMS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Cursor,
    Offset,
    PageNumber,
}

pub struct Paging {
    pub size: String,
    pub position: String,
    pub style: Style,
}

fn is_one_of(names: &[&str], name: &str) -> Option<usize> {
    let name = names::words(name).join(" ");
    names.iter().position(|known| *known == name)
}

impl Paging {
    pub fn of(schema: &Value) -> Option<Self> {
        let fields = parameters::fields(schema);
        let find = |names: &[&str], is_number: bool| {
            let fitting =
                fields.iter().filter(|field| field.is_number() == is_number && !field.is_list);
            let ranked = fitting
                .filter_map(|field: &Field| Some((is_one_of(names, &field.name)?, &field.name)));
            ranked.min().map(|(_, name)| name.clone())
        };
        let (position, style) = (find(CURSORS, false).map(|name| (name, Style::Cursor)))
            .or_else(|| find(&["offset", "skip"], true).map(|name| (name, Style::Offset)))
            .or_else(|| {
                find(&["page", "page number"], true).map(|name| (name, Style::PageNumber))
            })?;
        Some(Self { size: find(SIZES, true)?, position, style })
    }

    pub fn args(
        &self,
        base: &Map<String, Value>,
        size: usize,
        position: Option<Value>,
    ) -> Map<String, Value> {
        let mut args = base.clone();
        args.insert(self.size.clone(), size.into());
        args.shift_remove(&self.position);
        args.extend(position.map(|position| (self.position.clone(), position)));
        args
    }
}

/// A list or a cursor in a body, as a JSON pointer and as a JSONPath.
#[derive(Clone)]
pub struct Place {
    pub pointer: String,
    pub path: String,
}

/// The body and its fields, two levels deep, each with its name.
fn places(body: &Value) -> Vec<(&str, Place, &Value)> {
    let mut all = vec![("", Place { pointer: String::new(), path: "$".to_owned() }, body)];
    let mut start = 0;
    for _ in 0..2 {
        let end = all.len();
        for at in start..end {
            let (_, place, value) = all[at].clone();
            all.extend(value.as_object().into_iter().flatten().map(|(name, field)| {
                let pointer = json::pointer(&place.pointer, name);
                (
                    name.as_str(),
                    Place { pointer, path: place.path.clone() + &json::path_step(name) },
                    field,
                )
            }));
        }
        start = end;
    }
    all
}

/// The list whose length follows the page size, given the first page at each of [`PAGE_SIZES`].
pub fn paged_list([small, large]: [&Value; 2]) -> Option<Place> {
    let has_length = |list: Option<&Value>, size| {
        list.and_then(Value::as_array).is_some_and(|list| list.len() == size)
    };
    places(small).into_iter().find_map(|(_, place, list)| {
        (has_length(Some(list), PAGE_SIZES[0])
            && has_length(large.pointer(&place.pointer), PAGE_SIZES[1]))
        .then_some(place)
    })
}

pub fn longest_list(body: &Value) -> usize {
    places(body).into_iter().map(|(.., value)| json::items(value).len()).max().unwrap_or_default()
}

pub fn next_cursor(body: &Value) -> Option<(Place, &Value)> {
    let named = places(body)
        .into_iter()
        .filter_map(|(name, place, value)| Some((is_one_of(NEXT_CURSORS, name)?, place, value)));
    let (_, place, cursor) = named.min_by_key(|(rank, ..)| *rank)?;
    cursor.as_str().is_some_and(|cursor| !cursor.is_empty()).then_some((place, cursor))
}

/// The field that tells the items of a list apart, if they have one.
pub fn id_field(item: &Value) -> Option<&str> {
    let keys = item.as_object()?.keys();
    keys.map(String::as_str).find(|key| names::is_id(key) && names::subject(key).is_empty())
}

pub fn identity(item: &Value) -> Value {
    id_field(item).map_or(item, |field| &item[field]).clone()
}

/// What the items that were seen at each of [`PAGE_SIZES`] show.
pub fn compare([small, large]: [&[Value]; 2]) -> Option<Violation> {
    let [small, large] = [small, large].map(|items| &items[..items.len().min(MAX_ITEMS)]);
    let at = (0..small.len().max(large.len())).find(|at| small.get(*at) != large.get(*at))?;
    let [one, other] =
        [small, large].map(|items| items.get(at).map_or("nothing".to_owned(), Value::to_string));
    let [first, second] = PAGE_SIZES;
    let message = format!("gives different items in pages of {first} and of {second}");
    let quote =
        format!("item {} is {one} in pages of {first}, and {other} in pages of {second}", at + 1);
    Some(Violation::new(Rule::BROKEN_PAGING, message).quoting(quote))
}
