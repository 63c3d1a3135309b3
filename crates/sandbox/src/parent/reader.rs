//! Reads a worker's frames, and believes no length that it states.

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::ChildStdout;

use super::error::InternalError;
use crate::Limits;
use crate::frame::{Frame, HEADER_BYTES, Header, Usage};

const READ_BYTES: usize = 16 * 1024;

pub struct Reader<Pipe = ChildStdout> {
    pipe: Pipe,
    buffer: Vec<u8>,
    consumed: usize,
    most_text_bytes: usize,
    most_body_bytes: usize,
    /// As of the latest frame.
    pub usage: Usage,
}

impl<Pipe: AsyncRead + Unpin> Reader<Pipe> {
    pub fn new(pipe: Pipe, limits: &Limits) -> Self {
        let most_text_bytes = limits.message_bytes();
        let most_body_bytes = limits.request_body_bytes;
        Self {
            pipe,
            buffer: Vec::new(),
            consumed: 0,
            most_text_bytes,
            most_body_bytes,
            usage: Usage::default(),
        }
    }

    /// Gives nothing once the worker has gone. No input is lost if the future is dropped.
    pub async fn next(&mut self) -> Result<Option<Frame>, InternalError> {
        loop {
            if let Some(frame) = self.buffered()? {
                return Ok(Some(frame));
            }
            self.buffer.drain(..std::mem::take(&mut self.consumed));
            self.buffer.reserve(READ_BYTES);
            match self.pipe.read_buf(&mut self.buffer).await {
                Ok(0) => return Ok(None),
                Ok(_) => {}
                Err(error) => {
                    return Err(InternalError::Worker(format!("cannot read from it: {error}")));
                }
            }
        }
    }

    fn buffered(&mut self) -> Result<Option<Frame>, InternalError> {
        let Some((header, rest)) = self.buffer[self.consumed..].split_first_chunk() else {
            return Ok(None);
        };
        let header = Header::decode(header)
            .filter(|header| {
                header.text_bytes <= self.most_text_bytes
                    && header.body_bytes <= self.most_body_bytes
            })
            .ok_or_else(|| {
                InternalError::Protocol("a frame is of an unknown kind, or too large".to_owned())
            })?;
        let Some((text, rest)) = rest.split_at_checked(header.text_bytes) else { return Ok(None) };
        let Some(body) = rest.get(..header.body_bytes) else { return Ok(None) };
        self.consumed += HEADER_BYTES + text.len() + body.len();
        self.usage = header.usage;
        Ok(Some(Frame { tag: header.tag, text: text.to_vec(), body: body.to_vec() }))
    }
}
