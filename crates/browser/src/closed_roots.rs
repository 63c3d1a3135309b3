//! No script can walk into a closed shadow root, so DevTools find the controls in them.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::browser::unless_stale;
use crate::frames::Frame;
use crate::snapshot::Document;
use crate::{Browser, Error};

const MAX_PER_FRAME: usize = 50;

/// The ids of nodes, by frame.
#[derive(Default)]
pub struct ShadowControls(HashMap<String, Vec<Value>>);

impl ShadowControls {
    pub fn of(&self, frame: &Frame) -> &[Value] {
        self.0.get(&frame.id).map_or(&[], Vec::as_slice)
    }
}

impl Browser {
    pub(crate) async fn enclosed_controls(
        &mut self,
        frames: &[Frame],
    ) -> Result<ShadowControls, Error> {
        let mut enclosed = ShadowControls::default();
        for session in frames.iter().map(|frame| &frame.session).collect::<HashSet<_>>() {
            let no_styles = json!({ "computedStyles": [] });
            let snapshot =
                self.devtools.call(session, "DOMSnapshot.captureSnapshot", no_styles).await;
            enclosed.0.extend(unless_stale(snapshot)?.iter().flat_map(read));
        }
        Ok(enclosed)
    }
}

fn read(snapshot: &Value) -> Vec<(String, Vec<Value>)> {
    let documents = Document::all_in(snapshot).map(|document| {
        let controls = document
            .sparse("shadowRootType")
            .filter(|(node, kind)| {
                *kind == "closed" && matches!(document.name(*node), "INPUT" | "BUTTON" | "A")
            })
            .map(|(node, _)| document.backend_id(node));
        (document.frame_id().to_owned(), controls.take(MAX_PER_FRAME).collect())
    });
    documents.collect()
}
