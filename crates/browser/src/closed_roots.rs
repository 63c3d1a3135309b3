//! No script can walk into a closed shadow root, so DevTools find the controls in them.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use toolvouch_core::json::items;

use crate::browser::unless_stale;
use crate::frames::Frame;
use crate::{Browser, Error};

const MOST_IN_A_FRAME: usize = 50;

/// The ids of nodes, by frame.
#[derive(Default)]
pub struct Enclosed(HashMap<String, Vec<Value>>);

impl Enclosed {
    pub fn of(&self, frame: &Frame) -> &[Value] {
        self.0.get(&frame.id).map_or(&[], Vec::as_slice)
    }
}

impl Browser {
    pub(crate) async fn enclosed_controls(&mut self, frames: &[Frame]) -> Result<Enclosed, Error> {
        let mut enclosed = Enclosed::default();
        for session in frames.iter().map(|frame| &frame.session).collect::<HashSet<_>>() {
            let no_styles = json!({ "computedStyles": [] });
            let snapshot = self.devtools.call(session, "DOMSnapshot.captureSnapshot", no_styles).await;
            enclosed.0.extend(unless_stale(snapshot)?.iter().flat_map(read));
        }
        Ok(enclosed)
    }
}

/// A snapshot is a set of columns, whose texts are positions in one list.
fn read(snapshot: &Value) -> Vec<(String, Vec<Value>)> {
    let position = |value: &Value| value.as_u64().map_or(usize::MAX, |at| at as usize);
    let text = |value: &Value| snapshot["strings"][position(value)].as_str().unwrap_or_default();
    let documents = items(&snapshot["documents"]).iter().map(|document| {
        let (nodes, roots) = (&document["nodes"], &document["nodes"]["shadowRootType"]);
        let controls = items(&roots["index"])
            .iter()
            .zip(items(&roots["value"]))
            .filter(|(_, kind)| text(kind) == "closed")
            .map(|(at, _)| position(at))
            .filter(|at| matches!(text(&nodes["nodeName"][at]), "INPUT" | "BUTTON" | "A"))
            .map(|at| nodes["backendNodeId"][at].clone());
        (text(&document["frameId"]).to_owned(), controls.take(MOST_IN_A_FRAME).collect())
    });
    documents.collect()
}
