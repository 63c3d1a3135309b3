//! Outputs and errors as HTTP responses.

use std::convert::Infallible;
use std::pin::Pin;

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_TYPE, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE,
};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::stream::Peekable;
use futures_util::{Stream, StreamExt, TryStreamExt};
use serde_json::{Value, json};
use toolvouch_service::executions::export::Export;
use toolvouch_service::executions::export_format::ExportFormat;
use toolvouch_service::runs::sharing::Badge;
use toolvouch_service::runs::{Report, ReportFormat};
use toolvouch_service::{Code, Error, Notice, Result};

use crate::operation::{Incoming, Output};

pub fn status_of(code: Code) -> StatusCode {
    match code {
        Code::BadRequest => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Code::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        Code::Conflict | Code::ActivationRefused | Code::CouldNotRun | Code::WrongNode => {
            StatusCode::CONFLICT
        }
        Code::SessionEnded => StatusCode::GONE,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
        // A 5xx is reserved for errors in this server.
        Code::ConnectorFailed => StatusCode::FAILED_DEPENDENCY,
        Code::Overloaded | Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Code::InternalError => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub fn error_json(error: &Error) -> Value {
    let mut body = json!({ "success": false, "error": error });
    // Clients of the execution routes tell errors apart by `type`.
    if error.code == Code::InternalError {
        body["error"]["type"] = "InternalError".into();
    }
    body
}

pub fn error(error: Error) -> Response {
    with_status(status_of(error.code), error_json(&error))
}

pub fn with_status(status: StatusCode, body: Value) -> Response {
    let mut response = (status, Json(body)).into_response();
    let header = match status {
        StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer realm=\"toolvouch\""),
        StatusCode::TOO_MANY_REQUESTS => (RETRY_AFTER, "1"),
        _ => return response,
    };
    response.headers_mut().insert(header.0, HeaderValue::from_static(header.1));
    response
}

pub fn output(output: Output) -> Response {
    match output {
        Output::Json(Value::Null) => StatusCode::NO_CONTENT.into_response(),
        Output::Json(value) => Json(value).into_response(),
        Output::Text(media, text) => ([(CONTENT_TYPE, media)], text).into_response(),
        Output::Report(Report { format, text }) => {
            let media = match format {
                ReportFormat::Html => "text/html; charset=utf-8",
                ReportFormat::Markdown => "text/markdown; charset=utf-8",
                ReportFormat::Junit => "application/xml",
            };
            ([(CONTENT_TYPE, media)], text).into_response()
        }
        Output::Export(Export { format, chunks }) => {
            let (media, disposition) = match format {
                ExportFormat::Jsonl => {
                    ("application/x-ndjson", "attachment; filename=executions.jsonl")
                }
                ExportFormat::Csv => {
                    ("text/csv; charset=utf-8", "attachment; filename=executions.csv")
                }
            };
            ([(CONTENT_TYPE, media), (CONTENT_DISPOSITION, disposition)], Body::from_stream(chunks))
                .into_response()
        }
        Output::Events(stored) => events(stored.map_ok(|event| {
            Event::default().id(event.number.to_string()).event(event.name).data(event.data)
        })),
    }
}

pub fn events<E: Into<axum::BoxError> + 'static>(
    events: impl Stream<Item = std::result::Result<Event, E>> + Send + 'static,
) -> Response {
    // Without this header, nginx holds events back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default()))
        .into_response()
}

/// A refusal before anything was said keeps its status.
pub async fn streamed(
    mut received: Pin<Box<Peekable<impl Stream<Item = Incoming<Result<Output>>> + Send + 'static>>>,
) -> Result<Response> {
    if let Some(Incoming::Ended(Err(error))) = received.as_mut().peek().await {
        return Err(error.clone());
    }
    let sent = received.filter_map(async |received| {
        let (name, data) = match received {
            Incoming::Notice(Notice::Console(entry)) => ("console", entry),
            Incoming::Notice(Notice::Progress(text)) => ("progress", text.into()),
            Incoming::Notice(Notice::Changed(marks)) => ("changed", marks),
            Incoming::Ended(Ok(Output::Json(result))) => ("result", result),
            Incoming::Ended(Err(error)) => ("result", error_json(&error)),
            _ => return None,
        };
        Some(Ok::<_, Infallible>(Event::default().event(name).data(data.to_string())))
    });
    Ok(events(sent))
}

pub fn badge(Badge(svg): Badge) -> Output {
    Output::Text("image/svg+xml", svg)
}
