//! A notebook, offered with `--notes` in place of the shop's tools. Its ids cannot be guessed, and
//! it has a switch for each finding of `probe` about answers, pages and clients.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::{Fault, Switches};

const PNG: &str = "iVBORw0KGgoAAAANSUhEUg==";
const TRACEBACK: &str =
    "Note not found\nTraceback (most recent call last):\n  File \"notes.py\", line 7, in get_note";
/// The caller whose token is this has the last note, and everybody else has the others.
const OTHER_TOKEN: &str = "Bearer other-customer-token";

pub struct Notebook {
    notes: Mutex<Vec<Value>>,
    /// For each session.
    topics: Mutex<HashMap<String, Value>>,
}

pub fn definitions() -> Vec<Value> {
    let tool = |name: &str, is_read_only: bool, properties: Value, required: &[&str]| {
        json!({
            "name": name,
            "description": name.replace('_', " "),
            "inputSchema": { "type": "object", "properties": properties, "required": required },
            "annotations": { "readOnlyHint": is_read_only },
        })
    };
    let text = json!({ "type": "string" });
    let id = json!({ "type": "string", "description": "The note's id, e.g. 'note-4817'" });
    vec![
        tool("delete_note", false, json!({ "note_id": id }), &["note_id"]),
        tool("get_note", true, json!({ "note_id": text }), &["note_id"]),
        tool("list_notes", true, json!({ "limit": { "type": "integer" }, "cursor": text }), &[]),
        tool("count_notes", true, json!({}), &[]),
        tool("search_notes", true, json!({ "query": text }), &["query"]),
        tool("get_logo", true, json!({}), &[]),
        tool("create_note", false, json!({ "title": text }), &["title"]),
        tool("set_topic", false, json!({ "topic": text }), &["topic"]),
        tool("get_topic", true, json!({}), &[]),
    ]
}

fn text(text: impl ToString) -> Value {
    json!({ "content": [{ "type": "text", "text": text.to_string() }] })
}

fn structured(body: Value) -> Value {
    let mut result = text(&body);
    result["structuredContent"] = body;
    result
}

fn refusal(message: impl ToString) -> Value {
    let mut result = text(message);
    result["isError"] = true.into();
    result
}

fn invalid_argument(name: &str, args: &Value) -> Option<String> {
    let schema = definitions().into_iter().find(|tool| tool["name"] == name)?["inputSchema"].take();
    let (field, _) =
        schema["properties"].as_object()?.iter().find(|(field, property)| {
            match args.get(field) {
                None => schema["required"]
                    .as_array()
                    .is_some_and(|all| all.contains(&field.as_str().into())),
                Some(given) if property["type"] == "string" => !given.is_string(),
                Some(given) => !given.is_u64(),
            }
        })?;
    Some(format!("Invalid argument `{field}`"))
}

impl Default for Notebook {
    fn default() -> Self {
        let note = |at: usize| json!({ "id": format!("note-{}", 4817 + 31 * at), "title": format!("Tea {at}"), "shared": at != 7 });
        Self { notes: Mutex::new((0..8).map(note).collect()), topics: Mutex::default() }
    }
}

impl Notebook {
    /// Over HTTP, `_meta` has the request's session and its `Authorization` header.
    pub fn call(&self, switches: &Switches, params: &Value) -> Value {
        let name = params["name"].as_str().unwrap_or_default();
        let args = &params["arguments"];
        let has = |fault| switches.has(fault);
        if let Some(message) = invalid_argument(name, args) {
            return refusal(message);
        }
        let mut notes = self.notes.lock().expect("no holder panics");
        let mut topics = self.topics.lock().expect("no holder panics");
        let session = if has(Fault::SharesState) {
            String::new()
        } else {
            params["_meta"]["session"].to_string()
        };
        let is_own =
            |note: &&Value| note["shared"] != (params["_meta"]["authorization"] == OTHER_TOKEN);
        let own: Vec<_> = notes.iter().filter(is_own).cloned().collect();
        let readable = if has(Fault::IgnoresOwner) { &*notes } else { &own };
        let note = readable.iter().find(|note| note["id"] == args["note_id"]).cloned();
        match (name, note) {
            ("list_notes", _) => page(&own, args, has(Fault::SkipsRow)),
            ("get_note", Some(note)) => note_answer(switches, note),
            ("get_note", None) if has(Fault::ShowsStackTrace) => refusal(TRACEBACK),
            ("get_note", None) if has(Fault::ShowsOwnPath) => {
                refusal("Note not found in /srv/notes/store.db")
            }
            ("count_notes", _) if has(Fault::ErrorAsSuccess) => {
                text("Error counting notes: list index out of range")
            }
            ("count_notes", _) if has(Fault::ForgetsAwait) => text("Notes: [object Promise]"),
            ("count_notes", _) => text(format!("Notes: {}", own.len())),
            ("search_notes", _) => {
                let query = args["query"].as_str().unwrap_or_default();
                let matches: Vec<_> = own.iter().filter(|note| note["title"] == query).collect();
                let query = if has(Fault::GarblesText) {
                    query.bytes().map(char::from).collect()
                } else {
                    query.to_owned()
                };
                structured(json!({ "query": query, "matches": matches }))
            }
            ("get_logo", _) => {
                let kind = if has(Fault::MislabelsImage) { "image/jpeg" } else { "image/png" };
                json!({ "content": [{ "type": "image", "data": PNG, "mimeType": kind }] })
            }
            ("create_note", _) => {
                let newest = notes
                    .iter()
                    .filter_map(|note| note["id"].as_str()?[5..].parse::<usize>().ok())
                    .max();
                let id = format!("note-{}", newest.unwrap_or_default().max(9000) + 1);
                let note = json!({ "id": id, "title": args["title"], "shared": true });
                notes.push(note.clone());
                structured(note)
            }
            ("delete_note", Some(note)) => {
                notes.retain(|other| *other != note);
                text("Deleted")
            }
            ("set_topic", _) => {
                topics.insert(session, args["topic"].clone());
                text("Saved")
            }
            ("get_topic", _) => structured(json!({ "topic": topics.get(&session) })),
            _ => refusal("Note not found"),
        }
    }
}

fn page(notes: &[Value], args: &Value, skips_a_row: bool) -> Value {
    let Ok(start) = args["cursor"].as_str().unwrap_or("0").parse::<usize>() else {
        return refusal("Invalid argument `cursor`");
    };
    let size = args["limit"].as_u64().unwrap_or(20) as usize;
    let next = start + size + usize::from(skips_a_row);
    let items: Vec<_> = notes.iter().skip(start).take(size).collect();
    structured(
        json!({ "notes": items, "next_cursor": (next < notes.len()).then(|| next.to_string()) }),
    )
}

fn note_answer(switches: &Switches, mut note: Value) -> Value {
    note["revision"] =
        if switches.has(Fault::HugeNumber) { 725_653_563_933_458_433_u64 } else { 3 }.into();
    let mut result = structured(note);
    if switches.has(Fault::StaleText) {
        result["structuredContent"]["revision"] = 4.into();
    }
    result
}
