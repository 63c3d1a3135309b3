//! The stated limits. Input past one is refused with a message that names it.

pub const MIB: usize = 1024 * 1024;

pub const MESSAGE_BYTES: usize = 32 * MIB;
pub const NESTING: usize = 128;
pub const LIST_PAGES: usize = 1_000;
pub const LIST_ITEMS: usize = 50_000;
pub const SUITE_BYTES: usize = 16 * MIB;
