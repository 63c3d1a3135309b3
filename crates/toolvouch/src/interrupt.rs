//! The first Ctrl-C lets a run's cleanup finish, and the second stops at once.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use tokio_util::sync::CancellationToken;
use toolvouch_core::model::pending_cleanup::{CleanupLedger, PendingCleanup};

use crate::error::Error;
use crate::output;
use crate::signals::Signals;

static TOKEN: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);
/// By connector.
static CLEANUPS: Mutex<BTreeMap<String, CleanupLedger>> = Mutex::new(BTreeMap::new());

fn cleanups() -> MutexGuard<'static, BTreeMap<String, CleanupLedger>> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a run that is about to begin.
pub fn new_token() -> CancellationToken {
    cleanups().clear();
    TOKEN.child_token()
}

pub fn note_cleanup(connector: String, cleanup: PendingCleanup) {
    cleanups().entry(connector).or_default().record(cleanup);
}

/// One line for each step of a cleanup that has not been done.
pub fn left_behind() -> Vec<String> {
    let cleanups = cleanups();
    let lines = cleanups.iter().flat_map(|(name, ledger)| {
        ledger.left_behind().into_iter().map(move |line| format!("{name}: {line}"))
    });
    lines.collect()
}

pub async fn until_interrupted(
    command: impl Future<Output = Result<u8, Error>>,
) -> Result<u8, Error> {
    let mut signals = Signals::listen()?;
    let mut command = std::pin::pin!(command);
    let signal = tokio::select! {
        ended = &mut command => return ended,
        signal = signals.next() => signal,
    };
    if cleanups().values().any(CleanupLedger::is_waiting) {
        TOKEN.cancel();
        output::note("\nCleaning up. Press Ctrl-C again to stop at once.\n");
        tokio::select! {
            _ = &mut command => {}
            _ = signals.next() => {}
        }
    }
    Err(Error::Interrupted { signal })
}
