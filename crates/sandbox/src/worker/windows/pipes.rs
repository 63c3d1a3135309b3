//! The worker's pipes and its clock, on Windows.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

const CHUNK_BYTES: usize = 64 * 1024;

struct Input {
    chunks: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

/// A pipe cannot be waited for with a timeout here, so a thread reads it.
fn input() -> MutexGuard<'static, Input> {
    static INPUT: LazyLock<Mutex<Input>> = LazyLock::new(|| {
        let (sender, chunks) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let mut chunk = vec![0; CHUNK_BYTES];
            while let Ok(length @ 1..) = io::stdin().read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        Mutex::new(Input { chunks, unread: VecDeque::new() })
    });
    INPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Pipes;

impl Pipes {
    pub fn has_input_within(&self, timeout: Duration) -> io::Result<bool> {
        let mut input = input();
        if input.unread.is_empty() {
            match input.chunks.recv_timeout(timeout) {
                Ok(chunk) => input.unread = chunk.into(),
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => return Err(io::ErrorKind::BrokenPipe.into()),
            }
        }
        Ok(true)
    }
}

impl Read for Pipes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.has_input_within(Duration::MAX)?;
        input().unread.read(buffer)
    }
}

impl Write for Pipes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = io::stdout().lock();
        output.write_all(bytes)?;
        output.flush()?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Of the thread that runs the engine.
#[expect(unsafe_code, reason = "there is no safe way to read a thread's clock")]
pub fn cpu_time() -> Duration {
    let mut times = [FILETIME::default(); 4];
    let [created, exited, kernel, user] = &mut times;
    // SAFETY: the call writes only to the four locals.
    unsafe { GetThreadTimes(GetCurrentThread(), created, exited, kernel, user) };
    let ticks =
        |time: &FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}
