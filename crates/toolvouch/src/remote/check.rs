//! `toolvouch check --server`: the run happens there, and is drawn here.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use toolvouch_core::model::report::RunReport;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::words;
use toolvouch_engine::Event;
use toolvouch_engine::files::suite_file;
use toolvouch_net::{Method, StatusCode};

use super::accounts;
use super::client::Server;
use crate::cli::{Check, Remote};
use crate::commands::push;
use crate::error::Error;
use crate::targets;

/// A connection can die without a word, so a quiet one is opened anew.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(60);
const RECONNECTIONS: usize = 30;

pub async fn run(
    arguments: &Check,
    on_event: &dyn Fn(Event),
) -> Result<Redacted<RunReport>, Error> {
    let remote = Remote {
        server: arguments.server.clone(),
        token: arguments.token.clone(),
        workspace: arguments.workspace.clone(),
    };
    let server = Server::new(&remote)?;
    let mut request = json!({ "connectors": choose(&server, arguments).await?, "draft": arguments.draft, "filter": arguments.filters.filter });
    for (key, tags) in
        [("tags", &arguments.filters.tags), ("skipTags", &arguments.filters.skip_tags)]
    {
        if !tags.is_empty() {
            request[key] = json!(tags);
        }
    }
    if arguments.asks.no_asks {
        request["noAsks"] = true.into();
    }
    let id = match server.try_json(Method::POST, server.url(&["runs"], &[]), Some(&request)).await?
    {
        Ok(run) => toolvouch_core::json::to_text(&run["id"]),
        // As on this machine, a name that matches nothing is a run of nothing.
        Err(refusal)
            if refusal.status == StatusCode::NOT_FOUND
                && toolvouch_core::json::to_text(&refusal.error["message"])
                    .contains("no connector") =>
        {
            let mut report = RunReport::new(
                Vec::new(),
                toolvouch_service::Time::now().to_string(),
                Duration::ZERO,
            );
            report.summary = format!(
                "Nothing was checked. {}.",
                toolvouch_core::json::to_text(&refusal.error["message"])
            );
            return Ok(Redactor::default().redact(report));
        }
        Err(refusal) => return Err(refusal.into()),
    };
    let drawn = follow(&server, &id, on_event).await?;
    let run = server.json(Method::GET, server.url(&["runs", &id], &[]), None).await?;
    let report: RunReport = toolvouch_core::json::read_own(&run.to_string())
        .map_err(|error| server.not_ours(&format!("a run that cannot be read ({error})")))?;
    // A run that was cut off has no events for its connectors.
    for (position, connector) in report.connectors().iter().enumerate().skip(drawn) {
        draw("connector", &json!({ "position": position, "report": connector }))
            .into_iter()
            .for_each(on_event);
    }
    Ok(Redactor::default().redact(report))
}

/// A green for the server's copy must not pass for a green of a suite that differs from it.
async fn choose(server: &Server, arguments: &Check) -> Result<Option<Vec<String>>, Error> {
    let mut names = Vec::new();
    for target in &arguments.scope.targets {
        if targets::is_url(target) || targets::is_code(target) || target.starts_with("npm:") {
            return Err(Error::usage(
                "A server runs only the connectors that it has",
                "Put the target in a suite, and `toolvouch push` that.",
            ));
        }
        let is_wanted =
            |name: &String| arguments.scope.only.is_empty() || arguments.scope.only.contains(name);
        let differs = |what: String| {
            Error::usage(
                format!(
                    "The server's copy of {} differs from the one in {target}",
                    words::escape_controls(&what)
                ),
                "Run `toolvouch push` first, or name no suite to run what the server has.",
            )
        };
        let suite = suite_file::read(&targets::suite_path(target)?, &|_| {})?;
        for (connector, definition) in suite.connectors {
            let name = connector.name.clone();
            if !is_wanted(&name) {
                continue;
            }
            if !has(server, &name, &definition, arguments.draft).await? {
                return Err(differs(format!("`{name}`")));
            }
            let is_used = |(account, _): &&(String, Value)| {
                connector.accounts().any(|auth| auth.name == *account)
            };
            for (account, written) in suite.accounts.iter().filter(is_used) {
                if !accounts::is_on_server(server, account, written).await? {
                    return Err(differs(format!("the test account `{account}`")));
                }
            }
            names.push(name);
        }
    }
    if let Some(unknown) = arguments
        .scope
        .only
        .iter()
        .find(|name| !arguments.scope.targets.is_empty() && !names.contains(name))
    {
        return Err(Error::usage(
            format!("The suite has no connector named `{unknown}`"),
            "Correct `--only`.",
        ));
    }
    Ok(if arguments.scope.targets.is_empty() {
        Some(arguments.scope.only.clone()).filter(|names| !names.is_empty())
    } else {
        Some(names)
    })
}

