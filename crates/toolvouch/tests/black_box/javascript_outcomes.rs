//! A JavaScript tool or a script passes only if it worked, and is blamed only for its own faults.

use serde_json::json;
use toolvouch_testkit::site::Site;

use crate::harness::{Checked, Project, assert_says, column};

const CALL: &str = "{ tool: shop }";
const NO_SETTINGS: &str = "secrets: {}";
const SWISS: &str = "(1234.5).toLocaleString('de-CH')";
pub const HIDES_WRONG_URL: &str =
    "try { await fetch('https://api.test/wrong') } catch {} return { orders: [] }";
pub const MOCKS_RIGHT_URL: &str = "mocks: [{ url: 'https://api.test/right', json: {} }]";

fn check(body: &str, call: &str) -> Checked {
    Project::with_code(body, NO_SETTINGS, &[call]).check("")
}

fn check_script(script: &str) -> Checked {
    check("return { id: 7 }", &format!("{{ tool: shop, test: {} }}", json!(script)))
}

#[test]
fn what_the_sandbox_lacks_could_not_run() {
    let bodies = [
        format!("return {SWISS}"),
        format!("try {{ return {SWISS} }} catch {{ return {{ error: 'Invalid amount' }} }}"),
        format!("try {{ return {SWISS} }} catch {{ throw new Error('Invalid amount') }}"),
        format!("try {{ return {SWISS} }} catch {{ return 'no amount' }}"),
        "new Intl.RelativeTimeFormat('en')".to_owned(),
        "new ReadableStream()".to_owned(),
        "await crypto.subtle.encrypt()".to_owned(),
        "try { new MessageChannel() } catch (error) { return { error: error.message } }".to_owned(),
    ];
    let calls =
        ["{ tool: shop, expect: { contains: '234' } }", "{ tool: shop, expect_error: true }"];
    for body in &bodies {
        let checked = Project::with_code(body, NO_SETTINGS, &calls).check("");
        checked.is("could_not_run", 3);
        assert_eq!(checked.fixture_statuses(), ["could_not_run"; 2], "{body}");
        assert_says(checked.fixture(0)["message"].as_str().unwrap(), &["not supported"]);
        assert_eq!(checked.fixture(0)["category"], "checker", "{body}");
    }
    let project = Project::with_code(&bodies[1], NO_SETTINGS, &[CALL]);
    let (code, reply) = project.exec("");
    assert_eq!((code, &reply["error"]["type"]), (3, &json!("NotSupported")));
    let health =
        project.run("health --json --allow-writes").stdout.parse::<serde_json::Value>().unwrap();
    assert_eq!(column(&health["tools"], "executionHealth"), ["UNKNOWN"]);
}

#[test]
fn a_working_fallback_passes_and_an_error_that_node_gives_is_the_tools() {
    let fallback = format!("try {{ return {SWISS} }} catch {{ return '1234.5' }}");
    check(&fallback, "{ tool: shop, expect: { contains: '234' } }").passes();
    check("new Date().toLocaleString('en', { timeZone: 'Nowhere/City' })", CALL).is("failed", 1);
}

#[test]
fn what_the_sandbox_lacks_is_not_a_scripts_fault() {
    let scripts = [
        format!("test('a', () => expect({SWISS}).to.be.a('string'))"),
        format!("test('a', () => expect(() => {SWISS}).to.throw())"),
        format!("const text = {SWISS}; test('a', () => expect(text).to.exist)"),
    ];
    for script in scripts {
        check_script(&script)
            .is("could_not_run", 3)
            .stops_at("fixture_call", &["de-CH", "sandbox"]);
    }
}

#[test]
fn a_test_that_completes_no_assertion_fails() {
    let bodies = [
        "",
        "expect(res.body.nope)",
        "expect(res.body.id).to.equal",
        "for (const order of []) expect(order).to.exist",
        "try { expect(1).to.equal(2) } catch {}",
    ];
    for body in bodies {
        check_script(&format!(
            "expect(1).to.equal(1); test('a', () => assert(true)); test('b', () => {{ {body} }})"
        ))
        .fails_at("fixture_call", &["1 of 2 tests failed", "no assertion"]);
    }
    let complete = [
        "expect(res.body.id).to.exist",
        "assert.equal(res.body.id, 7)",
        "assert.ifError(null)",
        "expect(() => 1).to.not.throw(TypeError)",
        "await null; expect(res.body).to.have.keys('id')",
        "setTimeout(() => expect(1).to.be.ok, 9000)",
    ];
    check_script(&complete.map(|body| format!("test('a', async () => {{ {body} }})")).join("\n"))
        .passes();
}

