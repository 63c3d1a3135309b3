//! The sessions that this node holds, and the limits on them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::state::{Held, Reason};
use crate::ids::{hash, new_id, random_token};
use crate::{Code, Error, Result, lock};

/// For each workspace, and as many again for its gateway.
pub const MAX_SESSIONS: usize = 32;
/// Those that have ended are kept to say why, up to this many for each workspace.
const MAX_ENDED: usize = 16;
const NODE_ID_LENGTH: usize = 8;

/// The workspace, the caller, the MCP client and the connector.
pub type GatewayKey = [String; 4];

/// The lock is held while the session opens, so that two first calls share one.
pub type GatewaySlot = Arc<tokio::sync::Mutex<Option<Upstream>>>;

pub struct Upstream {
    pub session_id: String,
    /// Of the connector and of the workspace's secrets, when it was opened.
    pub versions: (i64, i64, Option<i64>),
}

pub struct HeldSessions {
    node_id: String,
    sessions: Mutex<HashMap<String, Arc<Held>>>,
    /// By workspace, and by whether they are the gateway's.
    places: Mutex<HashMap<(String, bool), Arc<Semaphore>>>,
    gateway: Mutex<HashMap<GatewayKey, GatewaySlot>>,
}

impl HeldSessions {
    pub fn new() -> Self {
        Self {
            node_id: hash(&random_token())[..NODE_ID_LENGTH].to_owned(),
            sessions: Mutex::default(),
            places: Mutex::default(),
            gateway: Mutex::default(),
        }
    }

    pub fn new_id(&self) -> String {
        format!("{}.{}", self.node_id, new_id())
    }

    /// The right to have one more session, until it is dropped. An assistant does not say when it is
    /// done, so the gateway's least recently used session makes room.
    pub async fn take_place(
        &self,
        workspace: &str,
        is_gateway: bool,
    ) -> Result<OwnedSemaphorePermit> {
        let key = (workspace.to_owned(), is_gateway);
        let new = || Arc::new(Semaphore::new(MAX_SESSIONS));
        let places = lock(&self.places).entry(key).or_insert_with(new).clone();
        loop {
            if let Ok(place) = places.clone().try_acquire_owned() {
                return Ok(place);
            }
            let unused = self.all(|held| {
                is_gateway
                    && held.workspace == workspace
                    && held.gateway_client.is_some()
                    && !held.closed.is_cancelled()
                    && !held.conversation.has_open_calls()
            });
            let oldest =
                unused.into_iter().min_by_key(|held| held.last_used().0).ok_or_else(|| {
                    let message = format!(
                        "This workspace has reached its limit of {MAX_SESSIONS} open sessions"
                    );
                    Error::new(Code::Overloaded, message).fix("End one, or wait until one is idle.")
                })?;
            oldest.end(Reason::Idle, "Its place was needed for a newer session");
            oldest.closed.cancelled().await;
        }
    }

    pub fn add(&self, held: Arc<Held>) {
        let mut ended =
            self.all(|old| old.workspace == held.workspace && old.closed.is_cancelled());
        ended.sort_by_key(|old| std::cmp::Reverse(old.last_used().0));
        ended.iter().skip(MAX_ENDED).for_each(|old| self.remove(&old.id));
        lock(&self.sessions).insert(held.id.clone(), held);
    }

    pub fn remove(&self, id: &str) {
        lock(&self.sessions).remove(id);
    }

    pub fn all(&self, is_wanted: impl Fn(&Held) -> bool) -> Vec<Arc<Held>> {
        lock(&self.sessions).values().filter(|held| is_wanted(held)).cloned().collect()
    }

    /// It may have ended. Somebody else's is not found.
    pub fn find(&self, id: &str, workspace: &str, owner: &str) -> Result<Arc<Held>> {
        let found = lock(&self.sessions).get(id).cloned();
        let own = found.filter(|held| held.workspace == workspace && held.owner == owner);
        own.ok_or_else(|| match id.split_once('.') {
            Some((node, _)) if node.len() == NODE_ID_LENGTH && node != self.node_id => Error::new(
                Code::WrongNode,
                "The session is held by another node, or the server has been restarted",
            )
            .fix("Open a new session. With several nodes, the proxy must send all of a caller's requests to one node."),
            _ => Error::new(Code::NotFound, format!("You have no session `{id}`")).fix("Open a new one."),
        })
    }

    pub fn gateway_slot(&self, key: GatewayKey) -> GatewaySlot {
        const MAX_SLOTS: usize = 4_096;
        let mut slots = lock(&self.gateway);
        if slots.len() >= MAX_SLOTS {
            let sessions = lock(&self.sessions);
            slots.retain(|_, slot| {
                let is_known = |upstream: &Upstream| sessions.contains_key(&upstream.session_id);
                slot.try_lock().ok().is_none_or(|upstream| upstream.as_ref().is_some_and(is_known))
            });
        }
        slots.entry(key).or_default().clone()
    }
}
