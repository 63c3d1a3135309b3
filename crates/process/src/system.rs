//! What the operating system can tell about a process.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::Signal;
use tokio::process::ChildStdin;

/// Whether bytes that were written to a child's input are still waiting in the pipe.
pub fn has_unread_input(stdin: &ChildStdin) -> bool {
    rustix::io::ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0)
}

/// Whether the process aborted or touched memory that it does not have, as a stack overflow does.
pub fn is_crash(status: ExitStatus) -> bool {
    let signals = [Signal::SEGV, Signal::BUS, Signal::ABORT];
    signals.iter().any(|signal| status.signal() == Some(signal.as_raw()))
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The CPU time that a running process has used. Only Linux can tell.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "there is no safe way to read another process's clock")]
pub fn cpu_time(id: u32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec::default();
    // SAFETY: both calls only write to the locals that they are given.
    let is_read = unsafe {
        libc::clock_getcpuclockid(id.cast_signed(), &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_time(_: u32) -> Option<Duration> {
    None
}
