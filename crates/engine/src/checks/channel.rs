//! `channel_echo`: a message to the sandbox chat brings the right reply.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Channel;
use toolvouch_core::suite::placeholders::{self, Values};
use toolvouch_core::words;

use super::chat::{ChatError, ChatSettings, Conversation, Limits, Outgoing, Reply};
use crate::clock;
use crate::recorder::Recorder;
use crate::setup_error::SetupError;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// Slack allows about fifty reads a minute.
const MAX_PAUSE: Duration = Duration::from_secs(2);

pub async fn check(
    recorder: &Recorder,
    channel: &Channel,
    chat: &Result<ChatSettings, SetupError>,
) -> StepReport {
    let outcome = match chat {
        Ok(chat) => exchange(recorder, channel, chat).await,
        Err(setup_error) => Err(ChatError::ours(&setup_error.message, &setup_error.fix)),
    };
    match outcome {
        Ok(message) => StepReport::new(Step::ChannelEcho, Status::Passed, message),
        Err(ChatError { status, message, quote, fix, .. }) => {
            let message = recorder.redactor.quoted(&message, quote.as_deref());
            StepReport::new(Step::ChannelEcho, status, message).with_fix(fix)
        }
    }
}

async fn exchange(
    recorder: &Recorder,
    channel: &Channel,
    chat: &ChatSettings,
) -> Result<String, ChatError> {
    let values = Values::from_iter([
        (placeholders::UUID.to_owned(), uuid::Uuid::new_v4().to_string().into()),
        (placeholders::TIMESTAMP.to_owned(), clock::now().into()),
    ]);
    let [text, echo] =
        [&channel.send, &channel.echo].map(|text| placeholders::fill_text(text, &values));
    let from_now = || Limits {
        each_request: recorder.job.connector.timeout,
        deadline: Instant::now() + channel.within,
    };
    let message = Outgoing { chat_id: &channel.chat_id, text: &text, values: &values };
    let conversation =
        Conversation::start(chat, &recorder.job, &message, from_now()).await.map_err(|error| {
            ChatError { message: format!("The message was not sent. {}", error.message), ..error }
        })?;

    // If the sent text itself contains the echo, another run's message must not be mistaken for the
    // bot's reply.
    let counts = |reply: &Reply| !(reply.may_be_ours && text.contains(&echo));
    let limits = from_now();
    let mut pause = FIRST_PAUSE;
    loop {
        sleep_until(limits.deadline.min(Instant::now() + pause)).await;
        pause = MAX_PAUSE.min(pause * 2);
        let is_last = Instant::now() >= limits.deadline;
        let replies = match conversation.replies(limits).await {
            Ok(replies) => replies,
            Err(error) if error.may_pass && !is_last => continue,
            Err(error) => {
                let message = format!(
                    "The message was sent, but the chat could not be read. {}",
                    error.message
                );
                return Err(ChatError { message, ..error });
            }
        };
        if let Some(reply) =
            replies.iter().find(|reply| counts(reply) && reply.text.contains(&echo))
        {
            let sent = format!("{} got a reply", in_quotes(&text, &recorder.redactor));
            return Ok(recorder.redactor.quoted(&sent, Some(&reply.text)));
        }
        if is_last {
            let others: Vec<_> = replies.into_iter().filter(|reply| !reply.may_be_ours).collect();
            return Err(no_echo(others, &text, &echo, channel, &recorder.redactor));
        }
    }
}

fn no_echo(
    mut replies: Vec<Reply>,
    text: &str,
    echo: &str,
    channel: &Channel,
    redactor: &Redactor,
) -> ChatError {
    let text = in_quotes(text, redactor);
    let echo = in_quotes(echo, redactor);
    let time = words::duration(channel.within);
    match (replies.len(), replies.pop()) {
        (count, Some(last)) => ChatError::failed(
            format!(
                "{text} got {} in {time}, and none contains {echo}. One of them is",
                words::count(count, "message")
            ),
            "Correct the bot, or `echo`. Case matters.",
        )
        .quoting(last.text),
        (_, None) => ChatError::failed(
            format!("{text} got no reply in {time}"),
            format!(
                "Check that the bot is running, and is in `{}`. If it is only slow, raise `within`.",
                channel.chat_id
            ),
        ),
    }
}

fn in_quotes(text: &str, redactor: &Redactor) -> String {
    format!("\"{}\"", redactor.excerpt(text, 100))
}
