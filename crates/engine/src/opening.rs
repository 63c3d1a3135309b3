//! The steps before any call: `config`, `reachable`, `auth` and `tools_list`.

use std::time::{Duration, Instant};

use toolvouch_core::analysis::lint;
use toolvouch_core::model::catalog::{Catalog, List, Target};
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::verdict::Inventory;
use toolvouch_core::suite::DEFAULT_CONNECT_TIMEOUT;
use toolvouch_core::words;
use toolvouch_mcp::{Client, Endpoint, Error, Listing, Options, inspect_sign_in};
use toolvouch_net::GuardError;

use crate::executor::{Backend, Executor};
use crate::javascript::{JavaScript, WorkerKind};
use crate::record::Record;
use crate::retry::{Retry, with_retries};
use crate::server::Server;
use crate::settings::{Prepared, ServerSettings, Settings, SetupError};
use crate::{hidden_tools, loading, signing_in};

/// `None` stands for a connector with no source.
pub type Resolved = Option<Result<Settings, SetupError>>;

/// Gives an executor if calls can still be made, even though a step may have failed.
pub async fn open<'a>(
    record: &mut Record<'a>,
    resolved: Resolved,
    javascript: &'a JavaScript,
    begin: impl Fn(Step),
) -> Option<Executor<'a>> {
    let executor = take_steps(record, resolved, javascript, begin).await;
    record.report_opening(executor.as_ref().map(|executor| &executor.catalog));
    executor
}

async fn take_steps<'a>(
    record: &mut Record<'a>,
    resolved: Resolved,
    javascript: &'a JavaScript,
    begin: impl Fn(Step),
) -> Option<Executor<'a>> {
    let Settings { source, scripts } = configure(record, resolved)?;
    let connector = record.connector;
    if connector.fixtures.iter().any(|fixture| fixture.test.is_some()) {
        javascript.warm_up(WorkerKind::Script);
    }
    begin(Step::Reachable);
    let (backend, catalog) = match source {
        Prepared::Code(tool) => {
            let catalog = loading::load(record, &tool, javascript).await?;
            (Backend::Code(tool), Some(catalog))
        }
        Prepared::Npm(settings) => {
            let tools = Box::pin(loading::import(record, *settings, javascript)).await?;
            let catalog = tools.catalog();
            (Backend::Npm(Box::new(tools)), Some(catalog))
        }
        Prepared::Server(mut settings) => {
            record.authenticator = settings.authenticator();
            pass_guard(record, &mut settings).await?;
            let client = connect(record, &settings).await;
            signing_in::conclude_connecting(record);
            let client = client?;
            begin(Step::ToolsList);
            let catalog = list(record, &settings, &client).await;
            signing_in::conclude(record);
            if let Some(catalog) = &catalog {
                Box::pin(report_hidden_tools(record, &settings, catalog)).await;
            }
            (Backend::Server(Box::new(Server::new(client))), catalog)
        }
    };
    let is_listed = catalog.as_ref().inspect(|catalog| review(record, catalog)).is_some();
    let executor = Executor {
        backend,
        catalog: catalog.unwrap_or_default(),
        default_timeout: connector.timeout,
        javascript,
        scripts,
        job: record.job,
        redactor: record.redactor,
    };
    if is_listed && executor.is_usable() {
        return Some(executor);
    }
    executor.close().await;
    None
}

fn configure(record: &mut Record<'_>, resolved: Resolved) -> Option<Settings> {
    let report = |status, message: &str| StepReport::new(Step::Config, status, message);
    match resolved {
        Some(Ok(settings)) => {
            record.set(report(Status::Passed, "All that it needs is here"));
            return Some(settings);
        }
        Some(Err(setup_error)) => {
            record.set(report(Status::CouldNotRun, &setup_error.message).with_fix(setup_error.fix))
        }
        None => {
            for step in Step::ALL {
                record.set(StepReport::new(
                    step,
                    Status::NotApplicable,
                    "No `url`, `command`, code or package is declared",
                ));
            }
        }
    }
    None
}

