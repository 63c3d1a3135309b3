//! `each`.

use serde_json::{Value, json};

use super::{STDIO, calls, notes};
use crate::harness::{Project, column};

const CONVERT: &str = "tool: convert, args: { amount: '{{amount}}' }, select: $.result, expect: { equals: '{{wanted}}' }";

fn with_table(name: &str, content: impl AsRef<[u8]>) -> Project {
    let fixture = format!(
        "{{ tool: echo, args: {{ amount: '{{{{amount}}}}', code: '{{{{code}}}}', gift: '{{{{gift}}}}' }}, each: {name} }}"
    );
    notes(STDIO, &calls(&[&fixture])).file(name, content)
}

fn sent(project: &Project) -> Value {
    let checked = project.check("");
    checked.passes().step("fixture_call")["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| check["args"].clone())
        .collect()
}

#[test]
fn each_row_has_a_result_with_its_label() {
    let rows =
        "each: [{ amount: 1, wanted: 10 }, { amount: 2, wanted: 21 }, { amount: 3, wanted: 30 }]";
    let project = notes(STDIO, &calls(&[&format!("{{ {CONVERT}, {rows} }}")]));
    let checked = project.check("");
    checked
        .fails_at("fixture_call", &["convert [amount=2, wanted=21]"])
        .goes("passed failed passed");
    project.check("--filter amount=3").passes().goes("passed");

    let checked =
        notes(STDIO, &calls(&[&format!("{{ label: '{{{{amount}}}} NOK', {CONVERT}, {rows} }}")]))
            .check("");
    assert_eq!(
        column(&checked.step("fixture_call")["checks"], "label"),
        ["1 NOK", "2 NOK", "3 NOK"]
    );
}

#[test]
fn a_cell_that_is_expected_equals_a_number_or_its_text() {
    let project = notes(STDIO, &calls(&[&format!("{{ {CONVERT}, each: rows.csv }}")]))
        .file("rows.csv", "amount,wanted\n1.5,15.00\n2,21\n3,\n");
    project.check("").is("failed", 1).goes("passed failed failed").has(
        1,
        "failed",
        &["- 21\n+ 20"],
    );
}

#[test]
fn a_table_as_people_save_it_gives_what_a_clean_one_does() {
    let expected = json!([{ "amount": 1.5, "code": "007", "gift": true }, { "amount": 20, "code": "a, b; æ", "gift": false }, { "code": "" , "gift": true }]);
    let clean = "amount,code,gift\n1.5,007,true\n20,\"a, b; æ\",false\n,,true\n";
    let utf16 = |text: &str| {
        [0xFEFF]
            .into_iter()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let variants: [(&str, Vec<u8>); 10] = [
        ("clean", clean.into()),
        ("Windows", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("old Mac", clean.replace('\n', "\r").into()),
        ("no last line break", clean.trim_end().into()),
        ("empty rows", format!("\n{}\n,,\n", clean.replace("true\n20", "true\n,,\n\n20")).into()),
        ("a title", format!("Prices, 2026,\nExported today\n\n{clean}").into()),
        ("semicolons", "sep=;\namount;code;gift\n1,5;007;TRUE\n20;\"a, b; æ\";FALSE\n;;TRUE\n".into()),
        ("tabs in UTF-16", utf16("amount\tcode\tgift\r\n1.5\t007\ttrue\r\n20\ta, b; æ\tfalse\r\n\t\ttrue\r\n")),
        ("quotes and spare columns", "\"amount\",\"code\",\"gift\",,\n\"1.5\",\"007\",\"true\",,\n\"20\",\"a, b; æ\",\"false\",,\n,,true,,\n".into()),
        ("another order", " gift , remark, amount, code\ntrue,x,1.5,007\nfalse,y,20,\"a, b; æ\"\ntrue,z,,\n".into()),
    ];
    for (name, content) in variants {
        assert_eq!(sent(&with_table("rows.csv", content)), expected, "{name}");
    }
    let rows = r#"[{ "amount": 1.5, "code": "007", "gift": true }]"#;
    assert_eq!(sent(&with_table("rows.json", format!("\u{feff}{rows}\r\n"))), json!([expected[0]]));
}

#[test]
fn a_table_that_cannot_be_read_names_the_cause_and_calls_nothing() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("rows.csv", b"amount,code,gift\n", "no rows"),
        ("rows.csv", b"", "no rows"),
        ("rows.csv", b"amount,code,gift\n1,a,true\n2,b\n", "rows.csv:3"),
        ("rows.csv", b"amount,code,gift\n1,\"a,true\n2,b,true\n", "never closed"),
        ("rows.csv", b"Amount,code,gift\n1,a,true\n", "`Amount`"),
        ("rows.csv", b"amount,code,gift,code\n1,a,true,b\n", "Two columns"),
        ("rows.csv", b"amount,code,gift\n1,bl\xe5,true\n", "save it as UTF-8"),
        (
            "rows.json",
            b"[{ \"amount\": 1, \"code\": \"a\", \"gift\": true },\n{ \"amount\": 1 }]",
            "rows.json:2",
        ),
        ("rows.xlsx", b"PK", "Save a spreadsheet as CSV"),
    ];
    for (name, content, saying) in cases {
        let project = with_table(name, content);
        project.run("check").exits(2, &[saying]);
        assert!(!project.path("pids").exists());
    }
}

#[test]
fn a_number_that_could_mean_two_things_is_not_guessed() {
    for cell in ["\"1,234\"", "$5", "1 000"] {
        let project = with_table("rows.csv", format!("amount,code,gift\n{cell},a,true\n"));
        project.check("").is("failed", 1).has(
            0,
            "failed",
            &["must be of type number", "thousands separator"],
        );
        assert_eq!(project.called(), [""; 0]);
    }
}

#[test]
fn too_many_rows_are_refused() {
    with_table("rows.csv", format!("amount,code,gift\n{}", "1,a,true\n".repeat(100_001)))
        .run("check")
        .exits(2, &["limit of 100000 steps"]);
}
