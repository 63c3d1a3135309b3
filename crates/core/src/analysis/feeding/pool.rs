//! The values that a server has shown, each with where it came from.

use std::collections::HashSet;

use serde_json::Value;

use super::names;
use crate::json;

const MAX_KNOWN: usize = 5_000;
const MAX_SEEN: usize = 200_000;
const MAX_VALUE_BYTES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Answer,
    Resource,
    Completion,
    /// The server's command line or variables, or a file in a folder that they name.
    Settings,
    /// A file in the folder in which the server runs.
    WorkingFolder,
    Fixture,
    /// An argument that another tool accepted.
    Accepted,
    /// The id of something that this run created.
    Created,
}

#[derive(Clone, Debug)]
pub struct Known {
    /// The field or the option that had it. An item of a plain list has none.
    pub name: String,
    /// What it belongs to, as the words of the fields around it and of the tool.
    pub context: Vec<String>,
    pub value: Value,
    pub source: Source,
    /// The tool that gave it, if one did.
    pub tool: String,
    /// A JSONPath into the body of that tool's answer.
    pub path: Option<String>,
}

impl Known {
    pub fn new(name: &str, value: Value, source: Source) -> Self {
        let name = name.to_owned();
        Self { name, context: Vec::new(), value, source, tool: String::new(), path: None }
    }

    /// Such as `note_id`, for the `id` of a note.
    pub fn label(&self) -> String {
        let owner = self.context.last().filter(|_| names::subject(&self.name).is_empty());
        owner.into_iter().cloned().chain(names::words(&self.name)).collect::<Vec<_>>().join("_")
    }

    pub fn of_tool(self, tool: &str) -> Self {
        Self { context: names::nouns(tool), tool: tool.to_owned(), ..self }
    }
}

#[derive(Default)]
pub struct Pool {
    known: Vec<Known>,
    keys: HashSet<(String, String, String, Source)>,
    /// Every id in an answer, after the noun of its tool. A later call did not create it.
    seen: HashSet<String>,
    /// In the same form. A server may give such an id again, once it is deleted or after a restart.
    ever_created: HashSet<String>,
}

impl Pool {
    pub fn add(&mut self, all: impl IntoIterator<Item = Known>) {
        for known in all {
            let text = json::to_text(&known.value);
            let is_usable = (known.value.is_string() || known.value.is_number())
                && (1..=MAX_VALUE_BYTES).contains(&text.len())
                && !text.contains(['\n', '\0'])
                && !text.contains(crate::redact::MARK)
                && !crate::credentials::is_credential_name(&known.name);
            let has_room = self.known.len() < MAX_KNOWN || known.source == Source::Created;
            if is_usable
                && has_room
                && self.keys.insert((known.name.clone(), known.tool.clone(), text, known.source))
            {
                if known.source == Source::Created {
                    let noun = known.context.last().map_or("", String::as_str);
                    self.ever_created.insert(format!("{noun} {}", json::to_text(&known.value)));
                }
                self.known.push(known);
            }
        }
    }

    pub fn all(&self) -> &[Known] {
        &self.known
    }

    pub fn created(&self) -> impl DoubleEndedIterator<Item = &Known> {
        self.known.iter().filter(|known| known.source == Source::Created)
    }

    /// Drops some of the ids that this run created.
    pub fn forget_created(&mut self, is_gone: impl Fn(&Known) -> bool) {
        for known in
            self.known.extract_if(.., |known| known.source == Source::Created && is_gone(known))
        {
            self.keys.remove(&(known.name, known.tool, json::to_text(&known.value), known.source));
        }
    }

    /// Remembers the ids that the tool has shown.
    pub fn note_seen(&mut self, noun: &str, ids: impl IntoIterator<Item = String>) {
        let room = MAX_SEEN.saturating_sub(self.seen.len());
        let ids = ids.into_iter().take(room).map(|id| format!("{noun} {id}"));
        self.seen.extend(ids.filter(|id| !self.ever_created.contains(id)));
    }

    pub fn has_seen(&self, noun: &str, id: &Value) -> bool {
        self.seen.contains(&format!("{noun} {}", json::to_text(id)))
    }
}
