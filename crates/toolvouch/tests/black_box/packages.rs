use serde_json::{Value, json};
use toolvouch_testkit::{Server, deno, program, root};

use crate::harness::{Project, assert_says, column};

const REAL: [(&str, usize); 5] = [
    ("@exalabs/ai-sdk", 1),
    ("@tavily/ai-sdk", 4),
    ("@upstash/context7-tools-ai-sdk", 2),
    ("@langchain/tavily", 6),
    ("@supermemory/tools", 14),
];

pub fn registry() -> Server {
    Server::printing_its_port(
        program("node")
            .arg(root().join("crates/toolvouch/tests/clients/registry.mjs"))
            .arg(root().join("crates/npm/tests/packages")),
    )
}

/// With Deno, and with this registry as the only one.
pub fn using(registry: &Server, project: Project) -> Project {
    project
        .env("TOOLVOUCH_DENO", deno().to_str().unwrap())
        .env("NPM_CONFIG_REGISTRY", &registry.url("/"))
}

fn real(name: &str) -> String {
    format!("npm:{}", root().join(".tools/node/node_modules").join(name).display())
}

fn health(project: &Project, flags: &str) -> (i32, Value) {
    let ran = project.run(&format!("health --json {flags}"));
    (
        ran.code,
        ran.stdout.parse::<Value>().unwrap_or_else(|_| panic!("{}", ran.stderr))["tools"].take(),
    )
}

#[test]
fn real_packages_with_no_key_and_no_network_are_never_broken() {
    let registry = registry();
    let project = using(&registry, Project::new());
    for (name, count) in REAL {
        let (code, tools) = health(&project, &format!("--offline {}", real(name)));
        assert_eq!(
            (code, column(&tools, "importHealth")),
            (4, vec!["HEALTHY"; count]),
            "{tools:#}"
        );
        assert_eq!(tools[0]["package"]["npmPackageName"], name);
        assert!(
            column(&tools, "status").contains(&"needs configuration")
                && !column(&tools, "status").contains(&"healthy"),
            "{tools:#}"
        );
    }
}

#[test]
fn a_real_package_runs_to_success_against_a_mock() {
    let mock = registry();
    let settings = format!(
        "npm: '{}', exports: addMemoryTool, allow_net: 127.0.0.1, env: {{ SUPERMEMORY_API_KEY: key-of-the-test, SUPERMEMORY_BASE_URL: '{}' }}",
        real("@supermemory/tools"),
        mock.url("")
    );
    let call = "{ tool: addMemoryTool, args: { memory: a fact }, expect: { contains: 'Bearer key-of' }, test: \"test('queued', () => expect(res.body.memory.status).to.equal('queued'))\" }";
    let project = using(&mock, Project::with_shop(&settings, &[call]));
    assert!(!project.check("").passes().report.to_string().contains("key-of-the-test"));
    assert_eq!(column(&health(&project, "--allow-writes").1, "status"), ["healthy"]);
}

#[test]
fn each_way_of_failing_gets_its_own_health() {
    let registry = registry();
    let project = using(&registry, Project::new());
    let cases = [
        ("npm:failed-import", 1, "search", ["BROKEN", "UNKNOWN"], "broken"),
        ("npm:no-such-package", 1, "default", ["BROKEN", "UNKNOWN"], "broken"),
        ("npm:crash@1.0.0", 1, "crash", ["HEALTHY", "BROKEN"], "broken"),
        ("npm:hang --timeout 3s", 0, "spin", ["HEALTHY", "UNKNOWN"], "transient"),
        ("npm:factories --offline", 1, "fromApiKey", ["HEALTHY", "HEALTHY"], "config"),
    ];
    for (flags, exit_code, name, [import, execution], category) in cases {
        let (code, tools) = health(&project, flags);
        let tool = tools
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["exportName"] == name)
            .unwrap_or_else(|| panic!("{tools:#}"));
        let found =
            json!([tool["importHealth"], tool["executionHealth"], tool["lastError"]["category"]]);
        assert_eq!(found, json!([import, execution, category]), "{flags}: {tool:#}");
        assert!(code == exit_code || flags.contains("hang"), "{flags}");
    }
    project
        .run("health npm:crash")
        .exits(1, &["✗ crash  broken", "Cannot read properties of undefined", "1 tool. broken: 1"]);
    project.check("npm:failed-import").fails_at("reachable", &["cannot be imported"]);
    project.check("npm:./nowhere").is("could_not_run", 3).stops_at("config", &["no package.json"]);
    project.check("npm:crash").is("reachable_only", 0);
    project.run("health 'npm:--allow-all'").exits(2, &["not the name of an npm package"]);
}

