//! Streamable HTTP: each POST is answered with JSON, or with events if it has progress to report.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures_util::StreamExt;
use toolvouch_core::model::revision::Revision;
use toolvouch_service::auth::access::{Read, Surface, UseGateway};
use toolvouch_service::{Code, Permission, Result};

use super::Offer;
use super::protocol::{self, Answer, OLDEST_SESSION, PARSE_ERROR, SESSION_HEADER};
use crate::body::{self, UnreadBody};
use crate::operation::{Incoming, with_notices};
use crate::{App, credentials, replies};

pub fn router() -> Router<Arc<App>> {
    let endpoint = |offer| {
        post(async move |State(app): State<Arc<App>>, request| {
            exchange(&app, offer, request).await.unwrap_or_else(replies::error)
        })
    };
    Router::new()
        .route("/mcp", endpoint(Offer::Own))
        .route("/mcp/gateway", endpoint(Offer::Gateway))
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
    let progress = protocol::progress_for(&message);
    let is_oldest = message["method"] == "initialize"
        && message["params"]["protocolVersion"] == Revision::V2024_11_05.name();
    let session =
        (offer == Offer::Gateway && is_oldest).then_some([(SESSION_HEADER, OLDEST_SESSION)]);
    let work = move |caller| async move {
        let _share = share;
        protocol::answer(offer, caller, message, Some(&request.headers)).await
    };
    let Some(mut progress) = progress else {
        return Ok((session, respond(work(caller).await)).into_response());
    };
    let mut received = with_notices(caller, work);
    if let Some(Incoming::Ended(answer)) = received.as_mut().peek_mut().await {
        return Ok((session, respond(answer.take())).into_response());
    }
    Ok(replies::events(received.filter_map(move |received| {
        let message = match received {
            Incoming::Notice(notice) => Some(progress(notice)),
            Incoming::Ended(answer) => answer.map(|answer| answer.message),
        };
        std::future::ready(
            message.map(|message| Ok::<_, Infallible>(Event::default().data(message.to_string()))),
        )
    })))
}

fn respond(answer: Option<Answer>) -> Response {
    answer.map_or_else(
        || StatusCode::ACCEPTED.into_response(),
        |answer| replies::with_status(answer.status, answer.message),
    )
}
