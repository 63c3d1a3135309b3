//! `toolvouch exec`.

use serde_json::{Value, json};
use toolvouch_core::{json, suite};
use toolvouch_engine::javascript::TestExecution;
use toolvouch_report::execution;

use crate::cli::Exec;
use crate::error::Error;
use crate::{output, targets, variables};

pub async fn run(arguments: &Exec) -> Result<u8, Error> {
    let file = targets::read_source(&arguments.file)?;
    let mocks = arguments.mocks.as_deref().map(targets::read_source).transpose()?;
    let test = TestExecution {
        code: file.text,
        params: arguments.params.as_deref().map_or(Ok(json!({})), parse_params)?,
        config: variables::assignments(&arguments.config, "--config")?,
        mocks: mocks.as_ref().map(suite::read_mocks).transpose()?,
        timeout: arguments.timeout,
        allow_net: arguments.allow_net.clone(),
        redactor: Default::default(),
        rules: Default::default(),
        sink: None,
    };
    let on_console = |entry| {
        if !arguments.json {
            output::note_untrusted(&execution::console(&entry));
        }
    };
    let reply = variables::javascript()?.test_execution(test, &on_console).await?;
    if arguments.json {
        output::print_json(&*reply.json)?;
    } else {
        output::print_untrusted(&execution::result(&reply.json))?;
        output::note_untrusted(&execution::summary(&reply.json, &file.name));
    }
    Ok(reply.is_unsuccessful.into())
}

fn parse_params(text: &str) -> Result<Value, Error> {
    json::parse(text.as_bytes()).map_err(|error| {
        Error::usage(
            format!("`--params` is no JSON: {error}"),
            "Write it as `--params '{\"city\": \"Oslo\"}'`.",
        )
    })
}
