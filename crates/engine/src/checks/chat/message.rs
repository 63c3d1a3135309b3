//! A message to a chat, and a reply.

use toolvouch_core::suite::placeholders::Values;

/// A sandbox chat that is busier than this between two reads is no sandbox.
pub const MAX_PAGES: usize = 20;

pub struct Outgoing<'a> {
    pub chat_id: &'a str,
    pub text: &'a str,
    /// Those of the built-in placeholders.
    pub values: &'a Values,
}

/// A message that is newer than ours, and is not ours.
pub struct Reply {
    pub text: String,
    /// It comes from the check's account, or cannot be distinguished from the sent message.
    pub may_be_ours: bool,
}
