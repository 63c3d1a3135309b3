use super::{CREATE, DELETE, HTTP, STDIO, calls, notes, scenario};

const IDENTITIES: &str = "identities:
  bob: { headers: { authorization: 'Bearer ${BOB_TOKEN:-bob-token-5678}' } }
  guest: { auth: { type: bearer, token: guest-token-9012 } }
  stranger: { headers: { Authorization: Bearer never-issued } }";
const BOB_CANNOT_READ: &str = "{ as: bob, tool: get_note, args: { id: '{{id}}' }, expect_error: true, expect: { contains: not found } }";

#[test]
fn one_customer_cannot_read_anothers_note() {
    let over_stdio =
        format!("{STDIO}\nidentities: {{ bob: {{ env: {{ USER_TOKEN: bob-token-5678 }} }} }}");
    for settings in [format!("{HTTP}\n{IDENTITIES}"), over_stdio] {
        let project = notes(&settings, &scenario(&[CREATE, BOB_CANNOT_READ], &[DELETE]));
        let checked = project.check("--trace trace.jsonl");
        assert_eq!(checked.passes().fixture(1)["as"], "bob");
        assert!(
            !format!("{}{}", checked.report, project.read("trace.jsonl")).contains("bob-token")
        );
        project.check_with("leak").is("failed", 1).goes("passed failed passed");
    }
}

#[test]
fn a_refused_credential_does_not_pass_for_a_refused_read() {
    let project =
        notes(&format!("{HTTP}\n{IDENTITIES}"), &scenario(&[CREATE, BOB_CANNOT_READ], &[DELETE]))
            .env("BOB_TOKEN", "expired-token");
    project.check("").fails_at("fixture_call", &["The session of `bob` did not open", "401"]);
}

#[test]
fn a_missing_variable_of_an_identity_shows_before_any_call() {
    let settings = format!(
        "{HTTP}\nidentities: {{ bob: {{ headers: {{ Authorization: 'Bearer ${{BOB_TOKEN}}' }} }} }}"
    );
    let project = notes(&settings, &scenario(&[CREATE, BOB_CANNOT_READ], &[]));
    project.check("").is("could_not_run", 3).stops_at("config", &["`bob`", "BOB_TOKEN"]);
    notes(&settings, &calls(&[CREATE])).check("").passes();
}

#[test]
fn expect_status_asks_for_exactly_that_answer() {
    let project = notes(
        &format!("{HTTP}\n{IDENTITIES}"),
        &calls(&[
            "{ as: anonymous, tool: list_notes, expect_status: 401 }",
            "{ as: stranger, tool: list_notes, expect_status: 401 }",
            "{ as: guest, tool: list_notes, expect_status: 403 }",
        ]),
    );
    project.check("").passes();
    project.check_with("any-token").is("failed", 1).goes("failed failed passed").has(
        0,
        "failed",
        &["accepted the call"],
    );
    // This server refuses the list, and forgets to refuse the call.
    project.check_with("open-calls").is("failed", 1).goes("failed failed passed");

    let wrong = [
        "{ as: guest, tool: list_notes, expect_status: 401 }",
        "{ as: anonymous, tool: list_nites, expect_status: 401 }",
        "{ as: anonymous, tool: list_notes }",
    ];
    let checked = notes(&format!("{HTTP}\n{IDENTITIES}"), &calls(&wrong)).check("");
    checked
        .has(0, "failed", &["answered HTTP 403"])
        .has(1, "failed", &["Did you mean `list_notes`?"])
        .has(2, "failed", &["`expect_status: 401`"]);
}

#[test]
fn anonymous_sends_no_credential_from_the_url_the_flags_or_an_account() {
    let start = "start: node notes.mjs {{port}}\nurl: http://127.0.0.1:{{port}}/mcp";
    let fixtures = calls(&[
        "{ tool: get_user, expect: { contains: ada } }",
        "{ as: anonymous, tool: get_user, expect_status: 401 }",
    ]);
    notes(&format!("{start}?api_key=ada-token-1234"), &fixtures).check("").passes();
    notes(start, &fixtures).check("--header 'Authorization: Bearer ada-token-1234'").passes();
    notes(&format!("{start}\nauth: {{ type: bearer, token: ada-token-1234 }}"), &fixtures)
        .check("")
        .passes();
}
