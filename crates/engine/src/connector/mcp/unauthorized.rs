//! Explains a server's 401 or 403 to a connector that has no test account.

use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_mcp::{Endpoint, Error, inspect_sign_in};

use super::settings::ServerSettings;
use crate::recorder::Recorder;

pub async fn refused_sign_in(
    recorder: &Recorder,
    settings: &ServerSettings,
    error: Error,
) -> StepReport {
    const HOW: &str =
        "`headers: { Authorization: \"Bearer ${TOKEN}\" }` in the suite, or with `--header`";
    let (Endpoint::Http(target, _), Error::Unauthorized { status, challenge, body }) =
        (&settings.endpoint, &error)
    else {
        return recorder.failure(Step::Auth, &error.into());
    };
    let sign_in = inspect_sign_in(target, challenge.as_deref()).await;
    let quote =
        |what: &str, text: &str| format!(". {}", recorder.redactor.quoted(what, Some(text)));
    let mut message = match &settings.credentials {
        Some(credentials) => format!("The server refused {credentials} with HTTP {status}"),
        None => format!("The server answered HTTP {status}, and no credentials are declared"),
    };
    match (challenge, &sign_in.authorization_server) {
        (Some(challenge), _) => message += &quote("Its challenge", challenge),
        (None, Some(_)) => {}
        (None, None) => {
            let tried: Vec<_> = sign_in.tried.iter().map(|url| url.as_str()).collect();
            message += &format!(
                ". It sent no `WWW-Authenticate` challenge, and has no OAuth metadata at {}",
                tried.join(" or ")
            );
        }
    }
    if !body.trim().is_empty() {
        message += &quote("It says", body);
    }
    let lacks_scheme =
        target.headers.get("authorization").is_some_and(|value| !value.as_bytes().contains(&b' '));
    let fix = match (&settings.credentials, sign_in.authorization_server) {
        _ if lacks_scheme => format!("The `Authorization` header names no scheme. Send it as {HOW}."),
        (Some(_), _) => "Renew the credential, and check that it was issued for this server with the scopes that it needs.".to_owned(),
        (None, Some(issuer)) => format!(
            "Give the connector a test account, such as `auth: {{ type: oauth }}`. Or get an access token from {}, and send it with {HOW}.",
            recorder.redactor.excerpt(&issuer, 200)
        ),
        (None, None) => format!("Send the server's credential with {HOW}. For clients to sign in automatically, the server must publish OAuth metadata."),
    };
    StepReport::new(Step::Auth, Status::Failed, message).with_fix(fix)
}
