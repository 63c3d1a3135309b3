//! One message a line, on standard input and output.

use std::collections::HashMap;
use std::io;

use futures_util::StreamExt;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use toolvouch_core::json;
use toolvouch_core::limits::MIB;
use toolvouch_service::Caller;
use toolvouch_service::auth::access::Surface;

use super::Offer;
use super::protocol::{self, INVALID_REQUEST, PARSE_ERROR};
use crate::body::LIMIT;
use crate::operation::{Incoming, with_notices};

/// Returns once input has closed and every request has been answered.
pub async fn serve_stdio(mut caller: Caller) -> io::Result<()> {
    caller.surface = Surface::Mcp;
    let (outbox, mut messages) = mpsc::channel::<Value>(64);
    let writing = async {
        let mut output = tokio::io::stdout();
        while let Some(message) = messages.recv().await {
            output.write_all(format!("{message}\n").as_bytes()).await?;
            output.flush().await?;
        }
        Ok(())
    };
    tokio::try_join!(read(caller, outbox), writing).map(drop)
}

async fn read(caller: Caller, outbox: mpsc::Sender<Value>) -> io::Result<()> {
    let (mut input, mut running) =
        (BufReader::new(tokio::io::stdin()), HashMap::<String, AbortHandle>::new());
    let mut next_part = async || {
        let mut part = Vec::new();
        (&mut input).take(LIMIT as u64 + 1).read_until(b'\n', &mut part).await.map(|_| part)
    };
    loop {
        let mut line = next_part().await?;
        let refusal = match json::parse(&line) {
            _ if line.is_empty() => return Ok(()),
            _ if line.len() > LIMIT => protocol::unreadable(
                INVALID_REQUEST,
                &format!("The message is larger than the limit of {} MiB", LIMIT / MIB),
            ),
            _ if line.trim_ascii().is_empty() => continue,
            Err(error) => protocol::unreadable(
                PARSE_ERROR,
                &format!("The message is not valid JSON: {error}"),
            ),
            Ok(message) => {
                running.retain(|_, task| !task.is_finished());
                if message["method"] == "notifications/cancelled" {
                    running
                        .remove(&message["params"]["requestId"].to_string())
                        .inspect(|task| task.abort());
                }
                running.insert(
                    message["id"].to_string(),
                    tokio::spawn(handle(caller.clone(), message, outbox.clone())).abort_handle(),
                );
                continue;
            }
        };
        let _ = outbox.send(refusal.message).await;
        while line.last().is_some_and(|last| *last != b'\n') {
            line = next_part().await?;
        }
    }
}

async fn handle(caller: Caller, message: Value, outbox: mpsc::Sender<Value>) {
    let mut progress = protocol::progress_for(&message);
    let mut received =
        with_notices(caller, |caller| protocol::answer(Offer::Local, caller, message, None));
    while let Some(received) = received.next().await {
        let message = match received {
            Incoming::Notice(notice) => progress.as_mut().map(|progress| progress(notice)),
            Incoming::Ended(answer) => answer.map(|answer| answer.message),
        };
        if let Some(message) = message {
            let _ = outbox.send(message).await;
        }
    }
}
