//! What every type of alert channel implements.

use serde::de::DeserializeOwned;
use toolvouch_net::Guard;

use crate::monitoring::alerts::message::AlertContent;
use crate::{Code, Error, Result, Service};

/// The implementing type is the channel's configuration, and is stored as encrypted JSON.
pub(crate) trait ChannelType: Sized {
    /// The fields of `PUT /api/alert-channels/{name}` that this type takes.
    type Settings: DeserializeOwned;

    /// Validates the settings. `previous` is the channel that they replace, if it has this type.
    fn configure(settings: Self::Settings, previous: Option<Self>) -> Result<Configured<Self>>;

    /// An error means that nobody received the alert in this attempt.
    async fn send(&self, alert: &Outgoing<'_>) -> std::result::Result<Receipt, String>;

    /// Replaces the recipients with these email addresses. Returns false if this type cannot send
    /// to them.
    fn set_recipients(&mut self, _addresses: Vec<String>) -> bool {
        false
    }
}

pub(crate) struct Configured<T> {
    pub channel: T,
    /// The only part of the configuration that can be read back.
    pub host: String,
    /// Shown once, in the reply.
    pub generated_secret: Option<String>,
}

/// One attempt to send an alert.
pub(crate) struct Outgoing<'a> {
    pub service: &'a Service,
    /// Every connection must go through it.
    pub guard: Guard,
    /// The same in each attempt, so that a receiver can detect a duplicate.
    pub id: &'a str,
    pub content: &'a AlertContent,
    /// The [`Receipt::accepted`] of earlier attempts. Those recipients do not get the alert again.
    pub delivered_to: &'a [String],
}

/// What happened to each recipient. It is empty for a channel that has no list of recipients.
#[derive(Default)]
pub(crate) struct Receipt {
    /// A hash of each address, since a channel's settings are stored only encrypted.
    pub accepted: Vec<String>,
    pub refusals: Vec<String>,
    /// At least one refusal was temporary.
    pub is_worth_retrying: bool,
}

pub(super) fn invalid(message: &str, fix: impl Into<String>) -> Error {
    Error::new(Code::Invalid, message).fix(fix)
}

pub(super) fn invalid_settings() -> Error {
    invalid(
        "Invalid alert channel settings",
        "Give `type: webhook` or `slack` with `url`, or `type: email` with `smtp`, `from` and `to`.",
    )
}
