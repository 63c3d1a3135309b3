//! One call in a held session.

use std::time::Instant;

use serde_json::Value;
use tokio_util::sync::CancellationToken;
use toolvouch_core::model::step::Step;
use toolvouch_core::suite::CallRequest;

use super::conversation::OpenCall;
use super::state::Held;
use crate::executions::collector::Collector;
use crate::executions::origin::{Origin, Source};
use crate::sessions::called::{Called, refusal};
use crate::{Caller, Code, Error, Notice, Result};

#[derive(Default)]
pub struct CallOptions {
    pub id: Option<String>,
    pub keeps_transcript: bool,
    /// The caller hears of a request for input as a notice.
    pub takes_input: bool,
}

pub async fn make(
    caller: &Caller,
    held: &Held,
    request: &CallRequest,
    source: Source,
    CallOptions { id, keeps_transcript, takes_input }: CallOptions,
) -> Result<Called> {
    let context = held.live.context();
    let cancellation = CancellationToken::new();
    let listener = caller.clone();
    let (asked, session) = (caller.clone(), held.id.clone());
    let on_input = move |request: u32, params: &Value| {
        asked.notify(Notice::Input {
            ticket: format!("{session}/{request}"),
            params: params.clone(),
        })
    };
    let open = held.conversation.begin_call(OpenCall {
        id,
        cancellation: cancellation.clone(),
        on_progress: Box::new(move |text| listener.notify(Notice::Progress(text))),
        on_input: takes_input.then(|| Box::new(on_input) as _),
        slot: Some(caller.service.admission.enter(&caller.workspace).await?),
        answered: Vec::new(),
    })?;
    let origin = Origin::of(&caller.workspace, &context.job, held.is_draft, source);
    let mut collector = Collector::new(&caller.service, origin).awaiting(
        request.target.clone(),
        request.args.clone().into(),
        &context.redactor,
    );
    let events = held.conversation.events.as_ref().filter(|_| keeps_transcript);
    let first_event = events.map(|events| events.last_number());
    let started = Instant::now();
    let answer = cancellation.run_until_cancelled(held.live.call(request, collector.sink())).await;
    let answered = open.take_answered();
    drop(open);
    held.touch();

    if answer.is_none() {
        collector.cancel();
    }
    let logged = collector.finish().await;
    let answer = match answer {
        Some(Err(step)) if step.step == Step::ToolsList => {
            return Err(Error { code: Code::NotFound, ..refusal(&step) });
        }
        Some(Err(step)) => Some(Err(step.into_inner())),
        Some(Ok(reply)) => Some(Ok(reply)),
        None => None,
    };
    let called = Called {
        findings: held.live.take_findings().into_inner(),
        transcript: events.zip(first_event).map(|(events, first)| events.transcript_after(first)),
        answered,
        ..Called::unanswered(logged, context.job.version, started)
    };
    called.with(answer)
}
