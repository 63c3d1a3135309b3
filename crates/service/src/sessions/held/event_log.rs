//! The latest events of a session, for readers who may join late or resume.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use futures_util::stream::{self, BoxStream, StreamExt};
use serde_json::{Value, json};
use tokio::sync::watch;
use toolvouch_core::limits::MIB;

const MAX_EVENTS: usize = 2_000;
const MAX_BYTES: usize = 8 * MIB;
const MAX_EVENT_BYTES: usize = MIB;
pub const ENDED: &str = "ended";

#[derive(Clone)]
pub struct Event {
    pub number: u32,
    pub kind: String,
    /// `{atMs, content}`, as JSON.
    pub data: Arc<str>,
}

#[derive(Default)]
struct Kept {
    events: VecDeque<Event>,
    bytes: usize,
    last_number: u32,
    has_ended: bool,
}

pub struct EventLog {
    started: Instant,
    kept: watch::Sender<Kept>,
}

impl EventLog {
    pub fn new() -> Self {
        Self { started: Instant::now(), kept: watch::Sender::default() }
    }

    pub fn add(&self, kind: &str, content: &Value) {
        let at_ms = self.started.elapsed().as_micros() as f64 / 1000.0;
        let mut data = format!(r#"{{"atMs":{at_ms},"content":{content}}}"#);
        if data.len() > MAX_EVENT_BYTES && kind != "request" {
            let content = format!("A message of {} bytes, which is too large to show", data.len());
            data = json!({ "atMs": at_ms, "content": content }).to_string();
        }
        self.kept.send_if_modified(|kept| {
            if kept.has_ended {
                return false;
            }
            kept.has_ended = kind == ENDED;
            kept.last_number = kept.last_number.saturating_add(1);
            kept.bytes += data.len();
            let event =
                Event { number: kept.last_number, kind: kind.to_owned(), data: data.into() };
            kept.events.push_back(event);
            while kept.events.len() > MAX_EVENTS || kept.bytes > MAX_BYTES && kept.events.len() > 1
            {
                kept.bytes -= kept.events.pop_front().map_or(0, |oldest| oldest.data.len());
            }
            true
        });
    }

    pub fn last_number(&self) -> u32 {
        self.kept.borrow().last_number
    }

    /// The entries of a transcript, each `{atMs, kind, content}`.
    pub fn transcript_after(&self, number: u32) -> Vec<Value> {
        let events = self.kept.borrow().after(number);
        let of_wire = ["sent", "received", "http", "noise", "stderr"];
        let entries = events.iter().filter(|event| of_wire.contains(&event.kind.as_str()));
        let entries = entries.filter_map(|event| {
            let mut entry: Value = toolvouch_core::json::read_own(&event.data).ok()?;
            entry["kind"] = event.kind.as_str().into();
            Some(entry)
        });
        entries.collect()
    }

    /// It ends with the session.
    pub fn follow(&self, after: u32) -> BoxStream<'static, Event> {
        let batches = stream::unfold((self.kept.subscribe(), after), async |(mut kept, after)| {
            let has_more = |kept: &Kept| kept.last_number > after || kept.has_ended;
            let batch = kept.wait_for(has_more).await.ok()?.after(after);
            let last = batch.last()?.number;
            Some((stream::iter(batch), (kept, last)))
        });
        batches.flatten().boxed()
    }
}

impl Kept {
    fn after(&self, number: u32) -> Vec<Event> {
        let oldest = self.events.front().map_or(1, |event| event.number);
        let gap =
            (oldest - 1).checked_sub(number).filter(|missed| *missed > 0).map(|missed| Event {
                number: oldest - 1,
                kind: "gap".to_owned(),
                data: json!({ "atMs": 0, "content": { "missed": missed } }).to_string().into(),
            });
        let start = self.events.partition_point(|event| event.number <= number);
        gap.into_iter().chain(self.events.range(start..).cloned()).collect()
    }
}
