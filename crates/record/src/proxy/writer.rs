//! Appends redacted entries to a recording. A failure ends the recording, and never the traffic.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use serde_json::{Value, json};
use toolvouch_core::words::escape_controls;

use super::payload::Payload;
use super::secrets::Secrets;
use crate::entry::{Kind, Side};
use crate::{lock, reader};

const MAX_TEXT_CHARACTERS: usize = 64 * 1024;

/// What an entry belongs to.
#[derive(Clone)]
pub(super) struct Place {
    pub connection: String,
    pub request: Option<u64>,
}

pub struct Writer {
    path: PathBuf,
    file: Mutex<Option<File>>,
    connector: String,
    /// Made for the first entry, when the server's secrets are known.
    redacted_connector: OnceLock<String>,
    started: Instant,
    pub(super) secrets: Secrets,
    warn: fn(&str),
}

impl Writer {
    /// `warn` writes a line to standard error.
    pub fn open(path: &Path, connector: String, warn: fn(&str)) -> Self {
        let file = append_to(path).inspect_err(|error| {
            warn(&format!(
                "{} cannot be written: {error}. Messages are passed on, and not recorded.",
                path.display()
            ))
        });
        Self {
            path: path.to_owned(),
            file: Mutex::new(file.ok()),
            connector,
            redacted_connector: OnceLock::new(),
            started: Instant::now(),
            secrets: Secrets::default(),
            warn,
        }
    }

    pub(super) fn warn(&self, message: &str) {
        (self.warn)(&self.secrets.redactor.text(message));
    }

    /// Gives its id. `has_joined` says that its client may have begun earlier.
    pub(super) fn open_connection(
        &self,
        transport: &str,
        endpoint: &str,
        has_joined: bool,
    ) -> String {
        const ID_CHARACTERS: usize = 12;
        let mut connection = uuid::Uuid::new_v4().simple().to_string();
        connection.truncate(ID_CHARACTERS);
        let mut content = json!({
            "startedAt": toolvouch_engine::now(), "transport": transport, "endpoint": endpoint,
        });
        if has_joined {
            content["joined"] = true.into();
        }
        let place = Place { connection, request: None };
        self.write(&place, Kind::Open, Side::Server, &content);
        place.connection
    }

    pub(super) fn write_payload(&self, place: &Place, from: Side, payload: Payload) {
        let kind = if from == Side::Client { Kind::Sent } else { Kind::Received };
        let (messages, is_batch) = match payload {
            Payload::Blank => return,
            Payload::Message(message) => (vec![message], false),
            Payload::Batch(messages) => (messages, true),
            Payload::Noise(text) => return self.write_text(place, Kind::Noise, from, &text),
            Payload::PastALimit(reason) => {
                let text = format!("A message was passed on, but not recorded: {reason}.");
                return self.write_text(place, Kind::Cut, from, &text);
            }
        };
        for message in messages {
            if from == Side::Client {
                self.secrets.note_client_message(&message);
            }
            self.append(place, kind, from, self.secrets.redactor.json(&message), is_batch);
        }
    }

    pub(super) fn write_text(&self, place: &Place, kind: Kind, from: Side, text: &str) {
        let text = self.secrets.redactor.excerpt(text, MAX_TEXT_CHARACTERS);
        self.append(place, kind, from, text.into(), false);
    }

    pub(super) fn write(&self, place: &Place, kind: Kind, from: Side, content: &Value) {
        self.append(place, kind, from, self.secrets.redactor.json(content), false);
    }

    /// For content whose parts have each been redacted. It is on the path of every HTTP request, and
    /// most of it is our own words.
    pub(super) fn write_http(&self, place: &Place, redacted: Value) {
        self.append(place, Kind::Http, Side::Server, redacted, false);
    }

    fn append(&self, place: &Place, kind: Kind, from: Side, redacted: Value, is_batch: bool) {
        let mut file = lock(&self.file);
        let Some(open) = file.as_mut() else { return };
        let at_ms = self.started.elapsed().as_micros() as f64 / 1000.0;
        let mut entry = json!({ "atMs": at_ms, "kind": kind.name() });
        entry["content"] = redacted;
        entry["connection"] = place.connection.as_str().into();
        let redact = || self.secrets.redactor.text(&self.connector);
        entry["connector"] = self.redacted_connector.get_or_init(redact).as_str().into();
        if matches!(kind, Kind::Noise | Kind::Cut | Kind::Disconnect | Kind::Close) {
            entry["from"] = from.name().into();
        }
        if let Some(request) = place.request {
            entry["request"] = request.into();
        }
        if is_batch {
            entry["batch"] = true.into();
        }
        // One write for each line, since other processes may append to the same file.
        let line = escape_controls(&entry.to_string()) + "\n";
        if let Err(error) = open.write_all(line.as_bytes()) {
            *file = None;
            self.warn(&format!(
                "{} cannot be written: {error}. Further messages are passed on, and not recorded.",
                self.path.display()
            ));
        }
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = toolvouch_fs::open_or_create_private(path)?;
    if !reader::can_be_continued(path) {
        return Err(io::Error::other("it has other content than a recording"));
    }
    toolvouch_fs::make_private(path)?;
    let mut last = [b'\n'];
    if let Some(end) = file.metadata()?.len().checked_sub(1) {
        toolvouch_fs::read_exact_at(&file, &mut last, end)?;
    }
    // An earlier proxy was killed in the middle of a line.
    if last != [b'\n'] {
        file.write_all(b"\n")?;
    }
    Ok(file)
}