#[test]
fn a_server_that_is_down_for_now_is_not_green() {
    let down = "require('http').createServer((_, reply) => reply.writeHead(503).end())\
                .listen(0, '127.0.0.1', function () { console.log(`${this.address().port}`) })";
    let server = Server::printing_its_port(program("node").args(["-e", down]));
    let (code, tools) = health(&Project::new(), &server.url("/mcp"));
    assert_eq!((code, column(&tools, "importHealth")), (3, vec!["UNKNOWN"]));
}

#[test]
fn only_what_is_known_to_be_safe_is_called_unasked() {
    let registry = registry();
    let project = using(&registry, Project::new().file("t.js", "const execute = () => 1"));
    let called = |flags: &str| {
        let tools = health(&project, flags).1;
        let healthy =
            tools.as_array().unwrap().iter().filter(|tool| tool["lastSuccessAt"].is_string());
        healthy.map(|tool| tool["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(called("npm:notes"), ["addNote"]);
    assert_eq!(called("npm:notes --allow-writes"), ["addNote", "deleteNote"]);
    assert_eq!(called("npm:factories --offline -e DEMO_API_KEY=a-key"), [""; 0]);
    let with_key = called("npm:factories --offline -e DEMO_API_KEY=a-key --allow-writes").join(" ");
    assert_says(
        &with_key,
        &[
            "fromEnvMap",
            "fromApiKey",
            "fromKey",
            "fromValue",
            "throwsWhenRun",
            "refusesWhenRun",
            "Lookup",
            "several.first",
        ],
    );
    assert_eq!(called("-- faulty-mcp"), ["list_orders"]);
    assert_eq!((called("t.js").len(), called("t.js --allow-writes").len()), (0, 1));
    project.run("health npm:notes").exits(0, &["? deleteNote  unknown", "`skipExecution`"]);
}

#[test]
fn a_lack_on_our_side_is_no_word_on_the_package() {
    let registry = registry();
    let project = using(&registry, Project::new());
    project.run("call npm:notes addNote text=hello --save").exits(0, &["n1"]);
    project.check("").passes();
    drop(registry);
    project.run("health npm:crash").exits(3, &["could not be fetched", "0 tools"]);
    project
        .env("TOOLVOUCH_DENO", "/bin/false")
        .check("")
        .is("could_not_run", 3)
        .stops_at("config", &["Deno"]);
}

#[test]
fn generated_parameters_fit_the_schemas_of_real_tools() {
    let registry = registry();
    let project = using(&registry, Project::new()).env("FASTMCP_CHECK_FOR_UPDATES", "off");
    let servers = [
        "-- mcp-server-everything stdio",
        "-- mcp-server-filesystem .",
        "-- mcp-server-time --local-timezone UTC",
        "-e FASTMCP_CHECK_FOR_UPDATES=off -- mcp-server-motherduck --db-path :memory: --read-write",
    ];
    let targets = servers
        .map(str::to_owned)
        .into_iter()
        .chain(REAL.map(|(name, _)| format!("--offline {}", real(name))));
    let lists: Vec<Value> = targets
        .map(|target| {
            project.run(&format!("list --json {target}")).exits(0, &[]).stdout.parse().unwrap()
        })
        .collect();
    let tools: Vec<_> = lists.iter().flat_map(|list| list["tools"].as_array().unwrap()).collect();
    let misfits = tools.iter().filter(|tool| {
        let validator = jsonschema::options()
            .should_validate_formats(true)
            .build(&tool["inputSchema"])
            .unwrap();
        !validator
            .is_valid(&toolvouch_core::schema::parameters::generate(&tool["inputSchema"]).into())
    });
    assert_eq!(misfits.map(|tool| &tool["name"]).collect::<Vec<_>>(), [&Value::Null; 0]);
    assert!(tools.len() >= 60, "{}", tools.len());
}
