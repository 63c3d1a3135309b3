//! The `Host` of js/src/host.ts: here, the functions that speak to the parent or know about the
//! job.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Instant;

use rquickjs::function::Opt;
use rquickjs::{Ctx, Function, Object, Result};
use serde::Deserialize;
use toolvouch_core::suite::Runtime;

use super::bundles::{self, Bundles};
use super::channel;
use super::natives::{self, Bytes, Text};
use crate::frame::{Envelope, MessageKind, Tag};
use crate::launch::{Launch, WorkerKind};
use crate::source::{Runnable, Thrown};

pub struct Host {
    pub launch: Launch,
    pub job_started: Cell<Instant>,
    pub runnable: OnceCell<Runnable>,
}

#[derive(Deserialize)]
struct Threw {
    error: Thrown,
}

impl Host {
    /// Also gives the `Runtime` that the bundle for this kind of worker returned.
    pub fn install<'js>(ctx: &Ctx<'js>, launch: Launch) -> Result<(Rc<Self>, Object<'js>)> {
        let host = Rc::new(Self {
            launch,
            job_started: Cell::new(Instant::now()),
            runnable: OnceCell::new(),
        });
        let object = Object::new(ctx.clone())?;
        natives::install(ctx, &object)?;
        bundles::refuse_imports(ctx);

        let this = Rc::clone(&host);
        object.set("now", Function::new(ctx.clone(), move || this.now()))?;
        let this = Rc::clone(&host);
        let send = move |message: Text, body: Opt<Option<Bytes>>| {
            this.send(&message.0, &body.0.flatten().map_or_else(Vec::new, |body| body.0));
        };
        object.set("send", Function::new(ctx.clone(), send))?;
        let this = Rc::clone(&host);
        object.set(
            "finish",
            Function::new(ctx.clone(), move |message: Text| -> () { this.finish(&message.0) }),
        )?;
        let bundles = Rc::new(Bundles::new(object.clone()));
        let shared = Rc::clone(&bundles);
        object.set(
            "load",
            Function::new(ctx.clone(), move |ctx: Ctx<'js>, name: Text| shared.load(&ctx, &name.0)),
        )?;

        let name = match launch.kind {
            WorkerKind::Tool => "tool",
            WorkerKind::Script => "script",
        };
        Ok((host, bundles.load(ctx, name)?.get()?))
    }

    pub fn now(&self) -> f64 {
        self.job_started.get().elapsed().as_secs_f64() * 1_000.0
    }

    fn send(&self, message: &str, body: &[u8]) {
        if message.len() <= self.launch.message_bytes && body.len() <= self.launch.body_bytes {
            return channel::send(Tag::Message, message.as_bytes(), body);
        }
        match serde_json::from_str::<Envelope>(message)
            .and_then(|envelope| serde_json::to_vec(&envelope))
        {
            Ok(envelope) => channel::send(Tag::Oversized, &envelope, &[]),
            Err(error) => {
                channel::fault(format_args!("the guest's runtime wrote a bad message: {error}"))
            }
        }
    }

    fn finish(&self, message: &str) -> ! {
        if serde_json::from_str::<Envelope>(message)
            .is_ok_and(|envelope| envelope.kind == MessageKind::Threw)
            && let Ok(Threw { error }) = serde_json::from_str(message)
            && let Some(runnable) = self.runnable.get()
        {
            channel::finish(Tag::Threw, &runnable.locate(error, Runtime::QuickJs));
        }
        self.send(message, &[]);
        std::process::exit(0)
    }
}
