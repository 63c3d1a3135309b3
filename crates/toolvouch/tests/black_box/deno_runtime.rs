//! `runtime: deno`: the same tools give the same answers as on QuickJS, and reach nothing more.

use serde_json::{Value, json};
use toolvouch_testkit::site::Site;

use crate::harness::{Project, assert_says, column, on_deno, tool};

macro_rules! also_on_deno {
    ($($module:ident::$test:ident,)*) => {$(
        #[test]
        fn $test() {
            on_deno(crate::$module::$test);
        }
    )*};
}

also_on_deno! {
    javascript::exec_exits_1_on_a_failure_or_a_refusal,
    javascript::a_tools_result_is_judged_like_an_mcp_tools,
    javascript::a_sandbox_limit_is_never_a_refusal,
    javascript_outcomes::config_keeps_its_types,
    javascript_outcomes::an_error_that_is_left_behind_fails,
    javascript_outcomes::what_is_left_behind_with_no_error_passes_and_sends_nothing,
    javascript_outcomes::a_hidden_request_for_the_wrong_url_fails,
    node_parity::the_globals,
    node_parity::number_and_date_formats,
    tool_network::loopback_is_closed_until_it_is_opened,
    tool_network::each_redirect_is_judged_again,
    tool_network::each_limit_of_fetch_is_named,
    tool_network::a_sealed_secret_reaches_its_own_host_only_and_never_the_code,
    tool_network::mocks_answer_in_place_of_the_network,
}

fn exec(source: &str, runtime: &str) -> Value {
    Project::new().with_deno().file("t.js", source).exec(&format!("--runtime {runtime}")).1
}

#[test]
fn all_of_intl_works_and_quickjs_points_to_it() {
    let body = "return [(1234.5).toLocaleString('th-TH-u-nu-thai'), new Intl.RelativeTimeFormat('de').format(-2, 'day'),
        new Date(0).toLocaleString('en-GB'), Intl.DateTimeFormat().resolvedOptions().locale]";
    let call = "{ tool: shop, expect: { equals: ['๑,๒๓๔.๕', vor 2 Tagen, '01/01/1970, 00:00:00', en-US] } }";
    let project = |runtime| {
        Project::with_code(body, runtime, &[call])
            .with_deno()
            .env("TZ", "Asia/Tokyo")
            .env("LANG", "fr_FR")
    };
    project("runtime: deno").check("").passes();
    let lacking = project("runtime: quickjs").check("");
    lacking.is("could_not_run", 3);
    assert_says(lacking.fixture(0)["fix"].as_str().unwrap(), &["`runtime: deno`"]);
}

#[test]
fn call_probe_and_health_use_the_runtime() {
    let settings = "runtime: deno, read_only: true,
        parameters: { type: object, required: [word], properties: { word: { type: string } } }";
    let body = "return new Intl.ListFormat('de').format([params.word, 'b'])";
    let project =
        Project::with_code(body, settings, &["{ tool: shop, args: { word: a } }"]).with_deno();
    project.run("call shop shop word=a").exits(0, &["a und b"]);
    project.report("probe", "").passes();
    let health: Value = project.run("health --json").stdout.parse().unwrap();
    assert_eq!(column(&health["tools"], "executionHealth"), ["HEALTHY"]);
}

#[test]
fn both_runtimes_have_the_same_globals() {
    let source = tool(
        "return Object.getOwnPropertyNames(globalThis).filter((name) => globalThis[name] !== undefined).sort()",
    );
    let mut on_quickjs = exec(&source, "quickjs")["result"].take();
    // The engine's own class for its own errors.
    on_quickjs.as_array_mut().unwrap().retain(|name| name != "InternalError");
    assert_eq!(exec(&source, "deno")["result"], on_quickjs);
}

