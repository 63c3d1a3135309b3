//! The privileges that a worker drops before it starts the engine.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::launch::Launch;

/// Gives the size of the stack, which is less than `stack_bytes` only if the system allows no more.
pub fn limit_process(launch: &Launch, stack_bytes: usize) -> io::Result<usize> {
    close_inherited_descriptors();
    die_at_once_on_a_crash();
    cap(Resource::Core, 0)?;
    cap(Resource::Cpu, launch.cpu_seconds)?;
    if cfg!(target_os = "linux") {
        cap(Resource::Data, launch.memory_bytes())?;
        // Only Linux lets the main thread's stack follow a limit that is set after the process
        // starts.
        cap(Resource::Stack, stack_bytes as u64)?;
    }
    #[cfg(target_os = "linux")]
    die_with_parent(launch.parent_id)?;
    let allowed = getrlimit(Resource::Stack).current.and_then(|bytes| usize::try_from(bytes).ok());
    Ok(allowed.map_or(stack_bytes, |allowed| allowed.min(stack_bytes)))
}

fn cap(resource: Resource, wanted: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).maximum.map_or(wanted, |maximum| maximum.min(wanted)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

#[cfg(target_os = "linux")]
fn die_with_parent(parent_id: u32) -> io::Result<()> {
    use rustix::process::{
        DumpableBehavior, Signal, set_dumpable_behavior, set_parent_process_death_signal,
    };

    // A crash handler that is fed through a pipe ignores the limit on core files, and the heap
    // holds secrets.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    set_parent_process_death_signal(Some(Signal::KILL))?;
    if std::os::unix::process::parent_id() != parent_id {
        return Err(io::Error::other(
            "the program that the sandbox started is not the worker itself",
        ));
    }
    Ok(())
}

/// Whatever started the parent may have left descriptors open that are not closed on `exec`.
#[expect(unsafe_code, reason = "these descriptors have no owner in this process to close them")]
fn close_inherited_descriptors() {
    #[cfg(target_os = "linux")]
    // SAFETY: this runs first in `main`, so nothing holds a descriptor above the standard three.
    if unsafe { libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, 0_u32) } == 0 {
        return;
    }
    let end = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(4_096);
    for descriptor in 3..end as i32 {
        // SAFETY: as above.
        unsafe { libc::close(descriptor) };
    }
}

/// Rust's own handler for these signals makes system calls that seccomp denies, and could then
/// loop.
#[expect(unsafe_code, reason = "there is no safe way to reset a signal")]
fn die_at_once_on_a_crash() {
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default action runs no code in this process.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}
