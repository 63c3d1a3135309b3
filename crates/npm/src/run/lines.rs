//! The lines that a process prints, each of bounded length.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

/// A process may print this many of the longest lines, or the same in shorter ones.
const FLOOD: usize = 8;
/// What a line counts for beside its bytes, since a flood of empty ones takes as long to read.
const LINE_COST: usize = 64;

pub struct Lines<Stream> {
    reader: BufReader<Stream>,
    partial: Vec<u8>,
    longest: usize,
    total: usize,
    has_ended: bool,
}

impl<Stream: AsyncRead + Unpin> Lines<Stream> {
    pub fn new(stream: Stream, longest: usize) -> Self {
        let reader = BufReader::with_capacity(64 * 1024, stream);
        Self { reader, partial: Vec::new(), longest, total: 0, has_ended: false }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn is_flooded(&self) -> bool {
        self.total / FLOOD > self.longest
    }

    /// `None` for an empty line. A longer line than the longest comes in pieces. Nothing is lost if
    /// this is cancelled.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        tokio::task::coop::consume_budget().await;
        let room = self.longest.saturating_sub(self.partial.len()).max(1) as u64;
        let read = (&mut self.reader).take(room).read_until(b'\n', &mut self.partial).await;
        let mut line = std::mem::take(&mut self.partial);
        self.has_ended = read.is_err() || line.is_empty();
        self.total = self.total.saturating_add(line.len() + LINE_COST);
        line.pop_if(|last| *last == b'\n');
        Some(line).filter(|line| !line.is_empty())
    }
}
