//! Sends a message to a chat, and reads what came after it.

mod client;
mod http;
mod matrix;
mod message;
mod request_template;
mod settings;
mod slack;

use crate::job::Job;
pub use client::{ChatError, Limits};
pub use message::{Outgoing, Reply};
pub use settings::{ChatSettings, resolve};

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
    ) -> Result<Self, ChatError> {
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
    pub async fn replies(&self, limits: Limits) -> Result<Vec<Reply>, ChatError> {
        match self {
            Self::Matrix(room) => room.replies(limits).await,
            Self::Slack(channel) => channel.replies(limits).await,
            Self::Http(thread) => thread.replies(limits).await,
        }
    }
}
