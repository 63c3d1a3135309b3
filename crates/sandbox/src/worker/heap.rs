//! Counts the engine's heap, and ends the process at the limit. The engine's own limit would throw,
//! and a throw can be caught, or taken for the tool's bug.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::{Ctx, qjs};

use super::channel;
use super::peak_memory::{PEAK, peak};
use crate::frame::{OUT_OF_MEMORY, Tag};

// Only the engine's thread writes these, so a load and a store do for an update.
static USED: AtomicUsize = AtomicUsize::new(0);

static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);
/// The parent cannot ask a worker that it has killed, so it is told each time the peak passes this.
static NEXT_REPORT: AtomicUsize = AtomicUsize::new(usize::MAX);
/// The least that was in use since a collection was last asked for.
static TROUGH: AtomicUsize = AtomicUsize::new(0);
/// Null until there is a limit.
static RUNTIME: AtomicPtr<qjs::JSRuntime> = AtomicPtr::new(std::ptr::null_mut());

/// What is in use already counts towards the limit.
#[expect(unsafe_code, reason = "the allocator can reach its runtime only by pointer")]
pub fn enforce(ctx: &Ctx, limit: usize) {
    // SAFETY: the context is alive.
    RUNTIME.store(unsafe { qjs::JS_GetRuntime(ctx.as_raw().as_ptr()) }, Relaxed);
    LIMIT.store(limit, Relaxed);
    schedule_report();
    require_room(0);
}

pub fn require_room(bytes: usize) {
    if USED.load(Relaxed).saturating_add(bytes) > LIMIT.load(Relaxed) {
        exhausted();
    }
}

fn exhausted() -> ! {
    channel::send(Tag::Usage, &[], &[]);
    std::process::exit(OUT_OF_MEMORY)
}

fn schedule_report() {
    NEXT_REPORT.store(peak() + (peak() / 32).max(128 * 1024), Relaxed);
}

/// The engine collects cycles only when its heap has grown by half. Near the limit that is too
/// late, and garbage would end a tool whose live data fits.
#[expect(unsafe_code, reason = "the allocator can reach its runtime only by pointer")]
fn collect_before_the_limit(used: usize) {
    let trough = TROUGH.load(Relaxed);
    let limit = LIMIT.load(Relaxed);
    let runtime = RUNTIME.load(Relaxed);
    let allowance = (limit.saturating_sub(trough) / 4 * 3).max(limit / 32);
    if used.saturating_sub(trough) > allowance && !runtime.is_null() {
        TROUGH.store(used, Relaxed);
        // SAFETY: the runtime lasts until the process exits. This only sets a number, which the
        // engine reads when it next makes an object.
        unsafe { qjs::JS_SetGCThreshold(runtime, 0) };
    }
}

pub struct Counting;

#[expect(unsafe_code, reason = "the engine's allocator works on raw pointers")]
impl Counting {
    /// # Safety
    /// `block` is null or has just come from [`RustAllocator`].
    unsafe fn count(block: *mut u8) -> *mut u8 {
        if block.is_null() {
            exhausted();
        }
        // SAFETY: by this function's contract.
        let used = USED.load(Relaxed) + unsafe { RustAllocator::usable_size(block) };
        USED.store(used, Relaxed);
        collect_before_the_limit(used);
        if used > peak() {
            PEAK.store(used, Relaxed);
            if used > NEXT_REPORT.load(Relaxed) {
                schedule_report();
                channel::send(Tag::Usage, &[], &[]);
            }
        }
        block
    }
}

// SAFETY: every block comes from `RustAllocator` and goes back to it, and the engine passes only
// such blocks.
#[expect(unsafe_code, reason = "the engine's allocator works on raw pointers")]
unsafe impl Allocator for Counting {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        require_room(size);
        unsafe { Self::count(RustAllocator.alloc(size)) }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        let bytes = count.saturating_mul(size).max(1);
        require_room(bytes);
        unsafe { Self::count(RustAllocator.calloc(1, bytes)) }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        let used = USED.load(Relaxed) - unsafe { Self::usable_size(block) };
        USED.store(used, Relaxed);
        TROUGH.store(TROUGH.load(Relaxed).min(used), Relaxed);
        unsafe { RustAllocator.dealloc(block) }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        USED.store(USED.load(Relaxed) - unsafe { Self::usable_size(block) }, Relaxed);
        require_room(size);
        unsafe { Self::count(RustAllocator.realloc(block, size)) }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        unsafe { RustAllocator::usable_size(block) }
    }
}
