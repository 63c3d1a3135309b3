//! What `probe` finds inside answers that the protocol accepts.

use serde_json::json;

use super::findings;
use crate::harness::{Project, assert_says, column};
use crate::scripted::{self, text, tool};

#[test]
fn each_switch_of_the_notebook_gets_its_own_finding_and_the_sound_one_gets_none() {
    Project::new().report("probe", "--allow-writes -- faulty-mcp --notes").passes();
    for (switch, id, saying) in [
        ("error-as-success", "error-as-success", "list index out of range"),
        ("garbles-text", "garbled-text", "ZoÃ«"),
        ("huge-number", "unsafe-number", "725653563933458433"),
        ("shows-stack-trace", "stack-trace", "`get_note` returns a stack trace"),
        ("shows-own-path", "internal-path", "/srv/notes/store.db"),
        ("stale-text", "content-mismatch", "$.revision is 3 in the text, and 4"),
        ("mislabels-image", "wrong-media-type", "declared as image/jpeg, and is image/png"),
        ("forgets-await", "unrendered-value", "[object Promise]"),
        ("skips-row", "broken-paging", "item 3 is \"note-4910\" in pages of 2"),
    ] {
        let probed = Project::new().report("probe", &format!("-- faulty-mcp --notes {switch}"));
        let found = findings(&probed).iter().filter(|finding| finding["id"] != "tool-crash");
        let found: Vec<_> = found.collect();
        assert_eq!(column(&json!(found), "id"), [id], "{switch}");
        assert_eq!(found[0]["severity"], "warning");
        assert_says(found[0]["message"].as_str().unwrap(), &[saying]);
    }
}

#[test]
fn check_warns_of_an_error_that_a_fixture_lets_through() {
    let fixture = "{ tool: count_notes, expect: { not_contains: teapot }, test: \"test('text', () => expect(res.body).to.be.a('string'))\" }";
    let check = |switch: &str| {
        Project::with_shop(&format!("command: faulty-mcp --notes {switch}"), &[fixture]).check("")
    };
    check("").passes();
    check("error-as-success").is("passed", 0).finds(&["warning error-as-success fixture_call"]);
}

#[test]
fn a_refusal_without_the_flag_is_not_taken_for_missing_validation() {
    let schema = json!({ "type": "object", "properties": { "owner": {} }, "required": ["owner"] });
    let lookup = scripted::with(
        tool("lookup", &[], text("missing required parameter: owner")),
        "inputSchema",
        schema,
    );
    let probed = scripted::project(&[lookup], &[]).report("probe", "");
    probed.finds(&["warning error-as-success probe"]);
    assert_eq!(findings(&probed)[0]["fixture"], json!({ "tool": "lookup", "expect_error": true }));
}

#[test]
fn answers_that_only_look_wrong_get_no_finding() {
    let both =
        |words: &str, structured| scripted::with(text(words), "structuredContent", structured);
    let answers = [
        both("Found 2 orders", json!({ "orders": [1, 2] })),
        both(r#"{"at": "2026-01-15T10:30:00Z"}"#, json!({ "at": "2026-01-15T10:30:00+00:00" })),
        json!({ "content": [], "structuredContent": { "result": [] } }),
        both("{}", json!({})),
        text(json!({ "id": 9_007_199_254_740_992_u64, "ratio": 0.123_456_789_012_345_68 })),
        text("Errors: 0. Zoé Martin keeps her notes in /home/zoe/notes"),
    ];
    let tools: Vec<_> = answers
        .into_iter()
        .enumerate()
        .map(|(at, answer)| tool(&format!("get_{at}"), &[], answer))
        .collect();
    scripted::project(&tools, &[]).report("probe", "").passes();
}
