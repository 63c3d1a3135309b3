//! Scenarios, setup, tags, skips, vars, commands and restarts.

use serde_json::json;

use super::{CREATE, DELETE, HTTP, STDIO, calls, notes, scenario};
use crate::harness::{assert_says, column};

fn count_is(count: usize) -> String {
    format!("{{ tool: get_count, expect: {{ equals: {{ count: {count} }} }} }}")
}

#[test]
fn a_failed_step_ends_only_its_own_scenario() {
    let fixtures = format!(
        "scenarios: [{{ name: wrong, steps: [{}, {CREATE}] }}, {{ name: right, steps: [{}] }}]",
        count_is(9),
        count_is(2)
    );
    let checked = notes(STDIO, &fixtures).check("");
    checked.fails_at("fixture_call", &["wrong: get_count"]).goes("failed not_run passed");
    assert_says(checked.report["summary"].as_str().unwrap(), &["1 of 2 scenarios passed"]);
}

#[test]
fn an_isolated_scenario_has_its_own_session() {
    let fixtures = format!(
        "scenarios: [{{ name: a, steps: [{0}] }}, {{ name: b, isolated: true, steps: [{0}] }}, {{ name: c, steps: [{1}] }}]",
        count_is(1),
        count_is(2)
    );
    notes(STDIO, &fixtures).check("").passes();
}

#[test]
fn scenarios_run_side_by_side_only_with_concurrency() {
    let fixtures = |overlaps: bool| {
        format!(
            "scenarios: [{{ name: 'row {{{{n}}}}', each: [{{ n: 1 }}, {{ n: 2 }}], steps: [{{ tool: get_overlap, expect: {{ equals: {{ hasOverlapped: {overlaps} }} }} }}] }}]"
        )
    };
    notes(STDIO, &fixtures(false)).check("").passes();
    let checked = notes(&format!("{STDIO}\nconcurrency: 2"), &fixtures(true)).check("");
    assert_eq!(
        column(&checked.passes().step("fixture_call")["checks"], "scenario"),
        ["row 1", "row 2"]
    );
}

fn tagged() -> String {
    format!(
        "setup: [{CREATE}], cleanup: [{DELETE}],
calls: [{{ tool: get_count, capture: {{ count: $.count }} }}, {{ tool: echo, args: {{ amount: '{{{{count}}}}' }}, tags: quick }}],
scenarios: [
{{ name: reading, tags: [read, quick], steps: [{{ tool: get_note, args: {{ id: '{{{{id}}}}' }} }}, {{ tool: list_notes }}] }},
{{ name: polling, tags: slow, steps: [{{ tool: get_job }}] }}]"
    )
}

#[test]
fn tags_and_filters_choose_whole_scenarios_with_what_they_need() {
    for (flags, called) in [
        ("--tag read", "get_note list_notes"),
        ("--tag quick", "get_count echo get_note list_notes"),
        ("--tag read,slow", "get_note list_notes get_job"),
        ("--tag quick --skip-tag read", "get_count echo"),
        ("--skip-tag quick", "get_count get_job"),
        ("--filter list_notes", "get_note list_notes"),
        ("--filter POLL", "get_job"),
    ] {
        let project = notes(STDIO, &tagged());
        project.check(flags).passes();
        assert_eq!(
            project.called().join(" "),
            format!("create_note {called} delete_note"),
            "{flags}"
        );
    }
}

#[test]
fn a_mistyped_tag_runs_nothing() {
    let project = notes(STDIO, &tagged());
    project.run("check --tag read --tag slwo").exits(4, &["no fixture has the tag `slwo`"]);
    project.run("check --skip-tag slwo").exits(2, &["Did you mean `slow`?"]);
    project.run("check --tag slow --skip-tag slow").exits(4, &[]);
    assert_eq!(project.called(), [""; 0]);
}

#[test]
fn a_skip_is_shown_and_counted() {
    let fixtures = "calls: [{ tool: get_count }, { tool: gone, skip: Not built yet, capture: { id: $.id } }, { tool: get_note, args: { id: '{{id}}' } }],
scenarios: [{ name: later, skip: See issue 7, steps: [{ tool: die }], cleanup: [{ tool: die }] }]";
    let project = notes(STDIO, fixtures);
    project.check("").passes().goes("passed skipped skipped skipped skipped").has(
        2,
        "skipped",
        &["captures `id` is skipped"],
    );
    project.run("check").exits(
        0,
        &[
            "skipped: Not built yet",
            "skipped: See issue 7",
            "1 of 1 fixture passed; 2 fixtures skipped; 1 scenario skipped",
        ],
    );
}