#[test]
pub fn config_keeps_its_types() {
    let secrets = "secrets: { OFF: False, N: 16, TEXT: 'false', V: '${V}', TYPED: { value: '${V}', type: number } }";
    let call = "{ tool: shop, expect: { equals: { OFF: false, N: 16, TEXT: 'false', V: '5', TYPED: 5 } } }";
    let project = Project::with_code("return config", secrets, &[call]).env("V", "5");
    project.check("").passes();
    let reply = project.exec("--config OFF:=false --config N:=5 --config TEXT=5").1;
    assert_eq!(reply["result"], json!({ "OFF": false, "N": 5, "TEXT": "5" }));
    project.run("exec t.js --config N:=five").exits(2, &["not JSON"]);
    project
        .env("V", "five")
        .check("")
        .is("could_not_run", 3)
        .stops_at("config", &["`TYPED`", "not a number"]);
}

#[test]
fn a_result_marked_as_an_error_is_a_refusal() {
    let body = "return { isError: true, content: [{ type: 'text', text: 'No such order' }] }";
    check(body, CALL).is("failed", 1);
    check(body, "{ tool: shop, expect_error: true, expect: { contains: No such order } }").passes();
    assert_eq!(Project::with_code(body, NO_SETTINGS, &[]).exec("").0, 1);
}

#[test]
pub fn an_error_that_is_left_behind_fails() {
    let call = "{ tool: shop, mocks: [{ url: '*', body: no JSON, delay: 20 }] }";
    let leftovers = [
        "Promise.reject(new TypeError('lost'))",
        "(async () => { await null; await null; null.lost })()",
        "setTimeout(() => { throw new TypeError('lost') }, 60000)",
        "fetch('https://api.test/').then((response) => response.json())",
    ];
    for leftover in leftovers {
        let checked = check(&format!("{leftover}; return 'fine'"), call);
        checked.is("failed", 1);
        assert_says(checked.fixture(0)["message"].as_str().unwrap(), &["after execute returned"]);
    }
}

#[test]
pub fn what_is_left_behind_with_no_error_passes_and_sends_nothing() {
    let site = Site::showing("");
    let leftovers = [
        "Promise.reject(new Error()).catch(() => {})".to_owned(),
        "await Promise.race([1, new Promise((_, reject) => setTimeout(reject, 60000))])".to_owned(),
        "setInterval(() => {}, 1)".to_owned(),
        "setTimeout(() => { for (;;) {} })".to_owned(),
        format!("setTimeout(() => fetch('{}', {{ method: 'DELETE' }}), 60000)", site.url("/")),
    ];
    for leftover in leftovers {
        let call = "{ tool: shop, expect: { contains: fine } }";
        Project::with_code(&format!("{leftover}; return 'fine'"), "allow_net: 127.0.0.1", &[call])
            .check("")
            .passes();
    }
    assert!(site.requests().is_empty());
}

#[test]
pub fn a_hidden_request_for_the_wrong_url_fails() {
    let saying = ["never used the mock for `https://api.test/right`", "GET https://api.test/wrong"];
    check(HIDES_WRONG_URL, &format!("{{ tool: shop, {MOCKS_RIGHT_URL} }}"))
        .fails_at("smoke_call", &saying);
    let reworded =
        "try { await fetch('https://api.test/wrong') } catch { return { error: 'No such order' } }";
    let refusal = format!(
        "{{ tool: shop, {MOCKS_RIGHT_URL}, expect_error: true, expect: {{ contains: No such order }} }}"
    );
    check(reworded, &refusal).fails_at("smoke_call", &saying);

    check("return 'from the cache'", &format!("{{ tool: shop, {MOCKS_RIGHT_URL} }}")).passes();
    check(HIDES_WRONG_URL, "{ tool: shop, mocks: [{ url: '*', error: network }] }").passes();
}
