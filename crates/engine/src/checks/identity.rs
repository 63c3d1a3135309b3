//! `identity_subject`: the provider mints a token for the test subject.

use std::sync::Arc;

use serde_json::Value;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::{ExpectedIdentity, Mint};
use toolvouch_core::{json, words};
use toolvouch_mcp::oauth::{self, Claims, ProviderClient};
use url::Url;

use crate::accounts::auth_step;
use crate::recorder::Recorder;
use crate::settings::mint;
use crate::setup_error::SetupError;

const STEP: Step = Step::IdentitySubject;
/// How far the provider's clock may be ahead of ours.
const SKEW_SECONDS: f64 = 60.0;

pub async fn check(recorder: &Recorder, expected: &ExpectedIdentity) -> StepReport {
    let job = &recorder.job;
    let redactor = &recorder.redactor;
    let (claims, exchanges) =
        match (&recorder.job.connector.mint, auth_step::authenticator_of(recorder)) {
            (Some(mint), _) => {
                let web = ProviderClient::new(job.guard().map(Arc::new), None, redactor.clone());
                (minted(recorder, mint, &web).await, web.take_exchanges())
            }
            _ if recorder.job.connector.auth.is_some()
                && recorder.get(Step::Auth).is_none_or(|auth| auth.status.is_problem()) =>
            {
                return StepReport::new(
                    STEP,
                    Status::NotRun,
                    "There is no token, because an earlier step failed",
                );
            }
            (None, Ok(Some(authenticator))) => {
                (authenticator.claims().await, authenticator.web.take_exchanges())
            }
            (None, Ok(None)) => {
                let setup_error = SetupError::new(
                    "The connector has no provider to mint a token",
                    "Give it `auth`, or `mint`.",
                );
                (Err(setup_error.into()), Vec::new())
            }
            (None, Err(setup_error)) => (Err(setup_error.into()), Vec::new()),
        };
    let report = match claims.and_then(|claims| judge(&claims, expected, oauth::now() as f64)) {
        Ok(message) => StepReport::new(STEP, Status::Passed, message),
        Err(failure) => StepReport { stderr: None, ..recorder.failure(STEP, &failure) },
    };
    StepReport { exchanges, ..report }
}

async fn minted(
    recorder: &Recorder,
    mint: &Mint,
    web: &ProviderClient,
) -> Result<Claims, CallFailure> {
    const PURPOSE: &str = "request to mint a token";
    let request = mint::resolve(&recorder.job, mint, &recorder.redactor)?;
    let answer = web.ask(PURPOSE, &request.url, request.headers, Some(request.body)).await?;
    if !answer.status.is_success() {
        return Err(answer.failure(
            PURPOSE,
            &request.url,
            "Check `mint`, and that the provider knows the test subject.",
        ));
    }
    let body = if answer.json.is_null() { answer.text.trim().into() } else { answer.json };
    let Some(Value::String(token)) = mint.token_path.apply(&body) else {
        // Only its keys are named, since the token may be anywhere in it.
        let keys =
            words::names(body.as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
        let fix = if keys.is_empty() {
            "Correct `token_path`.".to_owned()
        } else {
            format!("Correct `token_path`. The answer has {keys}.")
        };
        return Err(wrong(
            format!("The provider's answer has no text at `{}`", mint.token_path.text),
            fix,
        ));
    };
    recorder.redactor.add_secret(&token);
    let found =
        oauth::claims_of_minted(web, token.into(), &request.url, request.jwks_url.as_ref()).await?;
    let audience = request.service.map(|service| expected_audience(&found.claims["aud"], &service));
    Ok(Claims { audience, ..found })
}

/// A server may call itself by its URL or by a parent of it, so any of those in the token will do.
fn expected_audience(actual: &Value, service: &Url) -> String {
    let mut audiences = json::items(actual).iter().chain([actual]).filter_map(Value::as_str);
    match audiences.find(|audience| oauth::resource_covers(audience, service)) {
        Some(audience) => audience.to_owned(),
        None => service.origin().ascii_serialization() + service.path(),
    }
}

/// The failure for a token whose `aud` has nothing to be compared with.
fn unknown_audience(actual: &Value) -> CallFailure {
    if actual.is_null() {
        let fix = "Make the provider set it. If that is intended, put `aud: null` in `claims`.";
        return wrong("The token has no `aud`, so any service may accept it".to_owned(), fix);
    }
    CallFailure::new(
        Cause::Checker,
        format!(
            "The token's `aud` is {actual}, and the connector has no `url` or `resource` to compare it with"
        ),
        "Put the expected audience in `claims`, as `aud`.",
    )
}

fn wrong(message: String, fix: impl Into<String>) -> CallFailure {
    CallFailure::new(Cause::Unauthorized, message, fix)
}

/// A JWT must have each of the standard claims. For introspection and userinfo, only the returned
/// claims are checked.
fn judge(found: &Claims, expected: &ExpectedIdentity, now: f64) -> Result<String, CallFailure> {
    let claims = &found.claims;
    let is_owed = |name: &str| found.is_signed || !claims[name].is_null();
    let standard = [("iss", &found.issuer), ("aud", &found.audience)].into_iter().filter_map(
        |(name, value)| {
            let value = value
                .as_deref()
                .filter(|_| is_owed(name) && !expected.claims.contains_key(name))?;
            Some((name, Value::from(value)))
        },
    );
    let given = expected.claims.iter().map(|(name, value)| (name.as_str(), value.clone()));
    let mut current = Vec::new();
    for (name, wanted) in
        [("sub", expected.subject.as_str().into())].into_iter().chain(standard).chain(given)
    {
        let actual = &claims[name];
        let is_among = name == "aud" && json::items(actual).contains(&wanted);
        if !is_among && !json::equal(actual, &wanted) {
            let actual = if actual.is_null() { "missing".to_owned() } else { actual.to_string() };
            let fix = match name {
                "sub" => "Check which user the account signs in as, or correct `subject`.",
                _ => "Correct the provider's settings, or put the expected value in `claims`.",
            };
            return Err(wrong(
                format!("The token's `{name}` is {actual}, but {wanted} is expected"),
                fix,
            ));
        }
        current.push(name);
    }
    const CLOCKS: &str = "Check the token lifetime at the provider, and both clocks.";
    if is_owed("exp") {
        match claims["exp"].as_f64() {
            Some(expiry) if expiry > now => current.push("exp"),
            Some(expiry) => {
                return Err(wrong(
                    format!("The token expired {:.0} s ago, according to its `exp`", now - expiry),
                    CLOCKS,
                ));
            }
            None => {
                return Err(wrong(
                    "The token has no `exp`, so it never expires".to_owned(),
                    CLOCKS,
                ));
            }
        }
    }
    if let Some(start) = claims["nbf"].as_f64().filter(|start| *start > now + SKEW_SECONDS) {
        return Err(wrong(
            format!(
                "The token is not valid for another {:.0} s, according to its `nbf`",
                start - now
            ),
            CLOCKS,
        ));
    }
    if is_owed("aud") && !current.contains(&"aud") {
        return Err(unknown_audience(&claims["aud"]));
    }
    Ok(format!(
        "The token is for `{}`, as {} shows; checked {}",
        expected.subject,
        found.proof,
        words::names(current)
    ))
}
