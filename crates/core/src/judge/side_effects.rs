//! `expect_notifications` and `expect_requests`.

use serde_json::{Value, json};

use super::assertion::Judging;
use super::comparison::Comparison;
use super::mismatch::{CheckResult, Mismatch};
use crate::model::outcome::Answer;
use crate::redact::Redactor;
use crate::suite::{ExpectedNotifications, ExpectedRequests, Fixture, fits_request};
use crate::{json, words};

const MAX_LISTED: usize = 5;

/// A request that an upstream got.
#[derive(Clone)]
pub struct UpstreamRequest {
    pub method: String,
    /// The path, with its query.
    pub target: String,
    pub body: String,
    /// A mock answered it.
    pub is_mocked: bool,
}

/// `seen` are the notifications since the call began, as JSON-RPC messages.
pub fn check_notifications(expected: &ExpectedNotifications, seen: &[Value]) -> Vec<CheckResult> {
    let of = |method: String| {
        seen.iter()
            .filter(move |message| message["method"] == *method)
            .map(|message| &message["params"])
    };
    let result = |has_come: bool, what: String| match has_come {
        true => Ok(format!("sent {what}")),
        false => Err(Mismatch::new(
            format!(
                "The server did not send {what} within {} of its answer",
                words::duration(expected.within)
            ),
            "Make the tool send that notification, or correct `expect_notifications`. If it comes later, raise `within`.",
        )),
    };
    let mut results = Vec::new();
    if expected.progress > 0 {
        let count = of("notifications/progress".to_owned()).count();
        let progress = result(
            count >= expected.progress,
            words::count(expected.progress, "progress notification"),
        );
        results.push(progress.map_err(|miss| Mismatch {
            message: format!("{}: it sent {count}", miss.message),
            ..miss
        }));
    }
    if let Some(texts) = &expected.log {
        let logs: Vec<_> = of("notifications/message".to_owned())
            .map(|params| json::to_text(&params["data"]))
            .collect();
        results
            .extend(texts.is_empty().then(|| result(!logs.is_empty(), "a log message".to_owned())));
        results.extend(texts.iter().map(|text| {
            let has_come = !text.is_empty() && logs.iter().any(|log| log.contains(text));
            result(has_come, format!("a log message with \"{text}\""))
        }));
    }
    for list in &expected.changed_lists {
        let method = format!("notifications/{list}/list_changed");
        results.push(result(of(method.clone()).next().is_some(), format!("`{method}`")));
    }
    for uri in &expected.updated_resources {
        let has_come =
            of("notifications/resources/updated".to_owned()).any(|params| params["uri"] == **uri);
        results.push(result(has_come, format!("an update of `{uri}`")));
    }
    results
}

pub fn counted<'r>(
    expected: &ExpectedRequests,
    requests: &'r [UpstreamRequest],
) -> Vec<&'r UpstreamRequest> {
    let fits = |request: &&UpstreamRequest| {
        request.is_mocked
            && fits_request(
                expected.method.as_deref(),
                expected.url.as_deref(),
                &request.method,
                &request.target,
            )
    };
    requests.iter().filter(fits).collect()
}

/// `requests` are all that its upstream got since the call began.
pub fn check_requests(
    fixture: &Fixture,
    expected: &ExpectedRequests,
    requests: &[UpstreamRequest],
    redactor: &Redactor,
) -> CheckResult {
    let name = &expected.upstream;
    let line = |request: &UpstreamRequest| {
        format!("{} {}", request.method, redactor.excerpt(&request.target, 200))
    };
    if let Some(request) = requests.iter().find(|request| !request.is_mocked) {
        let message =
            format!("The upstream `{name}` has no mock for `{}`, and answered 404", line(request));
        return Err(Mismatch::new(
            message,
            "Correct the request in the tool, or add a mock for it.",
        ));
    }
    let counted = counted(expected, requests);
    let got = format!("`{name}` got {}", words::count(counted.len(), "request"));
    if counted.len() != expected.count {
        let all: Vec<_> = requests.iter().take(MAX_LISTED).map(line).collect();
        let listed = if all.is_empty() {
            String::new()
        } else {
            format!(". In all it got {}", all.join(", "))
        };
        let fix = match requests {
            [] => format!(
                "Make the tool send it, and check that the server is given `{{{{upstreams.{name}}}}}` as that service's address."
            ),
            _ => "Fix the tool, or correct `expect_requests` if this is right.".to_owned(),
        };
        return Err(Mismatch::new(
            format!("The upstream {got}, and the fixture expects {}{listed}", expected.count),
            fix,
        ));
    }
    for request in counted {
        let answer = Answer::of_text(&body_as_json(&request.body));
        let judging = Judging {
            answer: &answer,
            comparison: Comparison { untyped: &fixture.untyped },
            redactor,
        };
        let select = expected.assertion.select.as_ref();
        let doubt = select.and_then(|selector| {
            super::selection::doubt(selector, &answer.body())
                .filter(|_| expected.assertion.expect.exists != Some(false))
        });
        let miss =
            judging.check(select, &expected.assertion.expect).into_iter().find_map(Result::err);
        if let Some(miss) = miss.or(doubt.map(|doubt| Mismatch::new(doubt, "Correct the path."))) {
            let message = format!(
                "The request `{}` to `{name}` is wrong. {}",
                line(request),
                miss.message.replace("The answer", "Its body")
            );
            return Err(Mismatch {
                message,
                fix: "Fix the tool, or correct `expect_requests` if this is right.".to_owned(),
                ..miss
            });
        }
    }
    Ok(got)
}

/// A form is judged as an object of its fields.
fn body_as_json(body: &str) -> String {
    let is_form = body.contains('=') && !body.contains([' ', '\n', '{', '<', '"']);
    match is_form {
        true => json!(
            url::form_urlencoded::parse(body.as_bytes())
                .collect::<std::collections::BTreeMap<_, _>>()
        )
        .to_string(),
        false => body.to_owned(),
    }
}
