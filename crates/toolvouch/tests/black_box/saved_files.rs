//! Each file that we read gives the same result however people save it.

use serde_json::json;

use crate::harness::{Project, assert_says};
use crate::server::hosted::{Database, Hosted};

const FOLDER: &str = "Åse's 商店 (copy 2)";

/// With numbers and dates bare where text is meant, and JSON with comments and trailing commas.
const FILES: [(&str, &str); 8] = [
    (
        "suite.yaml",
        "connectors:\n  2026:\n    command: [faulty-mcp, --revision, 2025-06-18]\n    protocol: 2025-06-18\n    \
         env: { CITY: Tromsø, ZIP: 0150, VERSION: 1.10, DAY: 2026-01-15, DEBUG: true }\n    fixtures:\n      calls:\n        \
         - { tool: env, label: 1.10, expect: { contains: [Tromsø, 0150, 1.10, 2026-01-15] } }\n        \
         - { prompt: greet, args: { name: 007 }, expect: { contains: 007 } }\n        \
         - { tool: echo, args: { message: \"Tromsø\\nby\" }, test_file: å b.test.js }\n",
    ),
    (
        "SUITE.JSON",
        "{ // Ours\n\"connectors\": {\"shop\": {\"command\": \"faulty-mcp\", \"retries\": 1.0, \"env\": {\"CITY\": \"${CITY}\"},\n\
         \"fixtures\": {\"calls\": [{\"tool\": \"env\", \"select\": \"$.CITY\", \"expect\": {\"equals\": \"Tromsø\"}},]}}}}\n",
    ),
    (".env", "export CITY=Tromsø\n# The end\n"),
    (
        "calls.json",
        "/* Ours */ {\"calls\": [\n{\"tool\": \"echo\", \"args\": {\"message\": \"ø\"}, \"expect\": {\"contains\": \"ø\"}},\n]}\n",
    ),
    (
        "client.json",
        "{ // Ours\n\"mcpServers\": {\"shop\": {\"command\": \"faulty-mcp\",\n\"env\": {\"CITY\": \"Tromsø\", \"VERSION\": 1.10,},},},}\n",
    ),
    (
        "mocks.json",
        "[ // Ours\n{\"url\": \"*\", \"status\": 201.0, \"headers\": {\"version\": 1.10}, \"body\": \"Tromsø\"},\n]\n",
    ),
    (
        "TOOL.JS",
        "// Ours\nasync function execute() {\n  const got = await fetch('https://shop.example');\n  \
         return `${got.status} ${got.headers.get('version')}\n${await got.text()} ø`;\n}\n",
    ),
    ("å b.test.js", "// Ours\ntest('ø', () => expect(res.body.message).to.equal(`Tromsø\nby`));\n"),
];

const SPELLINGS: [fn(&str) -> Vec<u8>; 4] = [
    |text| format!("\u{feff}{text}").into(),
    |text| text.replace('\n', "\r\n").into(),
    |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    },
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
];

fn saved(spell: fn(&str) -> Vec<u8>) -> Project {
    FILES.iter().fold(Project::new(), |project, (name, text)| {
        project.file(&format!("{FOLDER}/{name}"), spell(text))
    })
}

fn path(name: &str) -> String {
    format!("\"{FOLDER}/{name}\"")
}

#[test]
fn on_the_command_line() {
    for spell in SPELLINGS {
        let project = saved(spell);
        project.check(&path("suite.yaml")).passes();
        project.check(&path("SUITE.JSON")).passes();
        project.check(&format!("--fixtures {} -- faulty-mcp", path("calls.json"))).passes();
        let called = project.run(&format!("call --from {} shop env", path("client.json")));
        called.exits(0, &[r#""CITY":"Tromsø""#, r#""VERSION":"1.10""#]);
        let executed =
            project.run(&format!("exec {} --json --mocks {}", path("TOOL.JS"), path("mocks.json")));
        executed.exits(0, &[r#""201 1.10\nTromsø ø""#]);
        project.check(&path("TOOL.JS")).is("reachable_only", 0);
    }
}

#[test]
fn through_push() {
    let server = Hosted::new(Database::Sqlite, "--allow-commands");
    let remote = format!("--server {} --token {}", server.base, crate::server::hosted::ADMIN);
    for spell in SPELLINGS {
        let project = saved(spell);
        project.run(&format!("push {} {remote}", path("suite.yaml"))).exits(0, &[]);
        project.check(&format!("{} {remote}", path("suite.yaml"))).passes();
    }
    // A colleague's line endings are no change.
    assert_eq!(server.get("/api/connectors/2026")["latestVersion"], json!(1));
}

#[test]
fn what_cannot_be_read_is_named() {
    Project::new()
        .file("toolvouch.yaml", b"# Troms\xf8")
        .run("check")
        .exits(2, &["save it as UTF-8"]);
    let pasted = "connectors:\n  shop:\n    command:\u{a0}faulty-mcp\n    retries: 1\n";
    assert_says(
        &Project::new().file("toolvouch.yaml", pasted).run("check").stderr,
        &["no-break space"],
    );
    let ran = Project::with_shop("command: 'faulty-mcp ${TOKEN}'", &[])
        .file(".env", "A=1\nTOKEN hunter2\n")
        .run("check");
    assert!(!ran.exits(2, &[".env", "line 2"]).stderr.contains("hunter2"));
}

#[test]
fn contains_matches_an_accent_in_either_unicode_form() {
    let calls = [
        "{ tool: echo, args: { message: M\u{fc}ller }, expect: { contains: Mu\u{308}ller } }",
        "{ tool: echo, args: { message: Mu\u{308}ller }, expect: { contains: M\u{fc}ller } }",
    ];
    Project::with_shop("command: faulty-mcp", &calls).check("").passes();
}
