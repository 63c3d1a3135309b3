//! Fills in a connector's `chat`.

use std::collections::BTreeSet;

use toolvouch_core::json;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{self, Chat, ChatKind, ChatRequest, HttpChat, Template, Variables};
use toolvouch_net::Method;

use super::request_template::RequestTemplate;
use crate::job::Job;
use crate::settings::filler::Filler;
use crate::settings::secrets;
use crate::setup_error::SetupError;

pub enum ChatSettings {
    Matrix(RequestTemplate),
    Slack(RequestTemplate),
    Http { send: Box<RequestTemplate>, read: RequestTemplate, paths: Box<HttpChat> },
}

/// Also tells the redactor of every secret in it.
pub fn resolve(job: &Job, redactor: &Redactor) -> Result<ChatSettings, SetupError> {
    let chat = job.connector.chat.as_ref().ok_or_else(|| {
        SetupError::new(
            "The connector has no `chat`, so there is no way to send the message",
            "Add one, such as `chat: { type: matrix, url: ..., token: \"${MATRIX_TOKEN}\" }`.",
        )
    })?;
    let filler = &mut Filler { variables: &*job.variables, redactor, unset: BTreeSet::new() };
    chat.templates().into_iter().for_each(|template| drop(filler.fill(template)));
    let mut headers = filler.fill_named(&chat.headers);
    if let Some(token) = chat.token.as_ref().map(|token| filler.fill(token)) {
        redactor.add_secret(token.trim());
        headers.push(("Authorization".to_owned(), format!("Bearer {}", token.trim())));
    }
    filler.require_all_set()?;

    let mut fill = |request: &ChatRequest| fill_request(chat, request, &headers, filler);
    let base = |url: &Template| ChatRequest {
        method: "GET",
        url: url.clone(),
        headers: Vec::new(),
        body: None,
        is_json: false,
        id: None,
    };
    Ok(match &chat.kind {
        ChatKind::Matrix(url) => ChatSettings::Matrix(fill(&base(url))?),
        ChatKind::Slack(url) => ChatSettings::Slack(fill(&base(url))?),
        ChatKind::Http(http) => ChatSettings::Http {
            send: Box::new(fill(&http.send)?),
            read: fill(&http.read)?,
            paths: http.clone(),
        },
    })
}

fn fill_request(
    chat: &Chat,
    request: &ChatRequest,
    shared: &[(String, String)],
    filler: &mut Filler<'_>,
) -> Result<RequestTemplate, SetupError> {
    let url = filler.fill(&request.url).trim().to_owned();
    let base = suite::parse_url(&url).map_err(|fix| {
        SetupError::new(
            "After its variables are expanded, a `url` of `chat` is not a valid URL",
            fix,
        )
    })?;
    filler.require_sendable(chat.shared_templates().chain(request.templates()), Some(&base))?;
    let content_type =
        request.is_json.then(|| ("Content-Type".to_owned(), "application/json".to_owned()));
    let headers = content_type
        .into_iter()
        .chain(shared.iter().cloned())
        .chain(filler.fill_named(&request.headers))
        .collect();
    let body = request.body.as_ref().map(|body| match request.is_json {
        true => body.fill(&InJson(filler.variables), filler.redactor, &mut filler.unset),
        false => filler.fill(body),
    });
    body.iter().for_each(|body| secrets::note_body(filler.redactor, body));
    Ok(RequestTemplate {
        method: request.method.parse().unwrap_or(Method::GET),
        base,
        url,
        headers,
        body,
    })
}

/// Values as they stand inside a JSON string.
struct InJson<'a>(&'a dyn Variables);

impl Variables for InJson<'_> {
    fn get(&self, name: &str) -> Option<String> {
        self.0.get(name).as_deref().map(json::escape)
    }
}
