//! The body of the fuzz target `mcp_framing`.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{FutureExt, stream};
use toolvouch_core::model::revision::Revision;

use super::events::Events;
use super::stdio::read_messages;
use crate::ConnectionLog;
use crate::inbox::{Inbox, PROBE};

/// Reads `input` as a server's standard output, and as its event stream. Neither may panic, and
/// where the bytes are cut into chunks must make no difference. Gives how many requests each
/// answered.
pub fn read(input: &[u8]) -> [usize; 2] {
    let whole = input.len().max(1);
    let small = 1 + input.len() % 7;
    let lines = [input.len(), input.len() / 2].map(|cut| {
        heard(input, |inbox| {
            read_messages(
                tokio::io::AsyncReadExt::chain(&input[..cut], &input[cut..]),
                inbox,
                Arc::default(),
            )
        })
    });
    let events = [whole, small].map(|size| {
        let chunks: Vec<_> =
            input.chunks(size).map(|chunk| Ok(Bytes::copy_from_slice(chunk))).collect();
        heard(input, |inbox| async move {
            Events::of_chunks(stream::iter(chunks)).forward_all(&inbox).await;
        })
    });
    [lines, events].map(|[at_once, in_pieces]| {
        assert_eq!(at_once, in_pieces);
        at_once.0.iter().flatten().count()
    })
}

/// What each of three open requests was answered, and what was held against the server.
fn heard<Reading: Future<Output = ()>>(
    input: &[u8],
    read: impl FnOnce(Arc<Inbox>) -> Reading,
) -> ([Option<String>; 3], String) {
    let connection_log = Arc::new(ConnectionLog::new(true, |_| {}));
    let inbox = Arc::new(Inbox::new(connection_log.clone(), tokio::sync::mpsc::channel(1).0));
    if let Some(revision) = Revision::ALL.get(input.len() % (Revision::ALL.len() + 1)) {
        inbox.agree_on(*revision);
    }
    let open = [PROBE, "tools/list", "tools/call"]
        .map(|method| inbox.expect(method).expect("it is open").1);
    read(inbox.clone()).now_or_never().expect("all the input is there");
    let answers =
        open.map(|mut delivery| delivery.try_recv().ok().map(|answer| format!("{answer:?}")));
    (answers, format!("{:?}", connection_log.take_observations()))
}

#[test]
fn the_seeds_answer_the_open_requests() {
    assert_eq!(read(include_bytes!("../../../../fuzz/seeds/mcp_framing/lines")), [3, 0]);
    assert_eq!(read(include_bytes!("../../../../fuzz/seeds/mcp_framing/events"))[1], 2);
}
