//! The most memory that the engine has used.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) static PEAK: AtomicUsize = AtomicUsize::new(0);

pub fn peak() -> usize {
    PEAK.load(Relaxed)
}
