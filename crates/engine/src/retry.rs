//! Repeating an attempt that failed with a transient error.

use std::time::Duration;

use toolvouch_core::model::outcome::CallFailure;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(4);

pub enum Retry {
    No,
    /// With the server's `Retry-After`, if it sent one.
    Yes(Option<Duration>),
}

impl Retry {
    pub fn after(failure: Option<&CallFailure>) -> Self {
        match failure {
            Some(failure) if failure.is_worth_retrying() => Self::Yes(failure.retry_after),
            _ => Self::No,
        }
    }
}

/// Also returns how many retries there were. A server that asks for a wait past `timeout` is not
/// tried again.
pub async fn with_retries<T, Attempt: Future<Output = T>>(
    retries: usize,
    timeout: Duration,
    attempt: impl Fn() -> Attempt,
    should_retry: impl Fn(&T) -> Retry,
) -> (T, usize) {
    let mut retried = 0;
    loop {
        let result = attempt().await;
        if retried == retries {
            return (result, retried);
        }
        let requested = match should_retry(&result) {
            Retry::Yes(wait) if wait.is_none_or(|wait| wait <= timeout) => wait.unwrap_or_default(),
            _ => return (result, retried),
        };
        tokio::time::sleep((FIRST_PAUSE * (1 << retried)).min(MAX_PAUSE).max(requested)).await;
        retried += 1;
    }
}
