//! Sends a message to a chat, and reads what came after it.

mod http;
mod line;
mod matrix;
mod pattern;
mod slack;

use serde_json::Value;
use toolvouch_core::suite::placeholders::Values;

use crate::Job;
use crate::settings::chat::ChatSettings;
pub use line::{Limits, Trouble};
pub use pattern::Pattern;

/// A sandbox chat that is busier than this between two reads is no sandbox.
const MAX_PAGES: usize = 20;

pub struct Outgoing<'a> {
    pub chat_id: &'a str,
    pub text: &'a str,
    /// Those of the built-in placeholders.
    pub values: &'a Values,
}

/// A message that is newer than ours, and is not ours.
pub struct Reply {
    pub text: String,
    /// It comes from our own account, or cannot be told from our message.
    pub may_be_ours: bool,
}

pub enum Conversation<'a> {
    Matrix(matrix::Room),
    Slack(slack::Channel),
    Http(Box<http::Thread<'a>>),
}

impl<'a> Conversation<'a> {
    pub async fn start(
        settings: &'a ChatSettings,
        job: &Job,
        message: &Outgoing<'_>,
        limits: Limits,
    ) -> Result<Self, Trouble> {
        Ok(match settings {
            ChatSettings::Matrix(server) => {
                Self::Matrix(matrix::Room::send(server, job, message, limits).await?)
            }
            ChatSettings::Slack(api) => {
                Self::Slack(slack::Channel::send(api, job, message, limits).await?)
            }
            ChatSettings::Http { send, read, paths } => Self::Http(Box::new(
                http::Thread::send(send, read, paths, job, message, limits).await?,
            )),
        })
    }

    /// All of them so far, each time: a bot may edit its reply.
    pub async fn replies(&self, limits: Limits) -> Result<Vec<Reply>, Trouble> {
        match self {
            Self::Matrix(room) => room.replies(limits).await,
            Self::Slack(channel) => channel.replies(limits).await,
            Self::Http(thread) => thread.replies(limits).await,
        }
    }
}

/// A field that the API promises.
fn promised(answer: &Value, key: &str) -> Result<String, Trouble> {
    answer[key].as_str().map(str::to_owned).ok_or_else(|| {
        Trouble::failed(
            format!("The chat's answer has no `{key}`"),
            "Check the `type` and the `url` of `chat`.",
        )
        .quoting(answer.to_string())
    })
}
