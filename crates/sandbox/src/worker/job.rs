//! The one job of a worker: validate a source, run it, prepare it for Deno, or check a value
//! against a schema.

use std::cell::RefCell;
use std::convert::Infallible;
use std::time::Instant;

use rquickjs::context::EvalOptions;
use rquickjs::function::This;
use rquickjs::{Ctx, Function, Object, Result};
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::Remark;
use toolvouch_core::suite::Runtime;

use super::event_loop::{self, Rejections};
use super::host::Host;
use super::{channel, heap};
use crate::frame::Tag;
use crate::launch::WorkerKind;
use crate::source::{self, Role, Runnable, Thrown};

/// A process pays a page fault for each part of the parser that it touches first. This moves that
/// cost to the time when the worker waits in the pool.
pub fn dry_run_confinement() {
    let sample = "async function execute(p, c) { const { a } = p; return { b: f(`${a}`, [c.d + 1, 'e']) }; }";
    std::hint::black_box(source::prepare(sample, Role::Tool).is_ok());
}

pub fn run<'js>(
    ctx: &Ctx<'js>,
    host: &Host,
    guest: &Object<'js>,
    rejections: &RefCell<Rejections>,
) -> Result<Infallible> {
    let Some(job) = channel::receive(None) else { channel::fault("no job arrived") };
    host.job_started.set(Instant::now());
    let code = String::from_utf8(job.text)?;
    let input = String::from_utf8(job.body)?;
    let role = match (job.tag, host.launch.kind) {
        (Tag::Validate, WorkerKind::Tool) => validate(ctx, &code),
        (Tag::CheckSchema, WorkerKind::Tool) => check_schema(&code, &input),
        (Tag::Prepare, WorkerKind::Tool) => prepare_for_deno(ctx, &code),
        (Tag::Locate, WorkerKind::Tool) => locate_deno_error(&code, &input),
        (Tag::Run, WorkerKind::Tool) => Role::Tool,
        (Tag::RunUnchecked, WorkerKind::Tool) => Role::UncheckedTool,
        (Tag::Run, WorkerKind::Script) => Role::Script,
        (tag, kind) => channel::fault(format_args!("a {kind:?} worker was sent {tag:?}")),
    };
    let runnable =
        source::prepare(&code, role).unwrap_or_else(|error| channel::finish(Tag::Refused, &error));
    heap::enforce(ctx, host.launch.heap_bytes);
    let evaluate = compile(ctx, host.runnable.get_or_init(|| runnable))
        .unwrap_or_else(|error| channel::finish(Tag::Refused, &error));
    channel::send(Tag::Started, &[], &[]);
    event_loop::enter(guest, "start", (This(guest.clone()), input, evaluate))?;
    event_loop::run(ctx, host, guest, rejections)
}

fn check_schema(check: &str, value: &str) -> ! {
    let found =
        crate::schema::check_schema(check, value).unwrap_or_else(|error| channel::fault(error));
    channel::finish(Tag::SchemaChecked, &found)
}

/// It is compiled here too, so that both runtimes refuse the same sources.
fn prepare_for_deno(ctx: &Ctx, code: &str) -> ! {
    let tool = source::prepare(code, Role::Tool)
        .and_then(|tool| compile(ctx, &tool).map(|_| tool))
        .unwrap_or_else(|error| channel::finish(Tag::Refused, &error));
    channel::send(Tag::Prepared, tool.function.as_bytes(), &[]);
    std::process::exit(0)
}

fn locate_deno_error(code: &str, error: &str) -> ! {
    let tool = source::prepare(code, Role::UncheckedTool)
        .unwrap_or_else(|error| channel::finish(Tag::Refused, &error));
    let GuestError { kind, message, stack, .. } =
        serde_json::from_str(error).unwrap_or_else(|error| channel::fault(error));
    channel::finish(Tag::Threw, &tool.locate(Thrown { name: kind, message, stack }, Runtime::Deno))
}

fn validate(ctx: &Ctx, code: &str) -> ! {
    let globals = ctx.globals();
    let mut validation =
        source::validate(code, &|name| globals.contains_key(name).unwrap_or(false));
    // The engine has the last word on syntax: it has no decorators, for one.
    if validation.valid
        && let Err(error) =
            source::prepare(code, Role::UncheckedTool).and_then(|tool| compile(ctx, &tool))
    {
        validation.valid = false;
        validation.errors.push(error);
    }
    channel::finish(Tag::Validated, &validation)
}

/// Runs none of the user's code, which is all inside the function that this gives.
fn compile<'js>(ctx: &Ctx<'js>, runnable: &Runnable) -> std::result::Result<Function<'js>, Remark> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(runnable.file_name.to_owned());
    ctx.eval_with_options(runnable.function.as_str(), options).map_err(|failure| {
        let Some(exception) = ctx.catch().into_exception() else { channel::fault(failure) };
        let message = exception.message().unwrap_or_default();
        if message.contains("call stack") || message.contains("stack overflow") {
            return source::nested_too_deeply();
        }
        let thrown =
            Thrown { name: GuestError::SYNTAX.to_owned(), message, stack: exception.stack() };
        let GuestError { kind, message, line, column, .. } =
            runnable.locate(thrown, Runtime::QuickJs);
        Remark { kind, message, line, column }
    })
}
