//! The routes that need no token: what the server is, and signing in.

use std::sync::Arc;

use axum::extract::{RawQuery, Request, State};
use axum::http::header::{LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;
use toolvouch_service::{Code, Error, Result};

use crate::body::Unread;
use crate::{App, credentials, openapi, replies};

const SIGN_IN_BYTES: usize = 4_096;

type Shared = State<Arc<App>>;

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(Html(include_str!("index.html"))))
        .route("/health", get(async |app| health(app).await.unwrap_or_else(replies::error)))
        .route("/info", get(Json(json!({ "name": "toolvouch", "version": env!("CARGO_PKG_VERSION") }))))
        .route("/api/openapi.json", get(async || Json(openapi::document())))
        .route(
            "/sign-in",
            get(async |app, query| follow_link(app, query).await.unwrap_or_else(replies::error)),
        )
        .route(
            "/api/session",
            post(async |app, request| sign_in(app, request).await.unwrap_or_else(replies::error))
                .delete(async |app, headers| sign_out(app, headers).await.unwrap_or_else(replies::error)),
        )
}

async fn health(State(app): Shared) -> Result<Response> {
    app.service.check_health().await?;
    Ok(Json(json!({ "status": "ok", "implementationVersion": env!("CARGO_PKG_VERSION") })).into_response())
}

async fn follow_link(State(app): Shared, RawQuery(query): RawQuery) -> Result<Response> {
    let query = query.unwrap_or_default();
    let code =
        url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "code").unwrap_or_default().1;
    let cookie = credentials::set_cookie(&app, Some(&app.service.trade_link(&code).await?));
    Ok((StatusCode::SEE_OTHER, [(SET_COOKIE, cookie), (LOCATION, HeaderValue::from_static("/"))])
        .into_response())
}

async fn sign_in(State(app): Shared, request: Request) -> Result<Response> {
    let (request, body) = request.into_parts();
    let (body, _share) = Unread::from(body).json(&app.bodies, SIGN_IN_BYTES).await?;
    let token =
        body.as_ref().and_then(|body| body["token"].as_str()).or(credentials::bearer(&request.headers));
    let token = token.ok_or_else(|| {
        Error::new(Code::Unauthenticated, "This needs a token").fix("Send `{\"token\": \"...\"}`.")
    })?;
    let cookie = credentials::set_cookie(&app, Some(&app.service.trade_token(token.trim()).await?));
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cookie)]).into_response())
}

async fn sign_out(State(app): Shared, headers: HeaderMap) -> Result<Response> {
    if let Some(cookie) = credentials::cookie(&headers) {
        app.service.sign_out(cookie).await?;
    }
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, credentials::set_cookie(&app, None))]).into_response())
}
