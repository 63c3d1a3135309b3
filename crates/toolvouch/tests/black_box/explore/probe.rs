use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use toolvouch_testkit::{deno, root};

use super::{OFFERING, REAL_SERVERS, findings, offering, taking, tool_taking, with_data};
use crate::harness::{Checked, Project, assert_says, column};

pub fn planted(name: &str) -> String {
    root().join("crates/testkit/planted").join(name).display().to_string()
}

pub fn server(side: &str) -> String {
    format!(
        "--timeout 3s --connect-timeout 60s --env SHOP_TOKEN=tea-4f9c2b7e -- node {} {side}",
        planted("server.mjs")
    )
}

/// Each finding as its tool and its rule.
fn accusations(probed: &Checked) -> BTreeSet<(String, String)> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    findings(probed)
        .iter()
        .map(|finding| (text(&finding["fixture"]["tool"]), text(&finding["id"])))
        .collect()
}

/// A planted tool's description is the rule that it breaks.
fn expected(project: &Project, target: &str) -> BTreeSet<(String, String)> {
    let listed: Value = project.run(&format!("list --json {target}")).stdout.parse().unwrap();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let tools = listed["tools"].as_array().unwrap().iter().filter(|tool| tool["name"] != "twin");
    tools.map(|tool| (text(&tool["name"]), text(&tool["description"]))).collect()
}

#[test]
fn finds_each_bug_planted_in_a_server() {
    let project = Project::new();
    let probed = project.report("probe", &server("bug"));
    let expected = expected(&project, &server("bug"));
    assert_eq!(expected.len(), 19);
    assert_eq!(accusations(probed.is("failed", 1)), expected);
    assert!(!probed.report.to_string().contains("tea-4f9c2b7e"));
    let late =
        findings(&probed).iter().find(|finding| finding["fixture"]["tool"] == "audit").unwrap();
    assert_eq!(late["fixture"]["args"], json!({ "verbose": true }));
}

#[test]
fn accuses_no_twin_in_a_server() {
    let probed = Project::new().report("probe", &server("twin"));
    assert_says(probed.passes().step("probe")["message"].as_str().unwrap(), &["on 19 tools"]);
}

/// A connector for the sound tool and for each of its bugs, and the rules that each breaks.
pub fn planted_javascript() -> (Map<String, Value>, Vec<BTreeSet<String>>) {
    let source = std::fs::read_to_string(planted("weather.js")).unwrap();
    let lines: Vec<_> = source.lines().collect();
    let bug_in = |line: &'_ str| {
        Some(line.trim().strip_prefix("// finds ")?.split_once(": ")?)
            .map(|(rule, code)| (rule.to_owned(), code.to_owned()))
    };
    let with = |change: Option<(usize, &str)>| {
        let code = lines.iter().enumerate().filter(|(_, line)| bug_in(line).is_none());
        let code = code.map(|(at, line)| {
            change.filter(|(place, _)| *place == at).map_or(*line, |(_, bug)| bug)
        });
        let parameters = json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] });
        json!({ "code": code.collect::<Vec<_>>().join("\n"), "parameters": parameters })
    };
    let mut connectors = Map::from_iter([("twin".to_owned(), with(None))]);
    let mut rules = vec![BTreeSet::new()];
    for (at, (rule, code)) in
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, bug_in(line)?)))
    {
        connectors.insert(format!("line-{}", at + 1), with(Some((at + 1, &code))));
        rules.push(BTreeSet::from([rule]));
    }
    (connectors, rules)
}

