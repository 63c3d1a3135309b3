//! With namespaces and without. Every URL is that of a server which the test started.

use serde_json::{Value, json};
use toolvouch_npm::{Call, Execution, Network, Package};

use crate::server::Server;
use crate::support::*;

const CLIENTS: [&str; 4] = ["byFetch", "byNode", "byOwnAgent", "byAxios"];

async fn request(package: &Package, tool: &str, params: Value, network: &Network) -> Execution {
    package.execute(Call { network, ..call(tool, &params) }).await.unwrap()
}

fn statuses(execution: &Execution) -> Vec<Option<u16>> {
    execution.requests.iter().map(|request| request.status).collect()
}

#[tokio::test]
async fn an_allowed_server_is_reached_and_its_status_known() {
    let server = Server::start().await;
    server.page("/limited", 429, "text/plain", "slow down");
    server.redirect("/moved", "/limited");
    let url = format!("{}/limited", server.url);
    let expected = json!({ "status": 429, "body": "slow down" });
    for machine in Machine::both() {
        let package = machine.load(&machine.copy("requests")).await;
        for tool in CLIENTS {
            let execution = request(
                &package,
                tool,
                json!({ "url": format!("{url}?key=secret") }),
                &server.opened(),
            )
            .await;
            assert_eq!(execution.result.as_ref().unwrap(), &expected, "{tool}");
            assert_eq!(
                (statuses(&execution), &execution.requests[0].url),
                (vec![Some(429)], &url),
                "{tool}"
            );
        }
        let post =
            json!({ "url": format!("{}/moved", server.url), "method": "POST", "body": "sent" });
        let execution = request(&package, "byFetch", post, &server.opened()).await;
        assert_eq!(
            (statuses(&execution), execution.result.unwrap()),
            (vec![Some(302), Some(429)], expected.clone())
        );
        assert!(
            server
                .state()
                .requests
                .ends_with(&["POST /moved - sent".into(), "GET /limited - ".into()])
        );
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn tls_is_verified_against_the_machines_roots() {
    let mut server = Server::start().await;
    let authority = server.secure().await;
    server.page("/", 401, "text/plain", "who?");
    let params = json!({ "url": server.url });
    for machine in Machine::both() {
        let folder = machine.copy("requests");
        let wary = machine.load(&folder).await;
        let roots = machine.write("ca.pem", &authority);
        let machine = machine.with("SSL_CERT_FILE", roots);
        let trusting = machine.load(&folder).await;
        for tool in CLIENTS {
            let refused = request(&wary, tool, params.clone(), &server.opened()).await;
            let message = refused.result.unwrap_err().error.message;
            assert!(
                message.to_lowercase().contains("cert") || message.contains("UnknownIssuer"),
                "{tool}: {message}"
            );
            // Without a namespace it is this process that speaks TLS for `fetch`, with its own
            // roots.
            if tool != "byFetch" || refused.isolation.namespaces {
                let execution = request(&trusting, tool, params.clone(), &server.opened()).await;
                assert_eq!(execution.result.as_ref().unwrap()["body"], "who?", "{tool}");
                assert_eq!(statuses(&execution), [Some(401)], "{tool}");
            }
        }
    }
}

#[tokio::test]
async fn a_listener_that_was_not_allowed_is_never_reached() {
    let allowed = Server::start().await;
    let other = Server::start().await;
    allowed.redirect("/away", &other.url);
    for machine in Machine::both() {
        let package = machine.load(&machine.copy("requests")).await;
        let direct = CLIENTS.map(|tool| (tool, other.url.clone()));
        for (tool, url) in direct.into_iter().chain([("byFetch", format!("{}/away", allowed.url))])
        {
            let execution = request(&package, tool, json!({ "url": url }), &allowed.opened()).await;
            let refusal = execution.requests.last().unwrap().refused.clone().unwrap();
            let said = execution
                .result
                .map_or_else(|failure| failure.error.message, |value| value.to_string());
            assert!(refusal.contains("allow_net") && said.contains(&refusal), "{tool}: {said}");
        }
        for tool in ["byNodeSocket", "byDenoSocket"] {
            let execution =
                request(&package, tool, json!({ "url": other.url }), &allowed.opened()).await;
            let expected = if execution.isolation.namespaces { "refused" } else { "net access" };
            let message = execution.result.unwrap_err().error.message;
            assert!(message.to_lowercase().contains(expected), "{tool}: {message}");
        }
        let closed = run(&package, "byFetch", json!({ "url": other.url })).await;
        assert!(closed.requests[0].refused.as_ref().unwrap().contains("The network is disabled"));
    }
    assert_eq!(other.state().connections, 0);
}
