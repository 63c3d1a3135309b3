//! The signals that ask us to stop.

use std::io;
use std::time::{Duration, Instant};

use futures_util::stream::{self, BoxStream, SelectAll, StreamExt};

use crate::error::Error;

/// A launcher such as `npx` passes on a signal that the terminal has sent already.
const REPEAT_WINDOW: Duration = Duration::from_millis(100);
const SIGHUP: u8 = 1;
const SIGINT: u8 = 2;
const SIGTERM: u8 = 15;

type Listener = BoxStream<'static, u8>;

/// Started servers run in separate process groups, so a signal does not reach them and toolvouch
/// must stop them.
pub struct Signals {
    listeners: SelectAll<Listener>,
    last: Option<(u8, Instant)>,
}

impl Signals {
    pub fn listen() -> Result<Self, Error> {
        Ok(Self { listeners: stream::select_all(listeners().map_err(Error::System)?), last: None })
    }

    /// The number of the next that comes.
    pub async fn next(&mut self) -> u8 {
        loop {
            let number = self.listeners.select_next_some().await;
            if self.last.is_none_or(|(last, at)| last != number || at.elapsed() > REPEAT_WINDOW) {
                self.last = Some((number, Instant::now()));
                return number;
            }
        }
    }
}

/// Tokio's listeners have a type each, and no trait in common.
macro_rules! numbered {
    ($listener:expr, $number:expr) => {{
        let mut listener = $listener;
        stream::poll_fn(move |context| listener.poll_recv(context)).map(|()| $number).boxed()
    }};
}

#[cfg(unix)]
fn listeners() -> io::Result<[Listener; 3]> {
    use tokio::signal::unix::{SignalKind, signal};

    Ok([
        numbered!(signal(SignalKind::interrupt())?, SIGINT),
        numbered!(signal(SignalKind::terminate())?, SIGTERM),
        numbered!(signal(SignalKind::hangup())?, SIGHUP),
    ])
}

/// Each console event gets the number of the signal that is most like it.
#[cfg(windows)]
fn listeners() -> io::Result<[Listener; 3]> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    Ok([
        numbered!(ctrl_c()?, SIGINT),
        numbered!(ctrl_break()?, SIGTERM),
        numbered!(ctrl_close()?, SIGHUP),
    ])
}
