use super::{CREATE, DELETE, STDIO, notes};
use crate::harness::assert_says;

#[test]
fn every_report_groups_by_scenario() {
    let fixtures = format!(
        "setup: [{{ tool: get_job }}], calls: [{{ tool: get_count }}], scenarios: [
{{ name: '<b>one</b>', steps: [{CREATE}, {{ tool: get_note, args: {{ id: 9 }} }}, {{ tool: echo }}], cleanup: [{DELETE}] }},
{{ name: two, steps: [{{ tool: echo }}] }}, {{ name: three, skip: Later, steps: [{{ tool: echo }}] }}]"
    );
    let project = notes(STDIO, &fixtures);
    let ran = project.run("check --junit r.xml --html r.html --markdown r.md");
    ran.exits(
        1,
        &[
            "      ✓ Setup\n        ✓ get_job",
            "      ✗ <b>one</b>\n        ✓ create_note",
            "        ✓ cleanup: delete_note",
            "↷ three  skipped: Later",
        ],
    );
    assert_says(
        &ran.stdout,
        &["1 of 1 fixture passed; 1 of 2 scenarios passed; 1 scenario skipped"],
    );
    assert_says(
        &project.read("r.md"),
        &["### ✗ &lt;b&gt;one&lt;/b&gt;", "### ✓ two", "| cleanup: delete\\_note | ✓ ok |"],
    );
    let html = project.read("r.html");
    assert!(html.contains("<h3>two ") && html.contains("<h3>Setup ") && !html.contains("<b>one"));

    let xml = project.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suites =
        document.root_element().children().filter(|node| node.has_tag_name("testsuite")).skip(1);
    let described = suites.map(|suite| {
        ["name", "tests", "failures"].map(|name| suite.attribute(name).unwrap()).join(" ")
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        ["notes: <b>one</b> 4 1", "notes: two 1 0", "notes: three 1 0"]
    );
}
