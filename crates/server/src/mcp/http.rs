//! Streamable HTTP: each POST is answered with JSON, or with events if it has progress to report
//! or input to ask for.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures_util::{StreamExt, stream};
use serde_json::Value;
use toolvouch_service::auth::access::{Read, Surface, UseGateway};
use toolvouch_service::sessions::gateway;
use toolvouch_service::{Code, Notice, Permission, Result};

use super::protocol::{self, Answer, INPUT, PARSE_ERROR};
use super::waiting_calls::{Running, WaitingCalls};
use super::{Offer, client_session};
use crate::body::{self, UnreadBody};
use crate::operation::{Incoming, with_notices};
use crate::{App, credentials, replies};

pub fn router() -> Router<Arc<App>> {
    let endpoint = |offer| {
        post(async move |State(app): State<Arc<App>>, request| {
            exchange(&app, offer, request).await.unwrap_or_else(replies::error)
        })
    };
    let end = async |State(app): State<Arc<App>>, request| {
        end_session(&app, request).await.unwrap_or_else(replies::error)
    };
    Router::new()
        .route("/mcp", endpoint(Offer::Own))
        .route("/mcp/gateway", endpoint(Offer::Gateway).delete(end))
}

async fn exchange(app: &App, offer: Offer, request: Request) -> Result<Response> {
    let (request, body) = request.into_parts();
    let body = UnreadBody::from(body);
    let roles = if offer == Offer::Gateway { UseGateway::ROLES } else { Read::ROLES };
    let mut caller = credentials::caller(app, &request, roles).await?;
    caller.surface = Surface::Mcp;
    let (message, share) = match body.json(&app.bodies, body::LIMIT).await {
        Err(error) if error.code == Code::BadRequest => {
            return Ok(respond(Some(protocol::unreadable(PARSE_ERROR, &error.message))));
        }
        read => read?,
    };
    let message = message.unwrap_or_default();
    let is_gateway = offer == Offer::Gateway;
    let params = &message["params"];
    let session = (is_gateway && message["method"] == "initialize")
        .then(|| [(client_session::HEADER, client_session::new_id(params))]);
    let relay = Relay {
        id: message.get("id").cloned(),
        is_stateless: protocol::is_stateless(&message),
        progress: protocol::progress_for(&message).map(|progress| Box::new(progress) as _),
        waiting: app.waiting_calls.clone(),
    };
    if is_gateway && let Some(ticket) = params.get("requestState") {
        let given = protocol::give_input(&caller, ticket, &params["inputResponses"][INPUT]);
        return Ok(match given.ok().and_then(|()| relay.waiting.take(ticket.as_str()?)) {
            Some(running) => relay.respond(running).await,
            None => respond(Some(protocol::no_longer_waiting(&message["id"]))),
        });
    }
    let work = move |caller| async move {
        let _share = share;
        protocol::answer(offer, caller, message, Some(&request.headers)).await
    };
    let response = match relay.progress.is_some() || is_gateway {
        true => relay.respond(with_notices(caller, work)).await,
        false => respond(work(caller).await),
    };
    Ok((session, response).into_response())
}

async fn end_session(app: &App, request: Request) -> Result<Response> {
    let (request, body) = request.into_parts();
    drop(UnreadBody::from(body));
    let access = credentials::caller(app, &request, UseGateway::ROLES).await?.allowed()?;
    gateway::end_sessions(&access, client_session::id_in(Some(&request.headers)));
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// Turns what a request's work says into messages for its client.
struct Relay {
    id: Option<Value>,
    is_stateless: bool,
    progress: Option<Box<dyn FnMut(Notice) -> Value + Send>>,
    waiting: WaitingCalls,
}

enum Outgoing {
    Interim(Value, Running),
    Last(Option<Answer>),
}

impl Relay {
    async fn respond(mut self, running: Running) -> Response {
        let first = match self.next(running).await {
            Outgoing::Last(answer) => return respond(answer),
            interim => interim,
        };
        let (first, running) = first.into_parts();
        let rest = stream::unfold((self, running), async |(mut relay, running)| {
            let (message, running) = relay.next(running?).await.into_parts();
            Some((message?, (relay, running)))
        });
        let event =
            |message: Value| Ok::<_, Infallible>(Event::default().data(message.to_string()));
        replies::events(stream::iter(first).chain(rest).map(event))
    }

    async fn next(&mut self, mut running: Running) -> Outgoing {
        loop {
            match running.next().await {
                Some(Incoming::Notice(Notice::Input { ticket, params })) if self.is_stateless => {
                    let id = self.id.clone().unwrap_or_default();
                    let answer = protocol::input_required(&id, &ticket, params);
                    self.waiting.add(ticket, running);
                    return Outgoing::Last(Some(answer));
                }
                Some(Incoming::Notice(Notice::Input { ticket, params })) => {
                    return Outgoing::Interim(protocol::input_request(&ticket, params), running);
                }
                Some(Incoming::Notice(notice)) => {
                    if let Some(progress) = &mut self.progress {
                        return Outgoing::Interim(progress(notice), running);
                    }
                }
                Some(Incoming::Ended(Some(mut answer))) => {
                    // A call that waited for input began under the id of an earlier request.
                    if let Some(id) = self.id.take().filter(|_| !answer.message["id"].is_null()) {
                        answer.message["id"] = id;
                    }
                    return Outgoing::Last(Some(answer));
                }
                Some(Incoming::Ended(None)) | None => return Outgoing::Last(None),
            }
        }
    }
}

impl Outgoing {
    fn into_parts(self) -> (Option<Value>, Option<Running>) {
        match self {
            Self::Interim(message, running) => (Some(message), Some(running)),
            Self::Last(answer) => (answer.map(|answer| answer.message), None),
        }
    }
}

fn respond(answer: Option<Answer>) -> Response {
    answer.map_or_else(
        || StatusCode::ACCEPTED.into_response(),
        |answer| replies::with_status(answer.status, answer.message),
    )
}
