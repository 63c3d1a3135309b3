//! The routes that need no token: what the server is, signing in, and what was shared on purpose.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{ACCEPT, LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use toolvouch_core::suite::NpmSource;
use toolvouch_service::{Code, Error, Result};

use crate::body::{self, UnreadBody};
use crate::operation::Output;
use crate::page::Page;
use crate::{App, credentials, openapi, replies, tpmjs_errors};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const SIGN_IN_BYTES: usize = 4_096;

type Shared = State<Arc<App>>;

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route(
            "/health",
            get(async |app, headers| health(app, headers).await.unwrap_or_else(replies::error)),
        )
        .route("/info", get(info))
        .route(
            "/shared/{code}",
            get(async |app, uri, headers| for_a_person(&headers, shared(app, uri).await, None)),
        )
        .route(
            "/badges/{file}",
            get(async |app, request| badge(app, request).await.unwrap_or_else(replies::error)),
        )
        .route("/api/openapi.json", get(async || Json(openapi::document())))
        .route(
            "/sign-in",
            get(async |app, uri, headers| {
                for_a_person(&headers, follow_link(app, uri).await, Some(("Open the console", "/")))
            }),
        )
        .route(
            "/api/session",
            post(async |app, request| sign_in(app, request).await.unwrap_or_else(replies::error))
                .delete(async |app, headers| {
                    sign_out(app, headers).await.unwrap_or_else(replies::error)
                }),
        )
}

/// Somebody who follows a dead link in a browser gets words, and not JSON.
fn for_a_person(
    headers: &HeaderMap,
    reply: Result<Response>,
    link: Option<(&str, &str)>,
) -> Response {
    let is_browser =
        headers.get(ACCEPT).is_some_and(|accepted| accepted.as_bytes().starts_with(b"text/html"));
    reply.unwrap_or_else(|error| match is_browser {
        true => {
            let text = &format!("{}. {}", error.message, error.fix.as_deref().unwrap_or_default());
            let page = Page { title: "This link does not work", text, link, ..Page::default() };
            page.with_status(replies::status_of(error.code))
        }
        false => replies::error(error),
    })
}

async fn health(State(app): Shared, headers: HeaderMap) -> Result<Response> {
    app.service.check_health().await?;
    Ok(Json(json!({ "status": "ok", "protocolVersion": tpmjs_errors::version(&headers), "implementationVersion": VERSION })).into_response())
}

async fn info(headers: HeaderMap) -> Json<Value> {
    let capabilities = json!({
        "isolation": "process",
        "executionModes": ["sync"],
        "maxExecutionTimeMs": NpmSource::TIMEOUT.as_millis(),
        "maxRequestBodyBytes": body::LIMIT,
    });
    Json(
        json!({ "name": "toolvouch", "version": VERSION, "protocolVersion": tpmjs_errors::version(&headers), "capabilities": capabilities }),
    )
}

/// Codes have no character that a URL would encode.
fn last_segment(uri: &Uri) -> &str {
    uri.path().rsplit('/').next().unwrap_or_default()
}

fn parameter(uri: &Uri, name: &str) -> Option<String> {
    url::form_urlencoded::parse(uri.query()?.as_bytes())
        .find(|(key, _)| key == name)
        .map(|(_, value)| value.into_owned())
}

async fn shared(State(app): Shared, uri: Uri) -> Result<Response> {
    let unknown = || Error::new(Code::BadRequest, "`format` must be `html`, `markdown` or `junit`");
    let format = parameter(&uri, "format")
        .map(|format| toolvouch_core::json::from_word(&format).ok_or_else(unknown))
        .transpose()?;
    let report = app.service.shared_report(last_segment(&uri), format).await?;
    Ok(([("x-robots-tag", "noindex")], replies::output(Output::Report(report))).into_response())
}

async fn badge(State(app): Shared, uri: Uri) -> Result<Response> {
    Ok(replies::output(replies::badge(
        app.service.connector_badge(last_segment(&uri).trim_end_matches(".svg")).await?,
    )))
}

async fn follow_link(State(app): Shared, uri: Uri) -> Result<Response> {
    let code = parameter(&uri, "code").unwrap_or_default();
    let cookie = credentials::set_cookie(&app, Some(&app.service.trade_link(&code).await?));
    Ok((StatusCode::SEE_OTHER, [(SET_COOKIE, cookie), (LOCATION, HeaderValue::from_static("/"))])
        .into_response())
}

async fn sign_in(State(app): Shared, request: Request) -> Result<Response> {
    let (request, body) = request.into_parts();
    let (body, _share) = UnreadBody::from(body).json(&app.bodies, SIGN_IN_BYTES).await?;
    let token = body
        .as_ref()
        .and_then(|body| body["token"].as_str())
        .or(credentials::bearer(&request.headers));
    let token = token.ok_or_else(|| {
        Error::new(Code::Unauthenticated, "This needs a token").fix("Send `{\"token\": \"...\"}`.")
    })?;
    let cookie = credentials::set_cookie(&app, Some(&app.service.trade_token(token.trim()).await?));
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cookie)]).into_response())
}

async fn sign_out(State(app): Shared, headers: HeaderMap) -> Result<Response> {
    if let Some(cookie) = credentials::cookie(&app, &headers) {
        app.service.sign_out(cookie).await?;
    }
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, credentials::set_cookie(&app, None))])
        .into_response())
}
