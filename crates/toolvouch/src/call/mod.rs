//! `toolvouch call`.

mod request;
mod save;

use serde_json::json;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Fixture;
use toolvouch_core::verdict::{Status, Verdict};
use toolvouch_engine::{DirectReply, Session};
use toolvouch_report::{reply, terminal};

use crate::cli::Call;
use crate::error::Error;
use crate::output;
use crate::targets::Loader;
use request::Request;
use save::Save;

pub async fn run(arguments: &Call) -> Result<u8, Error> {
    if arguments.test.is_some() {
        return Err(Error::unavailable("`--test`", "test scripts"));
    }
    let request = Request::parse(arguments)?;
    let aim = Loader::new(&arguments.connection)?.aim(request.connector, arguments.suite.as_deref())?;
    let [job] = aim.jobs.as_slice() else { return Err(aim.not_one_connector()) };

    let redactor = Redactor::default();
    let mut session = match Session::open(job, &redactor).await {
        Ok(session) => session,
        Err(report) => {
            output::note_untrusted(&terminal::not_opened(&report));
            return Ok(report.verdict().exit_code());
        }
    };
    let called = async {
        let fixture = request.typed(session.catalog())?;
        let save = arguments
            .save
            .then(|| Save::prepare(arguments, job, aim.suite.as_deref(), &redactor))
            .transpose()?;
        // Tried before the call, so that a call that cannot be kept is not made.
        save.iter().try_for_each(|save| save.edited(&fixture).map(drop))?;
        Ok::<_, Error>((session.call(&fixture).await, fixture, save))
    };
    let called = called.await;
    let findings = session.close().await;
    let (answer, fixture, save) = called?;

    let exit_code = match &answer {
        Ok(answer) => show(answer, &fixture, arguments.json)
            .map(|()| u8::from(answer.is_refusal || answer.is_invalid))?,
        Err(step) => {
            output::note_untrusted(&terminal::failed_step(step));
            if step.status == Status::CouldNotRun { Verdict::CouldNotRun } else { Verdict::Failed }
                .exit_code()
        }
    };
    output::note_untrusted(&terminal::findings(&findings));
    match (save, answer) {
        (Some(save), Ok(answer)) => save.write(&Fixture { expect_error: answer.is_refusal, ..fixture })?,
        (Some(_), Err(_)) => output::note("Nothing was saved, since there was no answer.\n"),
        (None, _) => {}
    }
    Ok(exit_code)
}

fn show(answer: &DirectReply, fixture: &Fixture, as_json: bool) -> Result<(), Error> {
    if as_json {
        let key = if answer.is_json_rpc_error { "error" } else { "result" };
        return output::print_json(
            &json!({ key: *answer.reply, "isError": answer.is_refusal, "durationMs": answer.duration_ms }),
        );
    }
    output::print_untrusted(&match answer.is_json_rpc_error {
        true => reply::json_rpc_error(&answer.reply),
        false => reply::result(fixture.target.kind, &answer.reply),
    })?;
    if answer.is_refusal {
        output::note("The call was refused.\n");
    }
    Ok(())
}
