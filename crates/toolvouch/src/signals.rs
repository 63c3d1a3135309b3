//! The signals that ask us to stop.

use crate::error::Error;

/// Started servers run in separate process groups, so a signal does not reach them and toolvouch
/// must stop them.
pub struct Signals(Vec<(u8, tokio::signal::unix::Signal)>);

impl Signals {
    pub fn listen() -> Result<Self, Error> {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        let listeners =
            kinds.into_iter().map(|kind| Ok((kind.as_raw_value() as u8, signal(kind)?)));
        listeners.collect::<Result<_, _>>().map(Self).map_err(Error::System)
    }

    /// The number of the first that comes.
    pub async fn next(&mut self) -> u8 {
        let waiting = self.0.iter_mut().map(|(number, listener)| {
            Box::pin(async move {
                listener.recv().await;
                *number
            })
        });
        futures_util::future::select_all(waiting).await.0
    }
}