#[test]
fn errors_and_console_limits_are_the_same() {
    let sources = [
        "interface P { n: number }\nenum E { A }\nexport async function execute(p: P) {\n  const é = '😀'; await 0; nowhere();\n}".to_owned(),
        tool("\n  await fetch('http://')"),
        tool("\n  return (;"),
        tool("eval('1')"),
        tool("throw 'text'"),
        tool("await new Promise(() => {})"),
        tool("const loop = {}; loop.loop = loop; return loop"),
        tool("return 'x'.repeat(10 << 20)"),
        tool("const all = []; for (;;) all.push(new Array(1e5).fill(0.5))"),
        tool("const all = []; for (;;) all.push(new Uint8Array(2 ** 26))"),
        tool("const again = () => 1 + again(); again()"),
        tool("for (let n = 0; n < 1100; n++) console.log(n); throw new RangeError('end')"),
        tool("console.log('x'.repeat(8 << 20)); throw new RangeError('end')"),
    ];
    for source in sources {
        let [on_quickjs, on_deno] = ["quickjs", "deno"].map(|runtime| {
            let reply = exec(&source, runtime);
            let error = &reply["error"];
            json!([error["type"], error["line"], column(&reply["consoleOutput"], "message")])
        });
        assert!(on_deno[0].is_string(), "{source}");
        assert_eq!(on_deno, on_quickjs, "{source}");
    }
}

#[test]
fn the_operators_memory_limit_counts_buffers_but_not_garbage() {
    let error = |body| {
        let project = Project::new().with_deno().env("TOOLVOUCH_TOOL_MEMORY_MIB", "16");
        project.file("t.js", tool(body)).exec("--runtime deno").1["error"]["type"].take()
    };
    assert_eq!(error("globalThis.kept = new ArrayBuffer(2 ** 25); return 1"), "MemoryLimit");
    assert_eq!(
        error("for (let n = 0; n < 32; n++) new ArrayBuffer(2 ** 20); return 1"),
        Value::Null
    );
}

#[test]
fn an_error_has_its_place_in_the_typescript_and_no_path_of_ours() {
    let source = "type N = number;\nasync function execute() {\n  const é: string = '😀'; const error = new Error('no');\n  console.log(error, error.stack); throw error;\n}";
    let reply = exec(source, "deno");
    assert_eq!((&reply["error"]["line"], &reply["error"]["column"]), (&json!(3), &json!(40)));
    assert_eq!(reply["error"]["stack"], "Error: no\n    at execute (tool.js:3:40)");
    assert!(!reply.to_string().contains("main.mjs"), "{reply}");
    assert_eq!(reply["isolation"], "namespaces+landlock");
    assert!(reply["memoryUsed"].as_u64() > Some(0), "{reply}");
}

#[test]
fn code_that_gets_past_validation_reaches_no_file_variable_or_address() {
    let site = Site::showing("export default 'reached'");
    let body = "
        const named = (name) => globalThis[name];
        const run = (code) => Promise.resolve(code).then(named('ev' + 'al'));
        const tries = [
            () => named('Deno').readTextFileSync(params.file),
            () => named('process').env.PRIVATE,
            () => named('require')('node:fs'),
            () => run('import(\"node:process\")'),
            () => run(`import('file://${params.file}')`),
            () => run(`import('${params.url}')`),
            () => fetch.constructor('return 1')(),
            () => fetch(`file://${params.file}`),
            () => fetch(params.url),
        ];
        return Promise.all(tries.map((attempt) => (async () => attempt())().then(() => 'reached', (error) => error.name)));";
    let project = Project::new()
        .with_deno()
        .env("PRIVATE", "reached")
        .file("private.mjs", "export default 'reached'")
        .file("t.js", tool(body));
    let params = json!({ "file": project.path("private.mjs"), "url": site.url("/") });
    let (_, reply) = project.exec(&format!("--runtime deno --params '{params}'"));
    let errors = [&["TypeError"; 3][..], &["EvalError"; 4], &["TypeError"; 2]].concat();
    assert_eq!(reply["result"], json!(errors), "{reply}");
    assert!(site.requests().is_empty());
}

#[test]
fn a_missing_deno_or_an_unknown_runtime_is_not_the_tools_fault() {
    let project = Project::with_code("return 1", "runtime: deno", &["{ tool: shop }"])
        .env("TOOLVOUCH_DENO", "/bin/false");
    project.check("").is("could_not_run", 3);
    project.run("exec t.js --runtime deno").exits(3, &["TOOLVOUCH_DENO", "Install Deno"]);
    project.run("exec t.js --runtime node").exits(2, &["`quickjs` or `deno`"]);
    Project::with_code("", "runtime: node", &[]).run("check").exits(2, &["`quickjs` or `deno`"]);
    Project::with_shop("npm: notes, runtime: deno", &[]).run("check").exits(2, &["`runtime`"]);
}