/// Ties the connector's client to addresses that the egress guard accepts, if it must pass the guard.
async fn pass_guard(record: &mut Record<'_>, settings: &mut ServerSettings) -> Option<()> {
    let (Some(guard), Endpoint::Http(target, _)) = (&settings.guard, &mut settings.endpoint) else {
        return Some(());
    };
    let report = match guard.client_for_server(&target.url).await {
Ok(client) => {
target.client = client;
return Some(());
}
Err(GuardError::Net(error)) => record.failure(Step::Reachable, &Error::Net(error).into()),
Err(refusal) => StepReport::new(Step::Config, Status::CouldNotRun, refusal.to_string())
.with_fix("On a server only its operator can allow it, with `serve --allow-net HOST` or in a `--suite` file."),
};
    record.set(report);
    None
}

async fn connect(record: &mut Record<'_>, settings: &ServerSettings) -> Option<Client> {
    let connector = record.connector;
    let options = Options::new(
        connector.protocol,
        connector.connect_timeout.unwrap_or(DEFAULT_CONNECT_TIMEOUT),
    );
    let started = Instant::now();
    let attempt = || async {
        match &record.authenticator {
            Some(account) => {
                Box::pin(account.connect(&settings.endpoint, options, &record.connection_log)).await
            }
            None => Client::connect(&settings.endpoint, options, &record.connection_log).await,
        }
    };
    let (connected, retried) =
        with_retries(connector.retries, options.timeout, attempt, |result| {
            should_retry(result.as_ref().err())
        })
        .await;
    let took = started.elapsed();

    let error = match connected {
        Ok(client) => {
            let info = client.server_info();
            let server = [&info["name"], &info["version"]]
                .into_iter()
                .filter_map(|part| part.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            record.identity.server =
                Some(record.redactor.excerpt(&server, 100)).filter(|server| !server.is_empty());
            record.identity.transport = Some(client.transport().to_owned());
            record.identity.protocol_version = Some(client.revision().to_string());
            pass_reachable(record, settings, took, retried);
            return Some(client);
        }
        Err(error) => error,
    };
    record.stop = Some(error.clone().into());
    if error.is_an_answer() {
        pass_reachable(record, settings, took, 0);
    }
    let report = match error {
        Error::Unauthorized { .. } => refused_sign_in(record, settings, error).await,
        Error::SignIn { failure, .. } => record.failure(Step::Auth, &failure),
        Error::Spawn { .. } => record.failure(Step::Config, &error.into()),
        _ if error.is_an_answer() => record.failure(Step::ToolsList, &error.into()),
        _ => record.failure(Step::Reachable, &error.into()).taking(took),
    };
    record.conclude(report);
    None
}

fn should_retry(error: Option<&Error>) -> Retry {
    Retry::after(error.cloned().map(CallFailure::from).as_ref())
}

fn pass_reachable(
    record: &mut Record<'_>,
    settings: &ServerSettings,
    took: Duration,
    retried: usize,
) {
    let message = match settings.endpoint {
        Endpoint::Stdio(_) => "The process starts and answers",
        Endpoint::Http(..) => "The endpoint answers",
    };
    record.set(StepReport {
        flaky: retried > 0,
        ..StepReport::new(Step::Reachable, Status::Passed, message).taking(took)
    });
    record.set(match &settings.credentials {
        Some(credentials) => {
            StepReport::new(Step::Auth, Status::Passed, format!("The server accepts {credentials}"))
        }
        None => StepReport::new(
            Step::Auth,
            Status::NotApplicable,
            "No credentials are declared, and none were asked for",
        ),
    });
}

async fn refused_sign_in(
    record: &Record<'_>,
    settings: &ServerSettings,
    error: Error,
) -> StepReport {
    const HOW: &str =
        "`headers: { Authorization: \"Bearer ${TOKEN}\" }` in the suite, or with `--header`";
    let (Endpoint::Http(target, _), Error::Unauthorized { status, challenge, body }) =
        (&settings.endpoint, &error)
    else {
        return record.failure(Step::Auth, &error.into());
    };
    let sign_in = inspect_sign_in(target, challenge.as_deref()).await;
    let quote = |what: &str, text: &str| format!(". {}", record.redactor.quoted(what, Some(text)));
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
        (None, Some(issuer)) => format!("Give the connector a test account, such as `auth: {{ type: oauth }}`. Or get an access token from {}, and send it with {HOW}.", record.redactor.excerpt(&issuer, 200)),
        (None, None) => format!("Send the server's credential with {HOW}. For clients to sign in by themselves, the server must publish OAuth metadata."),
    };
    StepReport::new(Step::Auth, Status::Failed, message).with_fix(fix)
}

