//! `sign_in_widget`: a visitor with no cookies sees a form.

use std::sync::Arc;

use toolvouch_browser::{Browser, Error, Form, FormSearch, FormSearchResult, Page};
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::SignInForm;
use toolvouch_core::words;
use url::Url;

use crate::accounts::auth_step;
use crate::recorder::Recorder;
use crate::setup_error::SetupError;

const NAME_CHARACTERS: usize = 60;

pub async fn check(recorder: &Recorder, form: &SignInForm) -> StepReport {
    let url = match page_of(recorder, form).await {
        Ok(url) => url,
        Err(failure) => return recorder.failure(Step::SignInWidget, &failure),
    };
    let search = FormSearch {
        url: &url,
        click: form.click.as_deref(),
        selector: form.selector.as_deref(),
        within: form.within,
        redactor: &recorder.redactor,
    };
    let look = async {
        Browser::start(recorder.job.guard().map(Arc::new)).await?.look_for_form(&search).await
    };
    match look.await {
        Ok(FormSearchResult { form, page, screenshot }) => {
            StepReport { screenshot, ..judge(&form, &page, &search) }
        }
        Err(error) => {
            let status = if error.is_ours() { Status::CouldNotRun } else { Status::Failed };
            report(status, error.to_string()).with_fix(error.fix())
        }
    }
}

/// A form that names no page is where the provider of the connector's account asks a visitor to
/// sign in.
async fn page_of(recorder: &Recorder, form: &SignInForm) -> Result<Url, CallFailure> {
    if let Some(url) = &form.url {
        return Ok(url.clone());
    }
    let page = match auth_step::authenticator_of(recorder)? {
        Some(authenticator) => authenticator.login_page().await?,
        None if recorder.job.connector.auth.is_some() => {
            let message = "The provider's login page is unknown, since the connector's settings are incomplete";
            return Err(SetupError::new(message, "Fix the `config` step first.").into());
        }
        None => None,
    };
    let no_provider = SetupError::new(
        "`sign_in_form: true` refers to a provider's login page, and the connector has no account that signs in at one",
        "Name the page, with `sign_in_form: { url: ... }`.",
    );
    Ok(page.ok_or(no_provider)?)
}

fn report(status: Status, message: String) -> StepReport {
    StepReport::new(Step::SignInWidget, status, message)
}

fn judge(form: &Form, page: &Page, search: &FormSearch<'_>) -> StepReport {
    let redactor = search.redactor;
    let url = &page.url;
    let time = words::duration(search.within);
    let name = |text: &str| redactor.excerpt(text, NAME_CHARACTERS);
    let (mut message, fix) = match form {
        Form::Visible { field, submit } => {
            let field = name(field);
            let submit = name(submit);
            return report(
                Status::Passed,
                format!("{url} shows the field \"{field}\" and the button \"{submit}\""),
            );
        }
        Form::NoWayToSubmit { field } => (
            format!("{url} shows the field \"{}\", but no way to submit it", name(field)),
            "Give the form a visible button.",
        ),
        Form::Hidden => (
            format!("{url} has a sign-in form, but it is still hidden after {time}"),
            "Make it visible. If a visitor opens it first, name what opens it in `click`.",
        ),
        Form::OutsideSelector => (
            format!(
                "{url} has a sign-in form, but not at `{}`",
                search.selector.unwrap_or_default()
            ),
            "Correct `selector`, or the page.",
        ),
        Form::NothingToClick => (
            format!(
                "Nothing visible at {url} matches `{}` after {time}",
                search.click.unwrap_or_default()
            ),
            "Correct `click`, or the page.",
        ),
        Form::Absent if page.text.is_empty() => (
            format!("{url} is still blank after {time}, with no sign-in form"),
            "Check that the page's scripts load and run. If it is only slow, raise `within`.",
        ),
        Form::Absent => (
            format!("{url} shows no sign-in form after {time}"),
            "Check `url`. If a visitor opens the form first, add `click`; if its field has an unusual name, `selector`.",
        ),
        Form::Loading => (
            format!("{url} is still loading, or busy, after {time}"),
            "Check what the page waits for. If it is only slow, raise `within`.",
        ),
    };
    // The form may be in just the part that was kept from the browser.
    if let Some(refusal) = &page.refusal {
        let fix = Error::Refused(refusal.clone()).fix();
        return report(
            Status::CouldNotRun,
            format!("{message}, and one of its requests was blocked: {refusal}"),
        )
        .with_fix(fix);
    }
    if let Some(status @ 400..) = page.status {
        message += &format!(". It answered HTTP {status}");
    }
    if !page.text.is_empty() {
        message += &format!(". {}", redactor.quoted("It reads", Some(&page.text)));
    }
    report(Status::Failed, message).with_fix(fix)
}
