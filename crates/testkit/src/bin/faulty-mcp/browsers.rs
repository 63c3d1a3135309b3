//! What protects a local server from web pages: `Origin`, `Host` and CORS.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::Fault;
use crate::protocol::Shop;

const INSPECTOR: &str = "http://localhost:6274";
const CORS_SWITCHES: [Fault; 4] = [
    Fault::AllowsInspector,
    Fault::CorsLacksHeaders,
    Fault::CorsHidesSession,
    Fault::CorsGuardsPreflight,
];
const MCP_HEADERS: &str =
    "Content-Type, Authorization, MCP-Protocol-Version, Mcp-Session-Id, Mcp-Method, Mcp-Name";

pub async fn guard(State(shop): State<Arc<Shop>>, request: Request, next: Next) -> Response {
    let has = |fault| shop.switches.has(fault);
    let host = request.headers().get("host").and_then(|host| host.to_str().ok());
    let is_own = |host: &str| host.starts_with("127.0.0.1:") || host.starts_with("localhost:");
    if !host.is_none_or(is_own) && !has(Fault::ForeignHost) {
        return (StatusCode::FORBIDDEN, "Invalid Host").into_response();
    }
    match request.headers().get("origin") {
        Some(origin) if origin == INSPECTOR && CORS_SWITCHES.into_iter().any(has) => {}
        Some(_) if !has(Fault::IgnoresOrigin) => return StatusCode::FORBIDDEN.into_response(),
        _ => return next.run(request).await,
    }
    let mut response = match request.method() == "OPTIONS" {
        true if has(Fault::CorsGuardsPreflight) => StatusCode::UNAUTHORIZED.into_response(),
        true => StatusCode::NO_CONTENT.into_response(),
        false => next.run(request).await,
    };
    let mut add =
        |name, value| response.headers_mut().insert(name, HeaderValue::from_static(value));
    add("access-control-allow-origin", INSPECTOR);
    add("access-control-allow-methods", "GET, POST, DELETE");
    let allowed = if has(Fault::CorsLacksHeaders) { "Content-Type" } else { MCP_HEADERS };
    add("access-control-allow-headers", allowed);
    if !has(Fault::CorsHidesSession) {
        add("access-control-expose-headers", "Mcp-Session-Id");
    }
    response
}