async fn list(
    record: &mut Record<'_>,
    settings: &ServerSettings,
    client: &Client,
) -> Option<Catalog> {
    let connector = record.connector;
    let started = Instant::now();
    let broke_off =
        |listing: &Listing| should_retry(listing.failure.as_ref().map(|(_, error)| error));
    let (Listing { catalog, failure }, retried) = with_retries(
        connector.retries,
        connector.timeout,
        || client.list(connector.timeout),
        broke_off,
    )
    .await;

    let report = match failure {
        Some((_, error @ Error::Unauthorized { .. })) => {
            let report = refused_sign_in(record, settings, error).await;
            record.conclude(report);
            return None;
        }
        Some((_, Error::SignIn { .. })) => return None,
        Some((method, error)) => {
            let no_answer = CallFailure::from(error);
            let report = record.failure(Step::ToolsList, &no_answer);
            record.stop = Some(no_answer);
            StepReport { message: format!("`{method}` failed. {}", report.message), ..report }
        }
        None => {
            let message = format!("Revision {}; {}", client.revision(), inventory(&catalog));
            StepReport {
                flaky: retried > 0,
                ..StepReport::new(Step::ToolsList, Status::Passed, message)
            }
        }
    };
    record.conclude(report.taking(started.elapsed()));
    Some(catalog)
}

/// A fixture's tool may be missing only because of what this client lacks, which is not the server's fault.
async fn report_hidden_tools(
    record: &mut Record<'_>,
    settings: &ServerSettings,
    catalog: &Catalog,
) {
    let connector = record.connector;
    let targets = connector.fixtures.iter().map(|fixture| &fixture.target);
    let missing: Vec<_> = targets.filter(|target| catalog.list_lacking(target).is_some()).collect();
    if missing.is_empty()
        || record.get(Step::ToolsList).is_none_or(|step| step.status != Status::Passed)
    {
        return;
    }
    let required = hidden_tools::required_capabilities(record, &settings.endpoint, &missing).await;
    if required.is_empty() {
        return;
    }
    let names = words::names(missing.iter().map(|target| target.name.as_str()));
    let required: Vec<_> = required.iter().map(|capability| capability.name()).collect();
    let message = format!(
        "The server lists {names} only for a client with {}, which toolvouch does not offer",
        words::and(&required)
    );
    let fix = "Remove the fixture, or have the server offer it to every client.";
    record.set(StepReport::new(Step::ToolsList, Status::CouldNotRun, message).with_fix(fix));
}

/// The part of `tools_list` that is the same for every kind of connector.
fn review(record: &mut Record<'_>, catalog: &Catalog) {
    record.offers = if catalog.is_empty() { Inventory::Nothing } else { Inventory::Something };
    record.file(Step::ToolsList, lint::essentials(catalog));
    let mut lacking = record
        .connector
        .fixtures
        .iter()
        .filter_map(|fixture| Some((fixture, catalog.list_lacking(&fixture.target)?)));
    if let Some((fixture, list)) = lacking.next()
        && let Some(listed) =
            record.get(Step::ToolsList).filter(|report| report.status == Status::Passed)
    {
        let (message, fix) = not_listed(&fixture.target, list);
        let report = StepReport::new(Step::ToolsList, Status::Failed, message).with_fix(fix);
        record.set(StepReport {
            location: fixture.location.clone(),
            duration_ms: listed.duration_ms,
            ..report
        });
    }
}

/// The message and the fix for a tool or prompt that the server does not list.
pub fn not_listed(target: &Target, list: &List) -> (String, String) {
    let kind = target.kind.name();
    let fix = match words::nearest(&target.name, list.names()) {
        Some(nearest) => {
            format!("Did you mean `{nearest}`? Correct the name, or restore the {kind}.")
        }
        None if list.items.is_empty() => {
            format!(
                "It lists no {kind}s at all. Check that it advertises the `{kind}s` capability."
            )
        }
        None => format!(
            "Correct the name, or restore the {kind}. It lists {}.",
            words::names(list.names())
        ),
    };
    (format!("The connector lists no {kind} `{}`", target.name), fix)
}

fn inventory(catalog: &Catalog) -> String {
    let lists = catalog.lists().into_iter().filter(|(_, list)| !list.items.is_empty());
    let counts: Vec<_> = lists.map(|(noun, list)| words::count(list.items.len(), noun)).collect();
    if counts.is_empty() {
        "it offers no tools, prompts or resources".to_owned()
    } else {
        counts.join(", ")
    }
}
