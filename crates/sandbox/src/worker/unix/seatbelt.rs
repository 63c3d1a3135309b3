//! The sandbox profile of a worker on macOS. It keeps its open pipes, and can open nothing else.

use std::ffi::{CStr, c_char, c_int};

const PROFILE: &CStr = c"(version 1) (deny default) (allow sysctl-read)";

/// From now on the process can open no file or socket, and start no program. Gives `false` where
/// that could not be arranged.
#[expect(unsafe_code, reason = "the system has no other interface to its sandbox")]
pub fn restrict_system_calls() -> bool {
    unsafe extern "C" {
        fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> c_int;
    }
    let mut error = std::ptr::null_mut();
    // SAFETY: with no flags, the first argument is a profile's text, which ends with a NUL.
    unsafe { sandbox_init(PROFILE.as_ptr(), 0, &raw mut error) == 0 }
}
