//! The tables in `tests/parity` give the same answers in the sandbox as in Node.

use serde_json::{Value, json};
use toolvouch_testkit::{Server, program, root};

use crate::harness::{Project, column};

fn compare(table: &str, least_snippets: usize) {
    let folder = root().join("crates/toolvouch/tests/parity");
    let server = Server::printing_its_port(program("node").arg(folder.join("server.mjs")));
    let params = json!({ "base": server.url("") }).to_string();

    let mut node = program("node");
    node.arg(folder.join("run-in-node.mjs"))
        .arg(folder.join(table))
        .arg(&params)
        .env("TZ", "UTC")
        .env("LANG", "en_US.UTF-8");
    let theirs: Value = serde_json::from_slice(&node.output().unwrap().stdout).unwrap();
    let project = Project::new().file("t.js", std::fs::read(folder.join(table)).unwrap());
    let (code, ours) = project.exec(&format!("--allow-net 127.0.0.1 --params '{params}'"));
    assert_eq!(code, 0, "{:#}", ours["error"]);

    let snippets = theirs["result"].as_object().unwrap();
    assert!(snippets.len() >= least_snippets);
    let differing = snippets
        .iter()
        .filter(|(name, answer)| !toolvouch_core::json::equal(answer, &ours["result"][name]));
    let differences: Vec<_> = differing
        .map(|(name, answer)| format!("{name}\n  Node: {answer}\n  here: {}", ours["result"][name]))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    for key in ["message", "level"] {
        assert_eq!(column(&ours["consoleOutput"], key), column(&theirs["console"], key));
    }
}

#[test]
pub fn the_globals() {
    compare("globals.js", 130);
}

#[test]
pub fn number_and_date_formats() {
    compare("intl.js", 50);
}