#[test]
fn a_run_in_which_everything_is_skipped_checks_nothing() {
    let project = notes(
        STDIO,
        &format!(
            "setup: [{CREATE}], calls: [{{ tool: get_count, skip: Broken }}], cleanup: [{DELETE}]"
        ),
    );
    project.check("").is("nothing_checked", 4).goes("skipped skipped skipped");
    project.run("check").exits(4, &["Every fixture is skipped", "Remove `skip`"]);
    assert_eq!(project.called(), [""; 0]);

    let other =
        "  other: { command: node notes.mjs, fixtures: { calls: [{ tool: get_count }] } }\n";
    let suite = project.read("toolvouch.yaml") + other;
    let project = project.file("toolvouch.yaml", suite);
    project
        .run("check --junit r.xml")
        .exits(0, &["1 connector had nothing to check (notes); 1 connector passed"]);
    assert!(!project.read("r.xml").contains("<error"));
}

#[test]
fn vars_fill_settings_and_fixtures_and_the_flag_wins() {
    let settings =
        "command: node notes.mjs\nenv: { PLAN: '{{plan}}' }\nvars: { plan: gold, amount: 2 }";
    let fixtures = calls(&[
        "{ tool: get_user, select: $.plan, expect: { equals: '{{plan}}', one_of: [gold, '007'] } }",
        "{ tool: echo, args: { amount: '{{amount}}', code: '{{plan}}' } }",
    ]);
    let project = notes(settings, &fixtures);
    assert_eq!(
        project.check("").passes().fixture(1)["args"],
        json!({ "amount": 2, "code": "gold" })
    );
    assert_eq!(
        project.check("--var plan=007 --var amount=3").passes().fixture(1)["args"],
        json!({ "amount": 3, "code": "007" })
    );
    project.run("call notes get_user --var plan=silver").exits(0, &["silver"]);
    project.run("check --var plna=silver").exits(2, &["Did you mean `plan`?"]);
    project.run("check --var api_key=hunter2").exits(2, &["credential"]);
}

#[test]
fn a_var_with_a_uuid_keeps_its_value_through_a_scenario() {
    let steps = "[{ tool: create_note, args: { text: '{{text}}' }, capture: { id: $.id } },
{ tool: get_note, args: { id: '{{id}}' }, select: $.text, expect: { equals: '{{text}}', regex: '^row-[0-9a-f-]{36}$' } }]";
    let project = notes(
        STDIO,
        &format!(
            "scenarios: [{{ name: 'row {{{{n}}}}', each: [{{ n: 1 }}, {{ n: 2 }}], vars: {{ text: 'row-{{{{uuid}}}}' }}, steps: {steps} }}]"
        ),
    );
    project.check("").passes();
    let stored = project.stored_notes();
    assert_ne!(stored[0], stored[1]);
}

#[test]
fn a_script_gets_vars_and_captures_and_no_mistyped_one() {
    let check = |name: &str| {
        let script = format!(
            "{{ tool: get_note, args: {{ id: '{{{{id}}}}' }}, test: \"test('t', () => expect([vars.{name}, vars.city]).to.eql([res.body.id, 'Oslo']))\" }}"
        );
        notes(&format!("{STDIO}\nvars: {{ city: Oslo }}"), &scenario(&[CREATE, &script], &[]))
            .check("")
    };
    check("id").passes();
    check("idd").fails_at("fixture_call", &["vars.idd has no value"]);
}

#[test]
fn a_regex_captures_from_prose_and_takes_its_arguments_type() {
    let create = |pattern: &str| {
        format!(
            "{{ tool: create_in_prose, args: {{ text: tea }}, capture: {{ id: {{ regex: '{pattern}' }} }} }}"
        )
    };
    let get =
        "{ tool: get_note, args: { id: '{{id}}' }, select: $.id, expect: { equals: '{{id}}' } }";
    let project = notes(STDIO, &scenario(&[&create(r"number (\d+)"), get], &[DELETE]));
    assert_eq!(project.check("").passes().fixture(1)["args"], json!({ "id": 1 }));
    notes(STDIO, &scenario(&[&create(r"id (\d+)"), get], &[])).check("").is("failed", 1).has(
        0,
        "failed",
        &["found no text"],
    );
}