#[test]
fn finds_each_bug_planted_in_javascript_and_accuses_no_twin() {
    let (connectors, rules) = planted_javascript();
    assert_eq!(rules.len(), 13);
    let probed = Project::new()
        .file("toolvouch.json", json!({ "connectors": connectors }).to_string())
        .report("probe", "");
    for (connector, rules) in probed.report["connectors"].as_array().unwrap().iter().zip(rules) {
        let found = connector["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["step"] == "probe");
        let found: BTreeSet<_> =
            found.map(|finding| finding["id"].as_str().unwrap().to_owned()).collect();
        assert_eq!(found, rules, "{} {:#}", connector["name"], connector["findings"]);
    }
    assert_eq!(probed.connector()["verdict"], "nothing_checked");
}

#[test]
fn plays_upstream_faults_to_a_package() {
    let project = Project::new().env("TOOLVOUCH_DENO", deno().to_str().unwrap());
    let target = format!("npm:{}", planted("package"));
    let probed = project.report("probe", &target);
    assert_eq!(accusations(&probed), expected(&project, &target));
    assert_says(
        &probed.step("probe")["notes"].to_string(),
        &["A placeholder was used for `RATES_API_KEY`"],
    );
}

#[test]
fn the_same_seed_gives_the_same_report() {
    fn without_times(value: &mut Value) {
        if let Some(fields) = value.as_object_mut() {
            fields.retain(|key, _| key != "durationMs" && key != "startedAt");
            fields.values_mut().for_each(without_times);
        }
        value.as_array_mut().into_iter().flatten().for_each(without_times);
    }
    let probe = |seed: u32| {
        let mut probed = Project::new()
            .report("probe", &format!("--seed {seed} --tool search --tool sum {}", server("bug")));
        without_times(&mut probed.report);
        (probed.step("probe")["checks"].clone(), probed.report)
    };
    assert_eq!(probe(7), probe(7));
    assert_ne!(probe(7).0, probe(8).0);
}

#[test]
fn a_tool_that_lacks_its_key_is_not_green() {
    let probed = Project::new().report("probe", "--tool list_orders -- faulty-mcp lacks-key");
    probed.is("could_not_run", 3).stops_at("probe", &["SHOP_API_KEY is required"]);
    Project::new()
        .run("probe --tool list_order -- faulty-mcp")
        .exits(4, &["Did you mean `list_orders`?"]);
}

#[test]
fn real_servers_get_no_false_red() {
    for command in REAL_SERVERS {
        let probed = with_data().report("probe", &format!("-- {command}"));
        assert!(
            !column(&probed.connector()["findings"], "severity").contains(&"error"),
            "{command}: {:#}",
            probed.connector()["findings"]
        );
        probed.is("passed", 0);
    }
}

#[test]
fn a_hostile_schema_gives_a_result() {
    let doubling: Map<_, _> = (0..60)
        .map(|at| {
            (
                format!("d{at}"),
                json!({ "allOf": vec![json!({ "$ref": format!("#/$defs/d{}", at + 1) }); 2] }),
            )
        })
        .chain([("d60".to_owned(), json!({ "type": "string" }))])
        .collect();
    let hostile = [
        tool_taking(
            json!({ "type": "object", "properties": { "next": { "$ref": "#" } }, "required": ["next"] }),
        ),
        tool_taking(
            json!({ "type": "object", "properties": { "id": { "$ref": "#/$defs/d0" } }, "required": ["id"], "$defs": doubling }),
        ),
        taking(
            json!({ "id": { "enum": (0..100_000).map(|at| format!("choice-{at}")).collect::<Vec<_>>() } }),
        ),
        taking(
            json!({ "id": { "type": "string", "pattern": "^(a+)+(b{1,999}){1,999}(?=c)$", "minLength": 5000 } }),
        ),
    ];
    for tool in hostile {
        let project = offering(json!([tool]));
        project.run(&format!("snapshot {OFFERING}")).exits(0, &[]);
        let changed = tool
            .to_string()
            .replace("string", "number")
            .replace("choice-7\"", "other\"")
            .replace("next", "then");
        let project = project.file("tools.json", format!("[{changed}]"));
        assert_ne!(project.report("diff", OFFERING).connector()["changes"], Value::Null);
        for command in ["lint", "probe", "init"] {
            let step = if command == "lint" { "definitions" } else { "tools_list" };
            assert_eq!(project.report(command, OFFERING).step(step)["status"], "passed");
        }
    }
}

#[test]
fn the_example_is_sound() {
    let example = root().join("examples/weather").display().to_string();
    Project::new().report("probe", &format!("{example} --only weather")).passes();
    Project::new().run(&format!("lint {example} --strict")).exits(0, &[]);
}

#[test]
fn a_tool_that_needs_no_body_is_not_accused_of_ignoring_it() {
    let send = "const response = await fetch('https://notes.example', { method: 'POST', signal: AbortSignal.timeout(999) });";
    for body in [
        "return { success: response.ok }",
        "if (!response.ok) return { error: await response.json() }; return { message: 'Saved' }",
    ] {
        Project::with_code(
            &format!("{send} {body}"),
            "description: Saves",
            &["{ tool: shop, mocks: [{ url: '*' }] }"],
        )
        .report("probe", "")
        .passes();
    }
}

#[test]
fn a_tool_that_refuses_everything_is_not_said_to_work() {
    let project = Project::with_code("throw new Error('No such order')", "description: Finds", &[]);
    project.run("probe").exits(4, &["1 tool had no successful call"]);
    assert_eq!(project.report("probe", "").connector()["unproven"], json!(["shop"]));
}
