//! Drives the `Runtime` of js/src/host.ts: promise jobs, then timers and the parent's messages.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use rquickjs::function::{IntoArgs, This};
use rquickjs::{Ctx, Error, FromJs, Function, Object, Persistent, Result, Runtime, Value};

use super::channel;
use super::host::Host;
use super::natives::Bytes;

type PersistentValue = Persistent<Value<'static>>;

/// The promises that were rejected and have no handler yet.
#[derive(Default)]
pub struct Rejections {
    /// By promise: the order of its rejection, and the reason.
    reasons: HashMap<PersistentValue, (u64, PersistentValue)>,
    count: u64,
}

impl Rejections {
    pub fn track(runtime: &Runtime) -> Rc<RefCell<Self>> {
        let rejections = Rc::new(RefCell::new(Self::default()));
        let shared = Rc::clone(&rejections);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                let Self { reasons, count } = &mut *shared.borrow_mut();
                let promise = Persistent::save(&ctx, promise);
                if is_handled {
                    reasons.remove(&promise);
                } else {
                    *count += 1;
                    reasons.insert(promise, (*count, Persistent::save(&ctx, reason)));
                }
            },
        )));
        rejections
    }

    fn take_in_order(&mut self) -> Vec<(u64, PersistentValue)> {
        let mut reasons: Vec<_> = std::mem::take(&mut self.reasons).into_values().collect();
        reasons.sort_by_key(|(order, _)| *order);
        reasons
    }
}

/// It ends only with an error, since the guest's runtime ends the process when it is done.
pub fn run<'js>(
    ctx: &Ctx<'js>,
    host: &Host,
    guest: &Object<'js>,
    rejections: &RefCell<Rejections>,
) -> Result<Infallible> {
    let this = || This(guest.clone());
    loop {
        run_promise_jobs(ctx, guest, rejections)?;
        let due: Option<f64> = call(guest, "nextTimer", (this(),))?;
        let awaits_parent: bool = call(guest, "awaitsParent", (this(),))?;
        if due.is_none() && !awaits_parent {
            enter(guest, "stalled", (this(),))?;
            continue;
        }
        let timeout = due.and_then(|due| {
            Duration::try_from_secs_f64((due - host.now()).max(0.0) / 1_000.0).ok()
        });
        // The parent is heard even when a timer is due, so that a busy interval cannot starve a
        // fetch.
        if (awaits_parent || timeout != Some(Duration::ZERO))
            && let Some(frame) = channel::receive(timeout)
        {
            enter(guest, "receive", (this(), String::from_utf8(frame.text)?, Bytes(frame.body)))?;
        } else if due.is_some_and(|due| due <= host.now()) {
            enter(guest, "runTimer", (this(),))?;
        }
    }
}

fn run_promise_jobs<'js>(
    ctx: &Ctx<'js>,
    guest: &Object<'js>,
    rejections: &RefCell<Rejections>,
) -> Result<()> {
    let report = |reason: Value<'js>| call::<()>(guest, "unhandled", (This(guest.clone()), reason));
    loop {
        // A job throws only when it is a callback of `queueMicrotask`, or the like.
        while let Err(error) = ctx.drain_jobs() {
            report(error.into_value(ctx)?)?;
        }
        let unhandled = rejections.borrow_mut().take_in_order();
        if unhandled.is_empty() {
            return Ok(());
        }
        for (_, reason) in unhandled {
            report(reason.restore(ctx)?)?;
        }
    }
}

/// Calls a method that runs guest code. An `InternalError` that the guest throws passes every
/// `catch` in this engine, the runtime's too, and must not be reported as an internal error.
pub fn enter<'js>(guest: &Object<'js>, method: &str, args: impl IntoArgs<'js>) -> Result<()> {
    match call(guest, method, args) {
        Err(Error::Exception) => {
            let thrown = guest.ctx().catch();
            if !thrown.is_uncatchable_error() {
                return Err(guest.ctx().throw(thrown));
            }
            call(guest, "unhandled", (This(guest.clone()), thrown))
        }
        outcome => outcome,
    }
}

fn call<'js, Returned: FromJs<'js>>(
    guest: &Object<'js>,
    method: &str,
    args: impl IntoArgs<'js>,
) -> Result<Returned> {
    guest.get::<_, Function>(method)?.call(args)
}