#[test]
fn tmp_is_a_new_folder_that_is_removed() {
    let settings = "command: node notes.mjs\nenv: { STORE: '{{tmp}}/notes.json' }";
    let project = notes(
        settings,
        &calls(&[
            CREATE,
            "{ tool: get_user, expect: { contains: '{{tmp}}/notes.json' } }",
            "{ run: 'ls {{tmp}}', expect: { equals: notes.json } }",
        ]),
    );
    let checked = project.check("");
    let folder =
        checked.passes().fixture(2)["target"].as_str().unwrap().strip_prefix("ls ").unwrap();
    assert!(folder.starts_with('/') && !std::path::Path::new(folder).exists(), "{folder}");
}

#[test]
fn a_command_seeds_data_and_its_failure_is_its_own() {
    let fixtures = |command: &str| {
        format!(
            "setup: [{{ run: {command}, timeout: 2s }}], calls: [{{ tool: get_note, args: {{ id: 7 }}, expect: {{ contains: seeded }} }}]"
        )
    };
    let check = |command: &str| {
        notes(STDIO, &fixtures(command))
            .file("seed.json", r#"[{ "id": 7, "owner": "ada", "text": "seeded" }]"#)
            .check("")
    };
    check("cp seed.json notes.json").passes();
    check("cp nothing.json notes.json")
        .fails_at("fixture_call", &["The command failed", "nothing.json"])
        .goes("failed not_run");
    check("sleep 60").fails_at("fixture_call", &["did not end within 2 s"]);
    check("no-such-program").is("could_not_run", 3).has(0, "could_not_run", &["correct `run`"]);
    check("'cp ${SEED} notes.json'").is("could_not_run", 3).stops_at("config", &["`SEED`"]);
}

#[test]
fn a_servers_text_cannot_become_part_of_a_command() {
    for (text, command) in [
        ("x; touch owned", "[sh, -c, 'echo {{text}}']"),
        ("--delete", "[echo, '{{text}}']"),
        ("../owned", "[touch, 'a/{{text}}']"),
    ] {
        let create = format!(
            "{{ tool: create_note, args: {{ text: '{text}' }}, capture: {{ text: $.text }} }}"
        );
        let project = notes(STDIO, &scenario(&[&create, &format!("{{ run: {command} }}")], &[]));
        project.check("").fails_at("fixture_call", &["The command was not run"]);
        assert!(!project.path("owned").exists());
    }
}

#[test]
fn restart_gives_a_new_process_with_the_same_data() {
    for settings in [STDIO, HTTP] {
        let steps = [
            CREATE,
            &count_is(1),
            "{ restart: true }",
            &count_is(1),
            "{ tool: get_note, args: { id: '{{id}}' } }",
        ];
        let project = notes(settings, &scenario(&steps, &[DELETE]));
        project.check("").passes();
        assert_eq!(project.read("pids").lines().count(), 2);
    }
}

#[test]
fn together_counts_the_calls_that_succeed() {
    let project = notes(
        STDIO,
        &calls(&[
            "{ together: [{ tool: claim }, { tool: claim }, { tool: claim }], successes: 1 }",
        ]),
    );
    project.check("").passes().has(0, "passed", &["1 of 3 calls succeeded"]);
    project.check_with("race").is("failed", 1).has(
        0,
        "failed",
        &["3 of 3 calls succeeded, and only 1 may"],
    );
    project.check_with("nobody-wins").is("failed", 1).has(0, "failed", &["None of the 3 calls"]);
    project.check_with("loser-crashes").is("failed", 1).has(0, "failed", &["Call 2", "TypeError"]);

    let overlap = "{ tool: get_overlap, expect: { subset: { hasOverlapped: true } } }";
    notes(STDIO, &calls(&[&format!("{{ together: [{overlap}, {overlap}] }}")])).check("").passes();
    notes(STDIO, &calls(&["{ together: [{ tool: claim }, { tool: claim }] }"]))
        .check("")
        .is("failed", 1);
}

#[test]
fn other_commands_run_no_setup_scenario_or_command() {
    let fixtures = format!("setup: [{{ run: touch ran }}], {}", scenario(&[CREATE], &[DELETE]));
    for command in ["lint", "probe", "health", "snapshot", "list"] {
        let project = notes(STDIO, &fixtures);
        project.run(command);
        assert!(!project.path("ran").exists() && project.stored_notes().is_empty(), "{command}");
        assert!(
            !project
                .called()
                .iter()
                .any(|name| name.starts_with("create") || name.starts_with("delete")),
            "{command}"
        );
    }
}
