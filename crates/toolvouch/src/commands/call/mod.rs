//! `toolvouch call`.

mod request;
mod save;

use std::sync::Arc;

use serde_json::json;
use toolvouch_core::model::step::Status;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Code, ExpectError, Fixture};
use toolvouch_engine::{CallReply, Context, InteractiveSession};
use toolvouch_report::{execution, reply, terminal};

use crate::cli::Call;
use crate::error::Error;
use crate::targets::{self, Loader};
use crate::{output, variables};
use request::Request;
use save::Save;

pub async fn run(arguments: &Call) -> Result<u8, Error> {
    let script = arguments.test.as_deref().map(targets::read_source).transpose()?;
    let request = Request::parse(arguments)?;
    let aim =
        Loader::new(&arguments.connection)?.aim(request.connector, arguments.suite.as_deref())?;
    let [job] = aim.jobs.as_slice() else { return Err(aim.not_one_connector()) };

    let redactor = Arc::<Redactor>::default();
    let javascript = variables::javascript()?;
    let context = Context::new(job.clone(), &redactor, &javascript);
    let session = match InteractiveSession::open(context, None, drop).await {
        Ok(session) => session,
        Err(report) => {
            output::note_untrusted(&terminal::not_opened(&report));
            return Ok(report.verdict().exit_code());
        }
    };
    let called = async {
        let test = script.as_ref().map(|script| Code::Inline(script.text.clone()));
        let fixture = Fixture { test, ..Fixture::new(request.typed(session.catalog())?) };
        let save = arguments
            .save
            .then(|| Save::prepare(arguments, job, aim.suite.as_deref(), &redactor))
            .transpose()?;
        // Tried before the call, so that a call that cannot be kept is not made.
        save.iter().try_for_each(|save| save.edited(&fixture).map(drop))?;
        match session.mistake_in(&fixture) {
            Some((message, fix)) if save.is_some() => return Err(Error::usage(message, fix)),
            Some((message, _)) => {
                output::note_untrusted(&format!("warning: {}.\n", redactor.text(&message)))
            }
            None => {}
        }
        let script = script.as_ref().map(|script| script.text.as_str());
        Ok::<_, Error>((session.call(&fixture.request, script).await, fixture, save))
    };
    let called = called.await;
    let findings = session.close().await;
    let (answer, fixture, save) = called?;

    let exit_code = match &answer {
        Ok(answer) => {
            show(
                answer,
                &fixture,
                script.as_ref().map_or("", |script| &script.name),
                arguments.json,
            )?;
            u8::from(
                answer.is_refusal
                    || answer.is_invalid
                    || answer.script.as_ref().is_some_and(|run| run["passed"] != true),
            )
        }
        Err(step) => {
            output::note_untrusted(&terminal::failed_step(step));
            if step.status == Status::CouldNotRun { Verdict::CouldNotRun } else { Verdict::Failed }
                .exit_code()
        }
    };
    output::note_untrusted(&terminal::findings(&findings));
    match (save, answer) {
        (Some(_), Ok(answer))
            if answer.is_unflagged_error || answer.is_refusal && !answer.is_fair_refusal =>
        {
            output::note(
                "Nothing was saved, since nothing shows that this error is a refusal of the arguments. To expect it, write a fixture with its text in `contains`.\n",
            )
        }
        (Some(save), Ok(answer)) => {
            let expect_error =
                if answer.is_refusal { ExpectError::Refusal } else { ExpectError::No };
            save.write(&Fixture { expect_error, ..fixture })?
        }
        (Some(_), Err(_)) => output::note("Nothing was saved, since there was no answer.\n"),
        (None, _) => {}
    }
    Ok(exit_code)
}

fn show(
    answer: &CallReply,
    fixture: &Fixture,
    script_name: &str,
    as_json: bool,
) -> Result<(), Error> {
    if as_json {
        let key = if answer.is_json_rpc_error { "error" } else { "result" };
        let mut reply = json!({ key: *answer.reply, "isError": answer.is_refusal, "durationMs": answer.duration_ms, "consoleOutput": *answer.console });
        if let Some(run) = &answer.script {
            reply["test"] = json!(**run);
        }
        return output::print_json(&reply);
    }
    output::note_untrusted(&execution::console(&answer.console));
    output::print_untrusted(&match answer.is_json_rpc_error {
        true => reply::json_rpc_error(&answer.reply),
        false => reply::result(fixture.request.target.kind, &answer.reply),
    })?;
    if answer.is_refusal {
        output::note("The call was refused.\n");
    }
    answer
        .script
        .iter()
        .try_for_each(|run| output::print_untrusted(&execution::script_run(run, script_name)))
}
