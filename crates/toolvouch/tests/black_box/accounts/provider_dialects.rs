//! What well-known providers do differently, each on a mock that has only that one habit.

use std::collections::HashMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use toolvouch_testkit::site::{Request, Response, Site};
use url::{Url, form_urlencoded};

use super::storefront::{Storefront, log_in};
use crate::harness::{Checked, Project};

type Form = HashMap<String, String>;

const METADATA: &str = "/.well-known/oauth-authorization-server";
const ROBOT: &str = "type: client_credentials, client_id: robot, client_secret: the-robots-secret";
const PERSON: &str = "type: oauth, client_id: app";

fn form(text: &str) -> Form {
    form_urlencoded::parse(text.as_bytes()).into_owned().collect()
}

fn refuse(status: u16, error: &str, description: &str) -> Response {
    Response {
        status,
        ..Response::json(&json!({ "error": error, "error_description": description }))
    }
}

/// Short-lived, so that each run refreshes.
fn tokens(refresh_token: Option<&str>) -> Response {
    Response::json(
        &json!({ "access_token": "the-access-token", "expires_in": 5, "refresh_token": refresh_token }),
    )
}

fn metadata(origin: &str) -> Response {
    Response::json(&json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "response_types_supported": ["code"],
        "scopes_supported": ["openid"],
        "code_challenge_methods_supported": ["S256"],
    }))
}

/// An MCP server with no tools that is its own provider. `special` answers first.
fn provider(mut special: impl FnMut(&Request, &Form) -> Option<Response> + Send + 'static) -> Site {
    Site::new(move |request| {
        special(request, &form(&request.body)).unwrap_or_else(|| match request.path.as_str() {
            METADATA => metadata(&request.origin),
            "/token" if request.body.is_empty() => refuse(400, "invalid_request", ""),
            "/token" => tokens(None),
            "/register" => Response::json(&json!({ "client_id": "registered" })),
            "/mcp" if request.authorization == "Bearer the-access-token" => {
                let id = request.body.parse::<Value>().unwrap()["id"].take();
                let result = json!({ "supportedVersions": ["2026-07-28"], "capabilities": {} });
                Response::json(&json!({ "jsonrpc": "2.0", "id": id, "result": result }))
            }
            "/mcp" => refuse(401, "invalid_token", ""),
            _ => refuse(404, "not_found", ""),
        })
    })
}

fn project(site: &Site, account: &str) -> Project {
    Project::with_shop(&format!("url: '{}', auth: {{ {account} }}", site.url("/mcp")), &[])
}

#[track_caller]
fn assert_signed_in(checked: &Checked) {
    assert_eq!(checked.step("auth")["status"], "passed", "{:#}", checked.step("auth"));
}

/// Consents at once, and gives the query of the provider's page.
fn consent(project: &Project) -> Form {
    let mut query = Form::new();
    let (code, page) = log_in(project, "shop", |page| {
        query = form(Url::parse(page).unwrap().query().unwrap());
        format!("{}?code=the-one-time-code&state={}", query["redirect_uri"], query["state"])
    });
    assert_eq!(code, 0, "{page}");
    query
}

fn refreshes(site: &Site) -> usize {
    site.requests()
        .iter()
        .filter(|request| request.body.contains("grant_type=refresh_token"))
        .count()
}

#[test]
fn okta_wants_its_endpoint_as_audience_and_no_id_beside_basic() {
    let okta = provider(|request, form| {
        if request.authorization.starts_with("Basic") && form.contains_key("client_id") {
            return Some(refuse(
                401,
                "invalid_request",
                "Cannot supply multiple client credentials.",
            ));
        }
        let claims = BASE64_URL_SAFE_NO_PAD
            .decode(form.get("client_assertion")?.split('.').nth(1)?)
            .unwrap();
        let audience = serde_json::from_slice::<Value>(&claims).unwrap()["aud"].take();
        (audience != format!("{}/token", request.origin))
            .then(|| refuse(401, "invalid_client", "Wrong audience"))
    });
    assert_signed_in(&project(&okta, ROBOT).check(""));
    let key = Storefront::start().seen("privateKeys").remove(0);
    let signer =
        project(&okta, "type: client_credentials, client_id: signer, private_key: '${KEY}'");
    assert_signed_in(&signer.env("KEY", &key).check(""));
}

