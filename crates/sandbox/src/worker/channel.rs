//! The worker's end of its pipes. A worker whose parent has gone exits.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::process;
use std::time::Duration;

use serde::Serialize;

use super::peak_memory;
use super::pipes::{Pipes, cpu_time};
use crate::frame::{self, Frame, HEADER_BYTES, Header, Tag, Usage};

pub fn send(tag: Tag, text: &[u8], body: &[u8]) {
    let usage = Usage { peak_heap_bytes: peak_memory::peak() as u64, cpu_time: cpu_time() };
    if Pipes.write_all(&frame::encode(tag, text, body, usage)).is_err() {
        process::exit(1);
    }
}

/// Sends the last frame.
pub fn finish(tag: Tag, value: &impl Serialize) -> ! {
    match serde_json::to_vec(value) {
        Ok(text) => send(tag, &text, &[]),
        Err(error) => fault(error),
    }
    process::exit(0)
}

pub fn fault(cause: impl Display) -> ! {
    let cause: String = cause.to_string().chars().take(4_000).collect();
    send(Tag::Fault, cause.as_bytes(), &[]);
    process::exit(1)
}

/// Gives nothing if no frame starts to arrive within `timeout`.
pub fn receive(timeout: Option<Duration>) -> Option<Frame> {
    try_receive(timeout).unwrap_or_else(|_| process::exit(1))
}

fn read_frame(mut input: impl Read) -> io::Result<Frame> {
    let mut header = [0; HEADER_BYTES];
    input.read_exact(&mut header)?;
    let header = Header::decode(&header).ok_or(io::ErrorKind::InvalidData)?;
    let mut text = vec![0; header.text_bytes];
    let mut body = vec![0; header.body_bytes];
    input.read_exact(&mut text)?;
    input.read_exact(&mut body)?;
    Ok(Frame { tag: header.tag, text, body })
}

fn try_receive(timeout: Option<Duration>) -> io::Result<Option<Frame>> {
    match timeout {
        Some(timeout) if !Pipes.has_input_within(timeout)? => Ok(None),
        _ => read_frame(Pipes).map(Some),
    }
}