async fn has(server: &Server, name: &str, definition: &Value, draft: bool) -> Result<bool, Error> {
    let url = server.url(&["connectors", name], &[("draft", draft.to_string())]);
    match server.try_json(Method::GET, url, None).await? {
        Ok(stored) if toolvouch_core::json::equal(&stored["definition"], definition) => Ok(true),
        // Only the server can tell whether a literal credential is the one that it keeps as a
        // secret.
        Ok(_) => Ok(push::save(server, name, definition, draft, true)
            .await?
            .is_ok_and(|saved| saved["changed"] == false)),
        Err(refusal) if refusal.status == StatusCode::NOT_FOUND => Ok(false),
        Err(refusal) => Err(refusal.into()),
    }
}

/// Returns how many connectors were drawn. A stream that breaks is resumed where it was.
async fn follow(server: &Server, id: &str, on_event: &dyn Fn(Event)) -> Result<usize, Error> {
    let mut after = "0".to_owned();
    let mut drawn = 0;
    let mut failures = 0;
    loop {
        let failure = match server
            .send(
                Method::GET,
                &server.url(&["runs", id, "events"], &[("after", after.clone())]),
                None,
            )
            .await
        {
            Ok(response) => {
                let mut events = sse_stream::SseStream::from_bytes_stream(response?.bytes_stream());
                while let Ok(Some(Ok(event))) =
                    tokio::time::timeout(SILENCE_TIMEOUT, events.next()).await
                {
                    failures = 0;
                    let name = event.event.unwrap_or_default();
                    if name == "finished" {
                        return Ok(drawn);
                    }
                    after = event.id.unwrap_or(after);
                    drawn += usize::from(name == "connector");
                    let data = toolvouch_core::json::read_own(&event.data.unwrap_or_default())
                        .unwrap_or_default();
                    draw(&name, &data).into_iter().for_each(on_event);
                }
                None
            }
            Err(error) => Some(error),
        };
        failures += usize::from(failure.is_some());
        match failure {
            Some(error) if failures >= RECONNECTIONS => return Err(error),
            _ => tokio::time::sleep(Duration::from_secs(1)).await,
        }
    }
}

/// It is redacted again, since what a server sends must not steer this terminal.
fn draw(name: &str, data: &Value) -> Option<Event> {
    let number = |key: &str| data[key].as_u64().map(|number| number as usize);
    let position = number("position")?;
    let redactor = Redactor::default();
    let text = |key: &str| redactor.redact(toolvouch_core::json::to_text(&data[key]));
    Some(match name {
        "step" => Event::Step {
            position,
            name: text("connector"),
            step: toolvouch_core::json::from_word(data["step"].as_str()?)?,
        },
        "progress" if data["message"].is_string() => {
            Event::Progress { position, text: text("message") }
        }
        "progress" if data["of"] == "tries" => {
            Event::TriesDone { position, done: number("done")?, total: number("total")? }
        }
        "progress" => {
            Event::FixturesDone { position, done: number("done")?, total: number("total")? }
        }
        "connector" => {
            let report = Box::new(
                redactor.redact(toolvouch_core::json::read_own(&data["report"].to_string()).ok()?),
            );
            Event::Finished { position, report, transcript: redactor.redact(Vec::new()) }
        }
        _ => return None,
    })
}
