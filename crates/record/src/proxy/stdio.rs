//! Stands in for a server on standard input and output.

use std::cell::Cell;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio_util::sync::CancellationToken;
use toolvouch_mcp::ConnectionLog;
use toolvouch_process::{self as process, Pipes};

use super::payload::Payload;
use super::writer::{Place, Writer};
use crate::entry::{Kind, Side};
use crate::framing::Lines;

const CHUNK_BYTES: usize = 64 * 1024;
/// How long a pipe may be silent after the server's exit. A grandchild may hold it open for ever.
const DRAIN: Duration = Duration::from_millis(250);

/// Gives the server's exit code. Each signal that `next_signal` gives is passed on to the server.
pub async fn run(
    command: &[String],
    writer: Writer,
    mut next_signal: impl AsyncFnMut() -> u8,
) -> io::Result<u8> {
    let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut server = process::command(program);
    server.args(arguments).envs(std::env::vars_os());
    let child = process::spawn_with_watchdog(server)?;
    let Pipes { stdin, stdout, stderr } = child.take_pipes()?;
    writer.secrets.note_command(command);
    let connection = writer.open_connection("stdio", &command.join(" "), false);
    let place = Place { connection, request: None };
    let writer = Arc::new(writer);
    let proxy = Proxy { writer, place, exited: CancellationToken::new() };

    let has_client_ended = Cell::new(false);
    let input = async {
        has_client_ended.set(proxy.pass_messages(tokio::io::stdin(), stdin, Side::Client).await);
        std::future::pending().await
    };
    let signals = async {
        loop {
            let signal = next_signal().await;
            has_client_ended.set(true);
            child.signal(signal.into());
        }
    };
    let exit = async {
        let status = child.wait().await;
        proxy.exited.cancel();
        (status, if has_client_ended.get() { Side::Client } else { Side::Server })
    };
    let output = async {
        let messages = proxy.pass_messages(stdout, tokio::io::stdout(), Side::Server);
        tokio::join!(exit, messages, proxy.pass_stderr(stderr)).0
    };
    let (status, ended_by) = tokio::select! {
        ended = output => ended,
        never = input => never,
        never = signals => never,
    };
    let status = status?;
    let signal = process::exit_signal(status);
    let content = match signal {
        Some(signal) => json!({ "signal": signal }),
        None => json!({ "exitCode": status.code() }),
    };
    proxy.writer.write(&proxy.place, Kind::Close, ended_by, &content);
    let code = status.code().or(signal.map(|signal| 128 + signal)).unwrap_or_default();
    // A larger code, which Windows allows, must not be cut to 0.
    Ok(code.try_into().unwrap_or(u8::MAX))
}

struct Proxy {
    writer: Arc<Writer>,
    place: Place,
    exited: CancellationToken,
}

impl Proxy {
    /// Returns whether the sender closed its end.
    async fn pass_messages(
        &self,
        sender: impl AsyncRead + Unpin,
        receiver: impl AsyncWrite + Unpin,
        from: Side,
    ) -> bool {
        let mut lines = Lines::default();
        let record = |line| self.writer.write_payload(&self.place, from, Payload::of(&line));
        let is_closed = self
            .pass(sender, receiver, |chunk| lines.push(chunk).into_iter().for_each(record))
            .await;
        record(lines.take_rest());
        is_closed
    }

    async fn pass_stderr(&self, stderr: impl AsyncRead + Unpin) {
        let writer = self.writer.clone();
        let place = self.place.clone();
        let record = move |_: &str, lines: Value| {
            if lines.as_str().is_some_and(|lines| !lines.trim().is_empty()) {
                writer.write(&place, Kind::Stderr, Side::Server, &lines);
            }
        };
        let log = ConnectionLog::default().with_listener(Some(Arc::new(record)));
        self.pass(stderr, tokio::io::stderr(), |chunk| log.add_stderr(chunk)).await;
        log.add_stderr(b"\n");
    }

    /// Both ends are dropped when either is done, so the other side sees what it would with no proxy.
    async fn pass(
        &self,
        mut sender: impl AsyncRead + Unpin,
        mut receiver: impl AsyncWrite + Unpin,
        mut record: impl FnMut(&[u8]),
    ) -> bool {
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let drained = async {
                self.exited.cancelled().await;
                tokio::time::sleep(DRAIN).await;
            };
            let length = tokio::select! {
                biased;
                read = sender.read(&mut chunk) => read.unwrap_or_default(),
                () = drained => return false,
            };
            if length == 0 {
                return true;
            }
            record(&chunk[..length]);
            if receiver.write_all(&chunk[..length]).await.is_err()
                || receiver.flush().await.is_err()
            {
                return false;
            }
        }
    }
}
