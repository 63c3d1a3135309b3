//! `start`: the process that serves a connector's `url`.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::TcpStream;
use tokio::process::ChildStdin;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::words;
use toolvouch_mcp::{ConnectionLog, Launch};
use toolvouch_process::{Child, Pipes};
use url::{Position, Url};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long it gets to exit after SIGTERM, and its port to close after that.
const EXIT_GRACE: Duration = Duration::from_secs(2);
/// How long its pipes get to empty after an exit. A grandchild may hold them open for ever.
const DRAIN: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct StartedServer(Mutex<Option<Process>>);

/// Dropping it kills the server, with all that it started.
struct Process {
    child: Child,
    address: String,
    /// Some servers exit when their input ends.
    _stdin: ChildStdin,
    output: AbortOnDropHandle<()>,
}

impl StartedServer {
    /// Starts it unless it is running, and waits until it listens. Says whether it was started.
    pub async fn ensure(
        &self,
        launch: &Launch,
        url: &Url,
        limit: Duration,
        log: &Arc<ConnectionLog>,
    ) -> Result<bool, CallFailure> {
        let mut slot = self.0.lock().await;
        if slot.as_ref().is_some_and(|process| !process.has_exited()) {
            return Ok(false);
        }
        if let Some(exited) = slot.take() {
            exited.stop().await;
        }
        let address = format!(
            "{}:{}",
            &url[Position::BeforeHost..Position::AfterHost],
            url.port_or_known_default().unwrap_or_default()
        );
        if is_listening(&address).await {
            let message = format!("Something already answers at {address}, so `start` was not run");
            let fix = "Stop it, or write `{{port}}` in `start` and `url` to get a free port. To check the server that is running, remove `start`.";
            return Err(CallFailure::new(Cause::Checker, message, fix));
        }
        let mut process = Process::spawn(launch, address, log).map_err(|error| {
            let fix =
                "Check that it is executable, and that the interpreter on its `#!` line exists.";
            CallFailure::new(
                Cause::Checker,
                format!("The program of `start` could not be started: {error}"),
                fix,
            )
        })?;
        process.await_port(limit).await?;
        *slot = Some(process);
        Ok(true)
    }

    pub fn has_exited(&self) -> bool {
        self.0.try_lock().is_ok_and(|slot| slot.as_ref().is_some_and(Process::has_exited))
    }

    pub async fn stop(&self) {
        let process = self.0.lock().await.take();
        if let Some(process) = process {
            process.stop().await;
        }
    }
}

impl Process {
    fn spawn(launch: &Launch, address: String, log: &Arc<ConnectionLog>) -> std::io::Result<Self> {
        let child = launch.spawn()?;
        let Pipes { stdin, stdout, stderr } = child.take_pipes()?;
        // An HTTP server logs to either stream.
        let reading = futures_util::future::join(
            keep_output(stdout, log.clone()),
            keep_output(stderr, log.clone()),
        );
        Ok(Self {
            child,
            address,
            _stdin: stdin,
            output: AbortOnDropHandle::new(tokio::spawn(reading.map(drop))),
        })
    }

    fn has_exited(&self) -> bool {
        self.child.wait().now_or_never().is_some()
    }

    async fn await_port(&mut self, limit: Duration) -> Result<(), CallFailure> {
        let address = &self.address;
        let listening = async {
            while !is_listening(address).await {
                sleep(POLL_INTERVAL).await;
            }
        };
        let failure = tokio::select! {
            waited = timeout(limit, listening) => match waited {
                Ok(()) => return Ok(()),
                Err(_) => CallFailure::new(
                    Cause::TimedOut,
                    format!("The server of `start` does not listen at {address} after {}", words::duration(limit)),
                    "Make `start` and `url` use the same host and port. If it needs more time, raise `connect_timeout`.",
                ),
            },
            status = self.child.wait() => CallFailure::new(
                Cause::Disconnected,
                format!("The server of `start` ended ({}) before it listened at {address}", status.map_or("no status".to_owned(), |status| status.to_string())),
                "Look for the cause in its output. The command must keep running in the foreground.",
            ),
        };
        self.child.kill();
        let _ = timeout(DRAIN, &mut self.output).await;
        Err(failure)
    }

    async fn stop(self) {
        self.child.terminate();
        let _ = timeout(EXIT_GRACE, self.child.wait()).await;
        // A launcher such as `npm` may exit before the server that it started has saved its data.
        let _ = timeout(EXIT_GRACE, self.await_closed_port()).await;
        self.child.kill();
        let _ = timeout(EXIT_GRACE, self.await_closed_port()).await;
    }

    async fn await_closed_port(&self) {
        while is_listening(&self.address).await {
            sleep(POLL_INTERVAL).await;
        }
    }
}

async fn is_listening(address: &str) -> bool {
    let Ok(Ok(stream)) = timeout(EXIT_GRACE, TcpStream::connect(address)).await else {
        return false;
    };
    // Dialling a free local port again and again can connect a socket to itself.
    stream.local_addr().ok() != stream.peer_addr().ok()
}

async fn keep_output(mut pipe: impl AsyncRead + Unpin, log: Arc<ConnectionLog>) {
    let mut chunk = vec![0; 16 * 1024];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        log.add_stderr(&chunk[..length]);
    }
}
