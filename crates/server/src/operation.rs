//! An operation of the service with its types erased. Its roles and its schemas come from its
//! signature, so a route or a tool cannot say anything else.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::OnceLock;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream, StreamExt};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toolvouch_service::executions::export::Export;
use toolvouch_service::runs::Report;
use toolvouch_service::runs::events::RunEvents;
use toolvouch_service::{Access, Caller, Code, Error, Notice, Permission, Result, Role};

pub enum Output {
    Json(Value),
    Report(Report),
    Export(Export),
    Events(RunEvents),
    /// With its media type.
    Text(&'static str, String),
}

type Describe = fn(&mut SchemaGenerator) -> Schema;
type Run = Box<dyn Fn(Caller, Value) -> BoxFuture<'static, Result<Output>> + Send + Sync>;

pub struct Operation {
    pub roles: &'static [Role],
    pub input: Describe,
    /// The schema of its JSON, or else the media types that it gives.
    pub output: std::result::Result<Describe, &'static [&'static str]>,
    whole_input: (fn() -> Schema, OnceLock<Value>),
    run: Run,
}

impl Operation {
    pub fn json<P, I, R, F>(function: fn(Access<P>, I) -> F) -> Self
    where
        P: Permission,
        I: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let json = Self::other(function, |reply| Output::Json(serde_json::json!(reply)), &[]);
        Self { output: Ok(SchemaGenerator::subschema_for::<R>), ..json }
    }

    pub fn other<P, I, R, F>(
        function: fn(Access<P>, I) -> F,
        wrap: fn(R) -> Output,
        media: &'static [&'static str],
    ) -> Self
    where
        P: Permission,
        I: DeserializeOwned + JsonSchema + Send + 'static,
        R: 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let run = move |caller: Caller, input: Value| {
            async move { function(caller.allowed()?, read(input)?).await.map(wrap) }.boxed()
        };
        Self {
            roles: P::ROLES,
            input: I::json_schema,
            output: Err(media),
            whole_input: (|| schemars::schema_for!(I), OnceLock::new()),
            run: Box::new(run),
        }
    }

    /// With the definitions that it refers to.
    pub fn input_schema(&self) -> &Value {
        self.whole_input.1.get_or_init(|| self.whole_input.0().to_value())
    }

    pub async fn run(&self, caller: Caller, input: Value) -> Result<Output> {
        let ran = AssertUnwindSafe((self.run)(caller, input)).catch_unwind().await;
        ran.unwrap_or_else(|_| Err(Error::internal("An operation panicked")))
    }
}

fn read<I: DeserializeOwned>(input: Value) -> Result<I> {
    // From text, since a `Value` that keeps numbers as written reports any wrong number as "invalid
    // number".
    let text = input.to_string();
    drop(input);
    let mut deserializer = serde_json::Deserializer::from_str(&text);
    deserializer.disable_recursion_limit();
    serde_path_to_error::deserialize(&mut deserializer).map_err(|error| schema_error(&error))
}

fn schema_error(error: &serde_path_to_error::Error<serde_json::Error>) -> Error {
    let path = error.path().to_string();
    let cause = error.inner().to_string();
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    let message = if path == "." || cause.starts_with("unknown field") {
        format!("The request is invalid: {cause}")
    } else {
        format!("`{path}` is invalid: {cause}")
    };
    Error::new(Code::BadRequest, message).fix("See /api/openapi.json, or the tool's input schema.")
}

pub enum Incoming<T> {
    Notice(Notice),
    Ended(T),
}

/// Each notice of some work, and then its result. Dropping the stream stops the work.
pub fn with_notices<T: Send + 'static, F: Future<Output = T> + Send + 'static>(
    mut caller: Caller,
    work: impl FnOnce(Caller) -> F,
) -> Pin<Box<stream::Peekable<BoxStream<'static, Incoming<T>>>>> {
    let notices = caller.listen();
    let received = stream::unfold(
        Some((notices, work(caller).boxed().fuse(), None)),
        |state| async move {
            let (mut notices, mut work, mut ended) = state?;
            if ended.is_none() {
                tokio::select! {
                    Some(notice) = notices.recv() => return Some((Incoming::Notice(notice), Some((notices, work, None)))),
                    result = &mut work => ended = Some(result),
                }
            }
            match notices.try_recv() {
                Ok(notice) => Some((Incoming::Notice(notice), Some((notices, work, ended)))),
                Err(_) => Some((Incoming::Ended(ended?), None)),
            }
        },
    );
    Box::pin(received.boxed().peekable())
}
