//! The running processes, as macOS lists them.

#![expect(unsafe_code, reason = "the system has no other interface to its process table")]

use std::mem::MaybeUninit;

use super::process::{Identity, Process};

/// More than the system allows at once.
const MAX_PROCESSES: usize = 32 * 1024;
/// `ARG_MAX`, which bounds the arguments and the variables together.
const MAX_ARGUMENT_BYTES: usize = 1024 * 1024;

pub fn ids() -> impl Iterator<Item = u32> {
    let mut ids = vec![0_u32; MAX_PROCESSES];
    // SAFETY: it writes no more bytes than it is told there is room for.
    let count =
        unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as i32) };
    ids.into_iter().take(count.try_into().unwrap_or(0))
}

pub fn read(id: u32) -> Option<Process> {
    let mut info = MaybeUninit::<libc::proc_bsdinfo>::uninit();
    let size = size_of_val(&info) as i32;
    // SAFETY: `info` is read only if the call has filled all of it.
    let info = unsafe {
        let place = info.as_mut_ptr().cast();
        let written = libc::proc_pidinfo(id.cast_signed(), libc::PROC_PIDTBSDINFO, 0, place, size);
        (written == size).then(|| info.assume_init())?
    };
    Some(Process {
        identity: Identity {
            id,
            started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        },
        parent: info.pbi_ppid,
        group: info.pbi_pgid,
        is_zombie: info.pbi_status == libc::SZOMB,
    })
}

pub fn command_line(id: u32) -> Option<String> {
    let block = environment(id)?;
    let (count, texts) = block.split_first_chunk()?;
    let words = texts.split(|byte| *byte == 0).filter(|word| !word.is_empty()).skip(1);
    let words = words.take(u32::from_ne_bytes(*count) as usize).map(String::from_utf8_lossy);
    Some(words.collect::<Vec<_>>().join(" "))
}

/// The number of arguments, and then the program, the arguments and each `NAME=value`, each ended
/// by a NUL.
pub fn environment(id: u32) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, id.cast_signed()];
    let mut block = vec![0_u8; MAX_ARGUMENT_BYTES];
    let mut size = block.len();
    // SAFETY: it writes no more than `size` bytes, and changes no setting.
    let status = unsafe {
        let place = block.as_mut_ptr().cast();
        libc::sysctl(name.as_mut_ptr(), 3, place, &raw mut size, std::ptr::null_mut(), 0)
    };
    block.truncate(size);
    (status == 0).then_some(block)
}
