//! Awaits a provider's callback on this machine, for `toolvouch login`.

use std::time::Duration;

use axum::Router;
use axum::extract::RawQuery;
use axum::http::StatusCode;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

use crate::page::Page;

/// A browser may hold a connection open that it never uses.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Gives `finish` the query of the first request that has this `state`, and shows the browser what
/// it says. Any other request, such as one for an icon, is turned away.
pub async fn await_callback<T, E>(
    listener: TcpListener,
    state: &str,
    finish: impl AsyncFnOnce(String) -> (Result<T, E>, String),
) -> std::io::Result<Result<T, E>> {
    let (sender, mut callbacks) = mpsc::channel(1);
    let state = state.to_owned();
    let (stop, stopped) = oneshot::channel::<()>();
    let answer = async move |RawQuery(query): RawQuery| {
        let query = query.unwrap_or_default();
        let (reply, replied) = oneshot::channel::<(bool, String)>();
        let is_ours = url::form_urlencoded::parse(query.as_bytes())
            .any(|(key, value)| key == "state" && value == state);
        let stated = if is_ours && sender.try_send((query, reply)).is_ok() {
            replied.await.ok()
        } else {
            None
        };
        let (is_done, text) = stated.unwrap_or((
            false,
            "This is not the sign-in that toolvouch is waiting for.".to_owned(),
        ));
        let (title, status) = if is_done {
            ("Signed in", StatusCode::OK)
        } else {
            ("The request failed", StatusCode::BAD_REQUEST)
        };
        Page { title, text: &text, ..Page::default() }.with_status(status)
    };
    let serving = axum::serve(listener, Router::new().fallback(answer))
        .with_graceful_shutdown(async { drop(stopped.await) });
    let serving = tokio::spawn(serving.into_future());
    let (query, reply) = callbacks.recv().await.ok_or(std::io::ErrorKind::BrokenPipe)?;
    let (ended, text) = finish(query).await;
    drop((reply.send((ended.is_ok(), text)), stop));
    let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, serving).await;
    Ok(ended)
}
