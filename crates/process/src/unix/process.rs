//! What is known about one running process.

/// The start time tells a process from a later one that has the same id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub id: u32,
    /// In the system's own unit.
    pub started: u64,
}

pub struct Process {
    pub identity: Identity,
    pub parent: u32,
    pub group: u32,
    pub is_zombie: bool,
}
