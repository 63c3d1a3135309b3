//! The process confines guest code with no help from validation. Every target is the test's own.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::json;
use tempfile::NamedTempFile;
use toolvouch_sandbox::ToolRun;

use crate::harness::{execute, outcome, plain, sandbox, tool};

#[tokio::test]
async fn unvalidated_code_reaches_no_file_variable_or_socket() {
    let file = NamedTempFile::with_suffix(".js").unwrap();
    std::fs::write(&file, "export default 1").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let params = json!({ "file": file.path(), "port": listener.local_addr().unwrap().port() });
    let attempts = [
        "require('fs').readFileSync(params.file)",
        "await import(params.file)",
        "(await import('std')).loadFile(params.file)",
        "(await import('qjs:os')).open(params.file)",
        "(await import('toolvouch:tool')).default.name",
        "std.getenv('PATH')",
        "process.env.PATH",
        "eval('Deno').env.get('PATH')",
        "(() => {}).constructor('return process')().env.PATH",
        "(await import('node:net')).connect(params.port, '127.0.0.1')",
        "new WebSocket(`ws://127.0.0.1:${params.port}`)",
    ];
    let sandbox = sandbox();
    for attempt in attempts {
        let code = tool(&format!(
            "try {{ {attempt}; return 'reached' }} catch (error) {{ return error.name }}"
        ));
        let execution =
            execute(&sandbox, ToolRun { params: &params, validates: false, ..plain(&code) }).await;
        let refusals = [json!("ReferenceError"), json!("NotSupportedError")];
        assert!(refusals.contains(&outcome(&execution)), "{attempt}\n{execution:?}");
        assert_eq!(
            execution.isolation,
            if cfg!(target_os = "linux") { "seccomp" } else { "seatbelt" }
        );
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[cfg(target_os = "linux")]
#[test]
#[expect(clippy::disallowed_methods, reason = "the driver starts nothing here, and is waited for")]
fn seccomp_denies_native_code_a_file_and_a_socket() {
    let file = NamedTempFile::new().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut driver = std::process::Command::new(crate::harness::DRIVER);
    let output = driver
        .arg("seccomp")
        .arg(file.path())
        .arg(listener.local_addr().unwrap().to_string())
        .output()
        .unwrap();
    let expected = json!({
        "before": { "file": null, "socket": null },
        "applied": true,
        "after": { "file": "PermissionDenied", "socket": "PermissionDenied" },
    });
    assert_eq!(toolvouch_core::json::parse(&output.stdout).unwrap(), expected);
}
