//! The open sessions of Streamable HTTP.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard};

use uuid::Uuid;

use crate::{Fault, Switches};

#[derive(Default)]
pub struct Sessions(Mutex<HashSet<String>>);

impl Sessions {
    /// `None` if there is no room for another.
    pub fn start(&self, switches: &Switches) -> Option<String> {
        let mut open = self.open();
        if switches.has(Fault::SingleClient) && !open.is_empty() {
            return None;
        }
        if switches.has(Fault::EndsEarlierSession) {
            open.clear();
        }
        let id = if switches.has(Fault::WeakSessionId) {
            (1..).map(|number| format!("session-{number}")).find(|id| !open.contains(id))?
        } else if switches.has(Fault::InvalidSessionId) {
            format!("shop {}", Uuid::new_v4())
        } else {
            Uuid::new_v4().to_string()
        };
        open.insert(id.clone());
        Some(id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.open().contains(id)
    }

    pub fn end(&self, id: &str, switches: &Switches) {
        if !switches.has(Fault::KeepsEndedSession) {
            self.open().remove(id);
        }
    }

    fn open(&self) -> MutexGuard<'_, HashSet<String>> {
        self.0.lock().expect("no holder panics")
    }
}
