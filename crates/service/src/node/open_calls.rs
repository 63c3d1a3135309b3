//! The calls under way on this node that their callers can cancel.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio_util::sync::CancellationToken;

use crate::lock;

/// The caller's id, and the id that the caller gave the call.
type Key = (String, String);

#[derive(Default)]
pub(crate) struct OpenCalls(Mutex<HashMap<Key, CancellationToken>>);

/// The call can be cancelled until this is dropped.
pub(crate) struct OpenCall<'a> {
    calls: &'a OpenCalls,
    key: Key,
    pub token: CancellationToken,
}

impl OpenCalls {
    /// `None` if the caller has an open call with this id.
    pub fn open(&self, caller: &str, id: &str) -> Option<OpenCall<'_>> {
        let key = (caller.to_owned(), id.to_owned());
        let mut calls = lock(&self.0);
        if calls.contains_key(&key) {
            return None;
        }
        let token = CancellationToken::new();
        calls.insert(key.clone(), token.clone());
        Some(OpenCall { calls: self, key, token })
    }

    /// Returns whether there was such a call.
    pub fn cancel(&self, caller: &str, id: &str) -> bool {
        let key = (caller.to_owned(), id.to_owned());
        lock(&self.0).get(&key).map(CancellationToken::cancel).is_some()
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        lock(&self.calls.0).remove(&self.key);
    }
}
