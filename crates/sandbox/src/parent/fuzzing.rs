//! The body of the fuzz target `worker_protocol`.

use futures_util::FutureExt;
use tokio::io::AsyncReadExt;

use super::reader::Reader;
use super::transcript::{Step, Transcript};
use crate::frame::{self, Tag, Usage};
use crate::{Limits, WorkerKind};

/// Reads `input` as a worker's output: as it is, and with each line framed under the tag that its
/// first letter counts to, since chance alone seldom gets a length right. Gives how many frames
/// each way were accepted.
pub fn read(input: &[u8]) -> [usize; 2] {
    let lines = input.split(|byte| *byte == b'\n').filter_map(<[u8]>::split_first);
    let framed = lines.flat_map(|(letter, text)| {
        let mut frame = frame::encode(Tag::Message, text, b"body", Usage::default());
        frame[0] = letter.wrapping_sub(b'a');
        frame
    });
    [input, &framed.collect::<Vec<_>>()].map(|output| {
        let accepted = listen(output, output.len());
        assert_eq!(
            accepted,
            listen(output, output.len() / 3),
            "where the pipe cuts must not matter"
        );
        accepted
    })
}

fn listen(output: &[u8], cut: usize) -> usize {
    // Low enough for a short input to reach.
    let limits = Limits {
        result_bytes: 300,
        request_body_bytes: 100,
        console_entries: 4,
        console_bytes: 100,
        ..Limits::default()
    };
    let mut reader = Reader::new(output[..cut].chain(&output[cut..]), &limits);
    let mut transcript = Transcript::new(&limits, WorkerKind::Script, &|_| {});
    let mut accepted = 0;
    while let Ok(Some(frame)) = reader.next().now_or_never().expect("all the input is there") {
        assert!(
            frame.text.len() <= limits.message_bytes()
                && frame.body.len() <= limits.request_body_bytes
        );
        let Ok(step) = transcript.read(frame) else { break };
        accepted += 1;
        if matches!(step, Step::End(_)) {
            break;
        }
    }
    // One more says that the output was cut.
    assert!(transcript.console.entries.len() <= limits.console_entries + 1);
    let run = transcript.rows.into_run(None, transcript.console.entries);
    assert!(!run.passed || !run.tests.is_empty());
    accepted
}

#[test]
fn the_seeds_are_read_to_their_last_frame() {
    assert_eq!(read(include_bytes!("../../../../fuzz/seeds/worker_protocol/tool")), [0, 6]);
    assert_eq!(read(include_bytes!("../../../../fuzz/seeds/worker_protocol/script")), [0, 4]);
}
