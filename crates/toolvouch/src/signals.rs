//! The signals that ask us to stop.

use crate::error::Error;

/// Servers that we start run in groups of their own, so no signal reaches them unless we are still here to end them.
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
    pub async fn next(self) -> u8 {
        let waiting = self.0.into_iter().map(|(number, mut listener)| {
            Box::pin(async move {
                listener.recv().await;
                number
            })
        });
        futures_util::future::select_all(waiting).await.0
    }
}
