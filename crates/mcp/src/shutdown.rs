//! Work that must finish before the process exits: cancellations, the end of a session, a token
//! refresh.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

static TASKS: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);
static EXITING: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);

/// Closes every connection that is still open, and waits a few seconds at most. Call it once,
/// before exiting.
pub async fn shut_down() {
    EXITING.cancel();
    TASKS.close();
    let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, TASKS.wait()).await;
}

/// The task outlives its caller, and [`shut_down`] waits for it.
pub(crate) fn spawn<T: Send + 'static>(
    task: impl Future<Output = T> + Send + 'static,
) -> JoinHandle<T> {
    TASKS.spawn(task)
}

/// A token that [`shut_down`] cancels too.
pub(crate) fn stop_token() -> CancellationToken {
    EXITING.child_token()
}
