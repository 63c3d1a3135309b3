//! `toolvouch serve` and `toolvouch worker`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use secrecy::ExposeSecret;
use tokio::net::TcpListener;
use toolvouch_core::egress;
use toolvouch_server::{GRACE, Site};
use toolvouch_service::admin::data::Data;
use toolvouch_service::admin::demo;
use toolvouch_service::{Config, Service};
use url::Url;

use crate::cli::{Node, Serve};
use crate::error::Error;
use crate::signals::Signals;
use crate::{output, targets, variables};

const MIN_SAFE_TOKEN_LENGTH: usize = 12;

fn configure(node: &Node) -> Result<Config, Error> {
    let suite =
        node.suite.as_ref().map(|path| targets::suite_path(&path.to_string_lossy())).transpose()?;
    crate::server_data::require_valid(suite.as_deref())?;
    crate::server_data::log_to_standard_error(node.log_format == "json");
    Ok(Config {
        suite,
        allow_net: node.allow_net.clone(),
        allow_commands: node.allow_commands,
        concurrency: node.concurrency.into(),
        limits: variables::limits()?,
        ..Config::default()
    })
}

/// Whether requests can come from other machines: directly, or through a proxy.
fn is_exposed(bound: IpAddr, public_url: Option<&Url>) -> bool {
    let is_loopback = |address: IpAddr| address.to_canonical().is_loopback();
    let is_local = |url: &Url| {
        url.domain() == Some("localhost") || egress::literal_address(url).is_some_and(is_loopback)
    };
    !is_loopback(bound) || !public_url.is_none_or(is_local)
}

pub async fn listen(host: &str, port: u16) -> Result<TcpListener, Error> {
    TcpListener::bind((host, port)).await.map_err(|error| Error::CouldNotRun {
        message: format!("Cannot listen on {host} port {port}: {error}"),
        fix: "Pick another with `--port`.".to_owned(),
    })
}

/// Prints the link that signs in. `address` ends with a slash.
pub async fn invite(
    service: &Service,
    bound: SocketAddr,
    address: &str,
    opens_browser: bool,
) -> Result<(), Error> {
    output::print(&format!(
        "Listening on http://{bound}\nSign in with this one-time link, within an hour: {address}sign-in?code={}\n",
        service.new_link().await?
    ))?;
    // It gets a link of its own, so that the printed one still works.
    if opens_browser
        && let Err(error) =
            open::that_detached(format!("{address}sign-in?code={}", service.new_link().await?))
    {
        output::print(&format!("No browser could be opened ({error}). Use the link above.\n"))?;
    }
    Ok(())
}

pub async fn run(arguments: Serve) -> Result<u8, Error> {
    let mut config = Config {
        admin_token: variables::get("TOOLVOUCH_ADMIN_TOKEN").map(Into::into),
        queue: arguments.queue.into(),
        requests_per_second: arguments.rate_limit,
        ..configure(&arguments.node)?
    };
    if config
        .admin_token
        .as_ref()
        .is_some_and(|token| token.expose_secret().trim().len() < MIN_SAFE_TOKEN_LENGTH)
    {
        output::note(
            "warning: `TOOLVOUCH_ADMIN_TOKEN` is short enough to be guessed. Use 32 random characters.\n",
        );
    }
    if arguments.public_url.as_ref().is_some_and(|url| url.path() != "/") {
        return Err(Error::usage(
            "`--public-url` has a path",
            "Give the server a separate host name or port.",
        ));
    }
    let mut signals = Signals::listen()?;
    let listener = listen(&arguments.host, arguments.port).await?;
    let throwaway = arguments.demo.then(tempfile::tempdir).transpose().map_err(Error::System)?;
    let data = match &throwaway {
        Some(folder) => Data::in_folder(folder.path().to_owned()),
        None => Data {
            rotates_key: arguments.rotate_key,
            ..crate::server_data::data(&arguments.node.storage)?
        },
    };
    let bound = listener.local_addr().map_err(Error::System)?;
    // A node that shares its database also runs the jobs that other nodes accepted.
    let serves_others = is_exposed(bound.ip(), arguments.public_url.as_ref()) || data.is_shared();
    config.limits.requires_full_isolation = serves_others && !arguments.node.allow_weak_isolation;
    let service = Service::open(&data, config).await?;
    let reachable = if bound.ip().is_unspecified() {
        SocketAddr::from((Ipv4Addr::LOCALHOST, bound.port()))
    } else {
        bound
    };
    let address =
        arguments.public_url.as_ref().map_or(format!("http://{reachable}/"), ToString::to_string);
    service.begin_work(Some(&address)).await?;
    if arguments.demo {
        demo::seed(&service).await?;
    }
    invite(&service, bound, &address, arguments.open).await?;
    let site = Site { host: arguments.host, public_url: arguments.public_url, cookie_port: None };
    toolvouch_server::serve(listener, service, site, async { _ = signals.next().await }).await;
    Ok(0)
}

pub async fn work(node: Node) -> Result<u8, Error> {
    let mut config = configure(&node)?;
    // A worker cannot know who reaches the servers whose jobs it runs.
    config.limits.requires_full_isolation = !node.allow_weak_isolation;
    let data = crate::server_data::data(&node.storage)?;
    let mut signals = Signals::listen()?;
    data.require_existing()?;
    let service = Service::open(&data, config).await?;
    service.begin_work(None).await?;
    output::print("Working\n")?;
    signals.next().await;
    service.stop(GRACE).await;
    Ok(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_server_is_exposed_by_its_address_or_its_public_url() {
        let cases = [
            ("127.0.0.1", None, false),
            ("::1", Some("http://localhost:7420"), false),
            ("::ffff:127.0.0.1", Some("http://127.0.0.1:8080"), false),
            ("0.0.0.0", None, true),
            ("::", Some("http://localhost:7420"), true),
            ("192.0.2.7", None, true),
            ("127.0.0.1", Some("https://tools.example.com"), true),
        ];
        for (bound, public_url, expected) in cases {
            let url = public_url.map(|url| url.parse().unwrap());
            assert_eq!(
                super::is_exposed(bound.parse().unwrap(), url.as_ref()),
                expected,
                "{bound} {public_url:?}"
            );
        }
    }
}
