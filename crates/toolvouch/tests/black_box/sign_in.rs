//! Credentials in headers, and what a 401 leads to.

use toolvouch_testkit::Server;

use crate::harness::{Project, SHIPPED};

const TOKEN: &str = "right-token-123";

fn project(server: &Server, path: &str, token: Option<&str>) -> Project {
    let headers = token.map_or("", |_| ", headers: { Authorization: 'Bearer ${SHOP_TOKEN}' }");
    Project::with_shop(&format!("url: '{}'{headers}", server.url(path)), &[SHIPPED])
        .env("SHOP_TOKEN", token.unwrap_or_default())
}

#[test]
fn a_token_is_accepted_refused_or_missing() {
    let server = Server::faulty(&format!("--token {TOKEN}"));
    for path in ["/mcp", "/sse"] {
        assert_eq!(
            project(&server, path, Some(TOKEN)).check("").passes().step("auth")["status"],
            "passed"
        );

        let missing = project(&server, path, None).check("");
        missing.fails_at(
            "auth",
            &[
                "401",
                &format!("token from {}", server.url("")),
                "Authorization: \"Bearer ${TOKEN}\"",
            ],
        );
        assert_eq!(missing.step("reachable")["status"], "passed");

        let wrong = project(&server, path, Some("wrong-token-456")).check("");
        wrong.fails_at(
            "auth",
            &["refused the `Authorization` header", "unknown caller [redacted]", "Renew"],
        );
    }
}

#[test]
fn a_token_with_no_scheme_is_pointed_out() {
    let server = Server::faulty(&format!("--token {TOKEN}"));
    Project::new()
        .check(&format!("{} --header 'Authorization: {TOKEN}'", server.url("/mcp")))
        .fails_at("auth", &["names no scheme"]);
}

#[test]
fn a_bare_401_lists_the_urls_tried() {
    let server = Server::faulty("bare-unauthorized");
    let tried = ["protected-resource/mcp", "protected-resource ", "authorization-server"]
        .map(|name| server.url(&format!("/.well-known/oauth-{name}")));
    project(&server, "/mcp", None)
        .check("")
        .fails_at("auth", &["no `WWW-Authenticate` challenge", &tried[0], &tried[1], &tried[2]]);
}

#[test]
fn a_401_to_a_call_fails_auth_and_is_no_refusal() {
    let server = Server::faulty(&format!("guards-calls-only --token {TOKEN}"));
    let checked = Project::with_shop(
        &format!("url: '{}'", server.url("/mcp")),
        &["{ tool: list_orders, expect_error: true }"],
    )
    .check("");
    assert_eq!(checked.fails_at("auth", &["401", "list_orders"]).fixture_statuses(), ["failed"]);
}

#[test]
fn an_unset_or_empty_variable_is_the_checkers_problem() {
    let server = Server::faulty("");
    project(&server, "/mcp", Some(""))
        .check("")
        .is("could_not_run", 3)
        .stops_at("config", &["`SHOP_TOKEN` is not set", ".env"]);
}

#[test]
fn a_redirect_is_followed_within_the_origin_only() {
    let elsewhere = Server::faulty("");
    project(&elsewhere, "/moved", None).check("").passes();

    let untouched = Server::faulty("");
    let redirecting = Server::faulty(&format!("--redirect {}", untouched.url("/mcp")));
    project(&redirecting, "/mcp", Some(TOKEN))
        .check("")
        .fails_at("reachable", &["307", &untouched.url("/mcp")]);
    let first_visit = "{ tool: history, select: '$[?@==\"POST server/discover\"]', expect: { equals: [POST server/discover] } }";
    Project::with_shop(&format!("url: '{}'", untouched.url("/mcp")), &[first_visit])
        .check("")
        .passes();
}
