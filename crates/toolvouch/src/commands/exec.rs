//! `toolvouch exec`.

use serde_json::{Value, json};
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::suite;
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
        runtime: arguments.runtime,
        params: arguments.params.as_deref().map_or(Ok(json!({})), parse_params)?,
        config: parse_config(&arguments.config)?,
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
    Ok(if reply.could_not_run {
        Verdict::CouldNotRun.exit_code()
    } else {
        reply.is_unsuccessful.into()
    })
}

/// `NAME=text`, or `NAME:=JSON`.
fn parse_config(assignments: &[String]) -> Result<Vec<(String, Value)>, Error> {
    let parse = |(name, value): (String, String)| {
        let Some(name) = name.strip_suffix(':') else { return Ok((name, value.into())) };
        let invalid = |_| {
            let fix = format!(
                "Write text as `{name}=text`, and a number or a boolean as `{name}:=false`."
            );
            Error::usage(format!("The value of `--config {name}:=` is not JSON"), fix)
        };
        Ok((name.to_owned(), toolvouch_core::json::parse(value.as_bytes()).map_err(invalid)?))
    };
    variables::assignments(assignments, "--config")?.into_iter().map(parse).collect()
}

fn parse_params(text: &str) -> Result<Value, Error> {
    toolvouch_core::json::parse(text.as_bytes()).map_err(|error| {
        Error::usage(
            format!("`--params` is not valid JSON: {error}"),
            "Write it as `--params '{\"city\": \"Oslo\"}'`.",
        )
    })
}
