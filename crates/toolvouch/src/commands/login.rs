//! `toolvouch login`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::time::Duration;

use tokio::net::TcpListener;
use toolvouch_core::suite::Auth;
use toolvouch_core::words;
use toolvouch_engine::accounts::ConsentFlow;
use toolvouch_engine::{Job, SetupError};
use toolvouch_server::{after_consent, await_callback};
use url::{Host, Url};

use crate::cli::{Connection, Login};
use crate::error::Error;
use crate::targets::{self, Loader};
use crate::{output, server_data};

const WAIT_TIMEOUT: Duration = Duration::from_secs(15 * 60);

pub async fn run(Login { name, suite, forget }: &Login) -> Result<u8, Error> {
    let path = suite.as_ref().map_or_else(
        || targets::default_suite(Path::new("")),
        |path| targets::suite_path(&path.to_string_lossy()),
    )?;
    let jobs = Loader::new(&Connection::default())?.aim(None, Some(&path))?.jobs;
    let all: Vec<(&Job, &Auth)> =
        jobs.iter().flat_map(|job| job.connector.accounts().map(move |auth| (job, auth))).collect();
    let mut named: Vec<_> = all.iter().filter(|(_, auth)| auth.name == *name).collect();
    if named.is_empty() {
        named.extend(all.iter().find(|(job, _)| job.connector.name == *name));
    }
    let Some((_, Auth { name: account, .. })) = named.first() else {
        let fix = match all.is_empty() {
            true => "Declare one under `accounts`, and name it in a connector's `auth`.".to_owned(),
            false => words::suggest(name, all.iter().map(|(_, auth)| auth.name.as_str())),
        };
        return Err(Error::usage(format!("No connector signs in as `{name}`"), fix));
    };
    if *forget {
        let forgotten = server_data::local_data().grants(account, None).forget().await;
        forgotten
            .map_err(|failure| could_not_run(SetupError::new(failure.message, failure.fix)))?;
        output::print_untrusted(&words::escape_controls(&format!(
            "Deleted the stored grants of `{account}`.\n"
        )))?;
        return Ok(0);
    }
    // A token is for one server, so each needs a consent of its own.
    let mut servers = Vec::new();
    for (job, _) in &named {
        let server = job.connector.source.as_ref().map(|source| source.words());
        if !servers.contains(&server) {
            servers.push(server);
            consent(&job.signed_in_as(account).unwrap_or_else(|| Job::clone(job)), account).await?;
        }
    }
    Ok(0)
}

fn could_not_run(SetupError { message, fix }: SetupError) -> Error {
    Error::CouldNotRun { message, fix }
}

async fn consent(job: &Job, account: &str) -> Result<(), Error> {
    let mut consenting = ConsentFlow::new(job, Default::default()).map_err(could_not_run)?;
    let (listener, redirect_uri) = listen(consenting.redirect_uri()).await?;
    let pending = consenting.begin(&redirect_uri).await.map_err(could_not_run)?;
    let connector = words::escape_controls(&job.connector.name);
    let state = pending.state.clone();
    output::print(&format!(
        "For `{connector}`, open this address and sign in as the test user:\n{}\n",
        pending.page
    ))?;
    let finish = async |query: String| {
        let ended =
            consenting.finish(pending, &query).await.map(|lasts| after_consent(account, lasts));
        (
            ended.clone(),
            ended.unwrap_or_else(|setup_error| {
                format!("{}. {}", setup_error.message, setup_error.fix)
            }),
        )
    };
    let ended = tokio::time::timeout(WAIT_TIMEOUT, await_callback(listener, &state, finish))
        .await
        .map_err(|_| {
            let fix = format!("Run it again, with a browser that can reach {redirect_uri}.");
            could_not_run(SetupError::new(
                format!("Nobody signed in within {}", words::duration(WAIT_TIMEOUT)),
                fix,
            ))
        })?;
    let message = ended.map_err(Error::System)?.map_err(could_not_run)?;
    output::print_untrusted(&words::escape_controls(&format!("{message}\n")))
}

async fn listen(declared: Option<&Url>) -> Result<(TcpListener, Url), Error> {
    let address = match declared.and_then(Url::host) {
        None | Some(Host::Domain("localhost")) => Some(IpAddr::from(Ipv4Addr::LOCALHOST)),
        Some(Host::Ipv4(address)) => Some(address.into()),
        Some(Host::Ipv6(address)) => Some(address.into()),
        Some(Host::Domain(_)) => None,
    };
    let address = address.filter(|address| {
        address.is_loopback() && declared.is_none_or(|url| url.scheme() == "http")
    });
    let address = address.ok_or_else(|| {
        Error::usage(
            "The account's `redirect_uri` is not on this machine",
            "Use one such as `http://127.0.0.1:8400/callback`.",
        )
    })?;
    let port = declared.and_then(Url::port_or_known_default).unwrap_or(0);
    let listener = TcpListener::bind((address, port)).await.map_err(|error| {
        could_not_run(SetupError::new(
            format!("Cannot listen on port {port}: {error}"),
            "Free the port, or change `redirect_uri`.",
        ))
    })?;
    let own = format!("http://{}/callback", listener.local_addr().map_err(Error::System)?);
    Ok((
        listener,
        declared.cloned().unwrap_or_else(|| own.parse().expect("an address makes a URL")),
    ))
}
