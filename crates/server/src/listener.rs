//! Accepts connections, within bounds, until it is told to stop.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use toolvouch_service::Service;

use crate::{App, Site, body, dispatch};

/// Further ones wait in the system's backlog.
const MAX_CONNECTIONS: usize = 2_048;
/// For a request's head, and so also for an idle connection's next request. Proxies expect more
/// than a minute.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
const BUFFER_BYTES: usize = 64 * 1024;
/// How long running requests and jobs get to finish, once a node is told to stop.
pub const GRACE: Duration = Duration::from_secs(10);

pub async fn serve(
    listener: TcpListener,
    service: Arc<Service>,
    site: Site,
    stop: impl Future<Output = ()>,
) {
    let router = dispatch::router(Arc::new(App {
        service: service.clone(),
        site,
        bodies: body::Budget::default(),
        waiting_calls: Default::default(),
    }));
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let open = GracefulShutdown::new();
    let mut stop = pin!(stop);
    loop {
        let next = async { (room.clone().acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! {
            next = next => next,
            () = &mut stop => break,
        };
        let Ok((stream, _)) = accepted else {
            // Most likely there are no file descriptors left, and asking again at once would only
            // spin.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(BUFFER_BYTES)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        let connection = open.watch(connection);
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(listener);
    service.begin_shutdown();
    let began = tokio::time::Instant::now();
    let _ = tokio::time::timeout(GRACE, open.shutdown()).await;
    service.stop(GRACE.saturating_sub(began.elapsed())).await;
}
