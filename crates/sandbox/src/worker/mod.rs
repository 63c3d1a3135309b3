//! The process in which guest code runs. It does one job, and exits.

mod bundles;
mod channel;
mod event_loop;
mod heap;
mod host;
mod job;
mod natives;
mod peak_memory;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use rquickjs::{CatchResultExt, Context, Runtime};
use toolvouch_core::limits::MIB;

use crate::frame::Tag;
use crate::launch::{Launch, MARKER};
pub use system::restrict_system_calls;
use system::{confinement, pipes};
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

/// The engine may use half. The rest is for the native code that it calls.
const STACK_BYTES: usize = 8 * MIB;

/// Call this first in `main`. If a [`Sandbox`](crate::Sandbox) started this process, it never
/// returns.
pub fn run_if_worker() {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_none_or(|first| first != MARKER) {
        return;
    }
    let Some(launch) = args.next().and_then(|text| serde_json::from_str(text.to_str()?).ok())
    else {
        eprintln!("error: {MARKER} is only for the sandbox's own use");
        std::process::exit(2);
    };
    std::panic::set_hook(Box::new(|panic| channel::fault(panic)));
    start(launch)
}

fn start(launch: Launch) -> ! {
    match confinement::limit_process(&launch, STACK_BYTES) {
        Ok(stack_bytes) => serve(launch, stack_bytes),
        Err(error) => channel::fault(format_args!("cannot limit the process: {error}")),
    }
}

fn serve(launch: Launch, stack_bytes: usize) -> ! {
    let runtime =
        Runtime::new_with_alloc(heap::Counting).unwrap_or_else(|error| channel::fault(error));
    runtime.set_max_stack_size(stack_bytes / 2);
    let rejections = event_loop::Rejections::track(&runtime);
    let context = Context::full(&runtime).unwrap_or_else(|error| channel::fault(error));
    context.with(|ctx| {
        let Err(error) = host::Host::install(&ctx, launch)
            .and_then(|(host, guest)| {
                job::dry_run_confinement();
                let is_confined = restrict_system_calls();
                channel::send(Tag::Ready, &[u8::from(is_confined)], &[]);
                job::run(&ctx, &host, &guest, &rejections)
            })
            .catch(&ctx);
        channel::fault(error)
    })
}
