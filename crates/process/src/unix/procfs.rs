//! The running processes, as Linux lists them in `/proc`.

use std::fs;

use super::process::{Identity, Process};

pub fn ids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// The fields are those of `proc_pid_stat(5)`, after the name, which may contain anything.
pub fn read(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    Some(Process {
        identity: Identity { id, started: fields.get(19)?.parse().ok()? },
        parent: fields.get(1)?.parse().ok()?,
        group: fields.get(2)?.parse().ok()?,
        is_zombie: matches!(fields[0], "Z" | "X"),
    })
}

pub fn command_line(id: u32) -> Option<String> {
    let words = fs::read(format!("/proc/{id}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&words).replace('\0', " ").trim().to_owned())
}

/// Each `NAME=value` is ended by a NUL.
pub fn environment(id: u32) -> Option<Vec<u8>> {
    fs::read(format!("/proc/{id}/environ")).ok()
}
