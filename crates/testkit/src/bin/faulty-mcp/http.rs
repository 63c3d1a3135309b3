use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{RawQuery, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_rustls::TlsAcceptor;
use toolvouch_core::model::revision::Revision;
use uuid::Uuid;

use crate::protocol::{Out, Peer, Shop, error};
use crate::sessions::Sessions;
use crate::sign_in::{self, challenge, header, is_signed_in};
use crate::{Fault, browsers};

#[derive(Clone)]
struct App {
    shop: Arc<Shop>,
    sessions: Arc<Sessions>,
    /// The clients of the HTTP+SSE transport, by the query of their endpoint.
    sse_peers: Arc<Mutex<HashMap<String, Peer>>>,
    first_call: Arc<OnceLock<Instant>>,
}

pub async fn serve(shop: Arc<Shop>) -> io::Result<()> {
    let app = App {
        shop: shop.clone(),
        sessions: Arc::default(),
        sse_peers: Arc::default(),
        first_call: Arc::default(),
    };
    let mut router = Router::new()
        .route("/mcp", post(streamable).delete(end_session))
        .route("/sse", get(open_sse))
        .route("/messages", post(post_to_sse))
        .route("/moved", post(async || Redirect::temporary("/mcp")))
        .route_layer(middleware::from_fn_with_state(app.clone(), gate))
        .route_layer(middleware::from_fn_with_state(shop.clone(), browsers::guard));
    if !shop.switches.has(Fault::BareUnauthorized) {
        let resource = async |State(app): State<App>, headers: HeaderMap| {
            sign_in::resource_metadata(&app.shop.switches, &headers)
        };
        let provider = async |State(app): State<App>, headers: HeaderMap| {
            sign_in::provider_metadata(&app.shop.switches, &headers)
        };
        router = router
            .route(sign_in::RESOURCE_METADATA, get(resource))
            .route(sign_in::PROVIDER_METADATA, get(provider));
    }
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let tls =
        shop.switches.certificate.as_deref().map(acceptor).transpose().map_err(io::Error::other)?;
    println!("{}", listener.local_addr()?.port());
    match tls {
        Some(tls) => axum::serve(TlsListener(listener, tls), router.with_state(app)).await,
        None => axum::serve(listener, router.with_state(app)).await,
    }
}

/// What stands before the MCP server: sign-in, a redirect, a web page.
async fn gate(State(App { shop, .. }): State<App>, request: Request, next: Next) -> Response {
    let switches = &shop.switches;
    match &switches.redirect {
        Some(url) => Redirect::temporary(url).into_response(),
        None if switches.has(Fault::UnansweredMethod) && request.method() == "HEAD" => {
            std::future::pending().await
        }
        None if switches.has(Fault::BadGetStatus) && request.method() == "GET" => {
            StatusCode::NOT_FOUND.into_response()
        }
        None if switches.has(Fault::OmitsChallenge)
            && !is_signed_in(switches, request.headers()) =>
        {
            StatusCode::UNAUTHORIZED.into_response()
        }
        None if switches.has(Fault::BuffersEvents) && request.method() == "GET" => {
            streamed("text/event-stream", stream::pending())
        }
        None if switches.has(Fault::WebPage) => Html("<h1>Sign in</h1>").into_response(),
        None if switches.has(Fault::BareUnauthorized) => StatusCode::UNAUTHORIZED.into_response(),
        None if !switches.has(Fault::GuardsCallsOnly)
            && !is_signed_in(switches, request.headers()) =>
        {
            challenge(switches, request.headers())
        }
        None => next.run(request).await,
    }
}

async fn end_session(State(App { shop, sessions, .. }): State<App>, headers: HeaderMap) {
    shop.remember("DELETE");
    sessions.end(header(&headers, "mcp-session-id"), &shop.switches);
}

async fn streamable(
    State(App { shop, sessions, first_call, .. }): State<App>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let has = |fault| shop.switches.has(fault);
    if header(&headers, "content-type") != "application/json" && !has(Fault::UncheckedContentType) {
        return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
    }
    let Ok(message) = serde_json::from_slice::<Value>(&body) else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    let method = message["method"].as_str().unwrap_or_default();
    let reject = |status, code, text| {
        (status, Json(json!({ "jsonrpc": "2.0", "id": message["id"], "error": error(code, text) })))
            .into_response()
    };
    let is_first_call = method == "tools/call" && shop.times("POST tools/call") == 0;
    shop.remember(&format!("POST {method}"));
    let mut session = header(&headers, "mcp-session-id").to_owned();
    let version = header(&headers, "mcp-protocol-version");
    let is_first_probe = method == "server/discover" && shop.times("POST server/discover") == 1;

    if method == "tools/call" && !is_signed_in(&shop.switches, &headers) {
        return challenge(&shop.switches, &headers);
    } else if is_first_call && has(Fault::GatewayBlip) || is_first_probe && has(Fault::DiscoverBlip)
    {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    } else if method == "tools/call"
        && has(Fault::AsksToWait)
        && first_call.get_or_init(Instant::now).elapsed() < Duration::from_secs(2)
    {
        return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")]).into_response();
    } else if !version.is_empty()
        && Revision::parse(version).is_none()
        && !has(Fault::UncheckedVersion)
    {
        return reject(StatusCode::BAD_REQUEST, -32022, "Unsupported protocol version");
    } else if message["id"].is_null() && has(Fault::RefusesNotifications) {
        return reject(StatusCode::BAD_REQUEST, -32600, "Invalid Request");
    } else if message["id"].is_null() && has(Fault::IgnoresNotifications) {
        return std::future::pending().await;
    } else if shop.is_stateless() {
        let needs_parameter = message["params"]["name"] == "echo"
            && message["params"]["arguments"]["message"].is_string();
        if header(&headers, "mcp-method") != method && !has(Fault::UncheckedMethodHeader)
            || needs_parameter && !headers.contains_key("mcp-param-message")
        {
            return reject(StatusCode::BAD_REQUEST, -32020, "Header mismatch");
        }
    } else if method == "initialize" {
        let Some(started) = sessions.start(&shop.switches) else {
            return reject(StatusCode::BAD_REQUEST, -32600, "Server already initialized");
        };
        session = started;
        if has(Fault::AnswersNewestSession) {
            shop.remember(&format!("session {session}"));
        }
    } else if !sessions.has(&session) || is_first_call && has(Fault::ForgetsSession) {
        let status = if has(Fault::UnknownSessionIs400) {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::NOT_FOUND
        };
        return reject(status, -32000, "No valid session ID provided");
    }

    let is_request = !method.is_empty() && !message["id"].is_null();
    let is_plain = has(Fault::PlainJson);
    let (peer, outgoing) = mpsc::channel(4);
    let handler = shop.clone();
    let mut message = message.clone();
    if shop.switches.notes && method == "tools/call" {
        message["params"]["_meta"]["session"] = session.as_str().into();
        message["params"]["_meta"]["authorization"] = header(&headers, "authorization").into();
    }
    tokio::spawn(async move { handler.receive(message, peer).await });
    if !is_request && has(Fault::BadAcknowledgement) {
        return Json(json!({})).into_response();
    } else if !is_request {
        return StatusCode::ACCEPTED.into_response();
    }
    let body = if is_plain { json_body(outgoing) } else { event_stream(None, outgoing) };
    if shop.is_stateless() { body } else { ([("mcp-session-id", session)], body).into_response() }
}

async fn open_sse(State(app): State<App>) -> Response {
    let (peer, outgoing) = mpsc::channel(4);
    let id = Uuid::new_v4().to_string();
    let first = format!("event: endpoint\ndata: /messages?{id}\n\n");
    app.sse_peers.lock().expect("no holder panics").insert(id, peer);
    event_stream(Some(first), outgoing)
}

async fn post_to_sse(
    State(app): State<App>,
    RawQuery(id): RawQuery,
    Json(message): Json<Value>,
) -> StatusCode {
    let id = id.unwrap_or_default();
    let Some(peer) = app.sse_peers.lock().expect("no holder panics").get(&id).cloned() else {
        return StatusCode::NOT_FOUND;
    };
    tokio::spawn(async move { app.shop.receive(message, peer).await });
    StatusCode::ACCEPTED
}

fn streamed(
    media_type: &'static str,
    parts: impl stream::Stream<Item = String> + Send + 'static,
) -> Response {
    ([("content-type", media_type)], Body::from_stream(parts.map(Ok::<_, Infallible>)))
        .into_response()
}

fn json_body(mut outgoing: mpsc::Receiver<Out>) -> Response {
    let parts = stream::poll_fn(move |context| outgoing.poll_recv(context));
    streamed("application/json", parts.map(|(Out::Message(text) | Out::Unfinished(text))| text))
}

fn event_stream(first: Option<String>, mut outgoing: mpsc::Receiver<Out>) -> Response {
    let events = stream::poll_fn(move |context| outgoing.poll_recv(context)).map(|out| match out {
        Out::Message(text) => format!(": keep-alive\n\ndata: {text}\n\n"),
        Out::Unfinished(part) => format!("data: {part}"),
    });
    streamed("text/event-stream", stream::iter(first).chain(events))
}

fn acceptor(
    certificate_file: &Path,
) -> Result<TlsAcceptor, Box<dyn std::error::Error + Send + Sync>> {
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])?;
    std::fs::write(certificate_file, issued.cert.pem())?;
    let key = issued.signing_key.serialize_der().try_into()?;
    #[expect(deprecated, reason = "the same provider as the product's")]
    let config = rustls::ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![issued.cert.der().clone()], key)?;
    Ok(TlsAcceptor::from(Arc::new(config)))
}

struct TlsListener(TcpListener, TlsAcceptor);

impl axum::serve::Listener for TlsListener {
    type Io = tokio_rustls::server::TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            if let Ok((stream, address)) = self.0.accept().await
                && let Ok(stream) = self.1.accept(stream).await
            {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
