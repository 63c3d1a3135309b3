//! What `lint` finds in a server's sign-in, with and without credentials.

use super::{assert_finds_only, over_http};
use crate::harness::{Checked, Project, assert_says};
use crate::python_sdk::{SdkServer, VERSION_1, VERSION_2};

const STEP: &str = "protocol_edges";
const SIGNED_IN: &str = "-H 'Authorization: Bearer right-token'";

fn lint(switches: &str, flags: &str) -> Checked {
    over_http(&format!("--token right-token {switches}"), "/mcp", flags)
}

#[track_caller]
fn assert_is_reviewed_and_clean(linted: &Checked) {
    assert_says(
        linted.finds(&[]).step(STEP)["message"].as_str().unwrap(),
        &["resource metadata", "provider's metadata", "challenge", "made-up tokens"],
    );
}

#[test]
fn a_sound_sign_in_is_clean_but_not_green_without_credentials() {
    assert_is_reviewed_and_clean(lint("", SIGNED_IN).passes());
    assert_is_reviewed_and_clean(lint("", "").fails_at("auth", &["no credentials are declared"]));
    assert_is_reviewed_and_clean(&over_http("--token right-token", "/sse", ""));
    lint("guards-calls-only", "").passes();
}

#[test]
fn each_fault_is_found_with_and_without_credentials() {
    for (switch, finding, words) in [
        ("bad-token-status", "error bad-token-status", "HTTP 500, not 401: jwt malformed"),
        ("accepts-any-token", "error accepts-any-token", "accepts a made-up token"),
        ("trusts-any-jwt", "error accepts-any-token", "accepts an expired JWT"),
        ("no-pkce", "error no-pkce", "lacks `S256`"),
        ("bad-resource-metadata", "error bad-resource-metadata", "is not the server's address"),
        ("names-missing-metadata", "error bad-resource-metadata", "/metadata (HTTP 404)"),
        ("bad-provider-metadata", "error bad-provider-metadata", "/tenant, and not"),
        ("metadata-mismatch", "warning metadata-mismatch", "by its last slash"),
        ("omits-challenge", "warning bad-challenge", "no `Bearer` challenge"),
    ] {
        for flags in ["", SIGNED_IN] {
            assert_finds_only(&lint(switch, flags), finding, STEP, words);
        }
    }
    let guarded_calls = lint("guards-calls-only no-pkce", "");
    assert_finds_only(&guarded_calls, "error no-pkce", STEP, "lacks `S256`");
}

#[test]
fn each_field_of_the_resource_metadata_is_checked() {
    const BAD: &str = "error bad-resource-metadata";
    const MISMATCH: &str = "warning metadata-mismatch";
    for (change, finding, words) in [
        (r#""resource":null"#, BAD, "`resource` is missing"),
        (r#""resource":"ORIGIN/mcp#top""#, BAD, "has a fragment"),
        (r#""authorization_servers":[]"#, BAD, "is empty"),
        (r#""authorization_servers":"ORIGIN""#, BAD, "must be a list of strings"),
        (r#""authorization_servers":["/oauth"]"#, BAD, "is not a full URL"),
        (
            r#""authorization_servers":["ORIGIN/none"]"#,
            "error bad-provider-metadata",
            "has no metadata",
        ),
        (r#""bearer_methods_supported":["query"]"#, BAD, "lacks `header`"),
        (r#""scopes_supported":["orders.list"]"#, MISMATCH, "does not list: orders.list"),
        (r#""scopes_supported":["offline_access"]"#, MISMATCH, "has `offline_access`"),
    ] {
        let linted = lint(&format!("--resource-metadata {{{change}}}"), "");
        assert_finds_only(&linted, finding, STEP, words);
    }
}

#[test]
fn each_field_of_the_providers_metadata_is_checked() {
    const BAD: &str = "error bad-provider-metadata";
    const MISMATCH: &str = "warning metadata-mismatch";
    let changing = |change: &str| lint(&format!("--provider-metadata {{{change}}}"), "");
    for (change, finding, words) in [
        (r#""code_challenge_methods_supported":null"#, "error no-pkce", "is missing"),
        (r#""issuer":"ORIGIN/""#, MISMATCH, "by its last slash"),
        (r#""token_endpoint":null"#, BAD, "`token_endpoint` is missing"),
        (r#""authorization_endpoint":"/authorize""#, BAD, "is not a full URL"),
        (r#""token_endpoint":"http://shop.invalid/token""#, BAD, "must use `https`"),
        (r#""response_types_supported":["token"]"#, BAD, "lacks `code`"),
        (r#""grant_types_supported":["implicit"]"#, BAD, "lacks `authorization_code`"),
        (r#""client_id_metadata_document_supported":"yes""#, BAD, "must be a boolean"),
        (r#""protected_resources":["ORIGIN/other"]"#, MISMATCH, "lacks the server's `resource`"),
    ] {
        assert_finds_only(&changing(change), finding, STEP, words);
    }
    changing(r#""scopes_supported":["openid","email"]"#).finds(&[]);
    changing(
        r#""grant_types_supported":["client_credentials"],"code_challenge_methods_supported":null"#,
    )
    .finds(&[]);
}

#[test]
fn the_python_sdks_own_provider_is_not_accused() {
    for version in [VERSION_1, VERSION_2] {
        let server = SdkServer::start(version, &["--oauth"]);
        assert_is_reviewed_and_clean(&Project::new().report("lint", &server.url));
    }
}