#[test]
fn google_gives_a_refresh_token_for_access_type_offline() {
    let google = provider(|_, _| None);
    let query = consent(&project(&google, PERSON));
    assert_eq!([&query["access_type"], &query["prompt"]], ["offline", "consent"]);

    let extra = "extra_params: { prompt: login, audience: '${API}' }";
    let query =
        consent(&project(&google, &format!("{PERSON}, {extra}")).env("API", "orders & more"));
    assert_eq!([&query["prompt"], &query["audience"]], ["login", "orders & more"]);
    assert_signed_in(
        &project(&google, &format!("{ROBOT}, {extra}")).env("API", "orders").check(""),
    );
    assert!(google.requests().iter().any(|request| request.body.contains("audience=orders")));
    project(&google, &format!("{PERSON}, extra_params: {{ state: a }}"))
        .run("check")
        .exits(2, &["cannot have `state`"]);
}

#[test]
fn entra_refuses_the_resource_parameter() {
    let entra = provider(|_, form| {
        form.contains_key("resource")
            .then(|| refuse(400, "invalid_target", "AADSTS9010010: It does not match."))
    });
    project(&entra, ROBOT).check("").fails_at("auth", &["AADSTS9010010", "`resource: none`"]);
    assert_signed_in(&project(&entra, &format!("{ROBOT}, resource: none")).check(""));
    assert!(
        !consent(&project(&entra, &format!("{PERSON}, resource: none"))).contains_key("resource")
    );
}

#[test]
fn githubs_bad_refresh_token_ends_the_grant() {
    let github = provider(|_, form| match form.get("grant_type")?.as_str() {
        "refresh_token" => Some(refuse(200, "bad_refresh_token", "It is incorrect or expired.")),
        _ => Some(tokens(Some("the-refresh-token"))),
    });
    let person = project(&github, PERSON);
    consent(&person);
    person.check("").fails_at("auth", &["bad_refresh_token", "`toolvouch login shop`"]);

    let password = project(
        &github,
        "type: password, grant: password, client_id: app, username: ada, password: open-sesame",
    );
    for _ in 0..2 {
        assert_signed_in(&password.check(""));
    }
    assert_eq!(refreshes(&github), 2);
}

#[test]
fn a_refresh_token_survives_a_refusal_and_an_outage_if_it_does_not_rotate() {
    let mut statuses = [503, 429, 200, 504, 200].into_iter();
    let site = provider(move |_, form| match form.get("grant_type")?.as_str() {
        "refresh_token" => {
            statuses.next().filter(|status| *status != 200).map(|status| refuse(status, "", ""))
        }
        _ => Some(tokens(Some("the-refresh-token"))),
    });
    let person = project(&site, PERSON);
    consent(&person);
    for status in ["failed", "failed", "passed", "failed", "passed"] {
        assert_eq!(person.check("").step("auth")["status"], status);
    }
    assert_eq!(refreshes(&site), 5);
}

#[test]
fn metadata_is_followed_through_a_redirect_within_its_origin_only() {
    let moving = |to: String| {
        provider(move |request, _| match request.path.as_str() {
            METADATA => Some(Response::redirect(302, &to)),
            "/moved" => Some(metadata(&request.origin)),
            _ => None,
        })
    };
    let check =
        |site: &Site| project(site, &format!("{ROBOT}, issuer: '{}'", site.url(""))).check("");
    assert_signed_in(&check(&moving("/moved".to_owned())));
    let other = provider(|_, _| None);
    check(&moving(other.url(METADATA))).fails_at("auth", &["no metadata", "HTTP 302"]);
    assert!(other.requests().is_empty());
}

#[test]
fn a_server_with_no_metadata_has_the_default_endpoints_of_2025_03_26() {
    let without_metadata = |status| {
        provider(move |request, _| (request.path == METADATA).then(|| refuse(status, "", "")))
    };
    let site = without_metadata(404);
    let person = project(&site, "type: oauth");
    assert_eq!(consent(&person)["client_id"], "registered");
    assert_signed_in(&person.check(""));

    let failing = without_metadata(503);
    project(&failing, ROBOT).check("").fails_at("auth", &["HTTP 503"]);
    assert!(failing.requests().iter().all(|request| request.path != "/token"));
}
