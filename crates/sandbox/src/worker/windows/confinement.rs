//! What a worker sets for itself before it starts the engine.

use std::io;

use windows_sys::Win32::System::Diagnostics::Debug::{SEM_NOGPFAULTERRORBOX, SetErrorMode};

use crate::launch::Launch;

/// Gives the size of the stack, which the linker has set.
#[expect(unsafe_code, reason = "there is no safe way to set the error mode")]
pub fn limit_process(_: &Launch, stack_bytes: usize) -> io::Result<usize> {
    // SAFETY: it takes only a number. A crash then ends the process, and waits for no debugger.
    unsafe { SetErrorMode(SEM_NOGPFAULTERRORBOX) };
    Ok(stack_bytes)
}
