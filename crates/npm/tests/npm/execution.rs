use std::time::Duration;

use serde_json::json;
use toolvouch_core::limits::MIB;
use toolvouch_core::model::execution::{GuestError, Level};
use toolvouch_npm::{Call, Fault, PROCESS_EXIT, Spec, Stage};

use crate::support::*;

#[tokio::test]
async fn a_crash_has_its_type_and_the_packages_own_frames() {
    let machine = Machine::new();
    let crash = failure(&machine.load(&source("crash")).await, "crash", json!({})).await;
    assert_eq!(
        (crash.stage, &*crash.error.kind, crash.error.is_from_sandbox),
        (Stage::Execution, "TypeError", false)
    );
    let stack = crash.error.stack.unwrap();
    assert!(
        stack.contains("(node_modules/crash/index.mjs:3:") && !stack.contains("execute.mjs"),
        "{stack}"
    );
}

#[tokio::test]
async fn a_hang_ends_at_the_deadline_with_its_console() {
    let machine = Machine::new();
    let package = machine.load(&source("hang")).await;
    let params = json!({});
    let hang = |tool| {
        package.execute(Call { timeout: Some(Duration::from_secs(8)), ..call(tool, &params) })
    };
    let (wait, spin, forget) = tokio::join!(hang("wait"), hang("spin"), hang("forget"));
    for (execution, said, why) in [
        (wait, "waiting { hours: 1 }", "8s"),
        (spin, "spinning", "8s"),
        (forget, "", "never settle"),
    ] {
        let execution = execution.unwrap();
        let error = execution.result.unwrap_err().error;
        assert!(
            error.kind == GuestError::TIMEOUT
                && error.is_from_sandbox
                && error.message.contains(why),
            "{error:?}"
        );
        assert_eq!(execution.console.iter().map(|entry| &*entry.message).collect::<String>(), said);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn dropping_an_execution_ends_its_process() {
    let machine = Machine::new();
    let package = machine.load(&source("hang")).await;
    let params = json!({});
    let is_running = || {
        let children = std::fs::read_to_string("/proc/thread-self/children").unwrap();
        let command_line = |id| std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        children.split_whitespace().any(|id| !command_line(id).is_empty())
    };
    let until = async |wanted| {
        while is_running() != wanted {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::select! {
        _ = package.execute(call("wait", &params)) => panic!("it waits for an hour"),
        () = until(true) => {}
    }
    tokio::time::timeout(Duration::from_secs(60), until(false)).await.unwrap();
}

#[tokio::test]
async fn what_a_package_prints_is_console_output_and_nothing_else() {
    let machine = Machine::new();
    let package = machine.load(&source("unruly")).await;
    let execution = run(&package, "prints", json!({})).await;
    assert_eq!(execution.result.unwrap(), "real");
    let printed: Vec<_> = execution
        .console
        .iter()
        .filter(|entry| entry.level == Level::Log)
        .map(|entry| &entry.message)
        .collect();
    assert_eq!(printed, [r#"{"attempt":{"json":"1","hasNext":false}}"#, "half a line"]);

    let execution = run(&package, "chatters", json!({})).await;
    assert_eq!((execution.result.unwrap(), execution.console.len()), (json!(null), 1_001));
    assert_eq!(
        execution.console[1_000].message,
        "The console output was truncated at the limit of 1000 entries"
    );
    assert_eq!(
        value(&package, "streams", json!({})).await,
        json!({ "last": "1", "half": "\u{fffd}" })
    );
}

#[tokio::test]
async fn every_bad_ending_is_the_packages_failure() {
    let mut machine = Machine::new();
    machine.settings.limits.heap_bytes = 64 * MIB;
    machine.settings.limits.result_bytes = 1_000;
    let package = machine.load(&source("unruly")).await;
    let cases = [
        ("exits", json!({}), PROCESS_EXIT, "3"),
        ("closesOutput", json!({}), PROCESS_EXIT, "before it answered"),
        ("throwsLater", json!({}), "SyntaxError", "JSON"),
        ("throwsText", json!({}), "Error", "only text"),
        ("floods", json!({}), GuestError::STRUCTURE, "too much output"),
        ("returnsText", json!({ "length": 500 }), GuestError::STRUCTURE, "1000 bytes"),
        ("returnsText", json!({ "length": 5_000 }), GuestError::STRUCTURE, "1000 bytes"),
        ("returnsNesting", json!({}), GuestError::STRUCTURE, "nested"),
        ("fillsHeap", json!({}), GuestError::MEMORY, "64 MiB"),
        #[cfg(target_os = "linux")]
        ("fillsBuffers", json!({}), "RangeError", "allocation failed"),
    ];
    for (tool, params, kind, words) in cases {
        let failed = failure(&package, tool, params).await;
        assert!(
            failed.stage == Stage::Execution && failed.error.kind == kind,
            "{tool}: {failed:?}"
        );
        assert!(failed.error.message.contains(words), "{tool}: {failed:?}");
    }
    assert_eq!(value(&package, "returnsText", json!({ "length": 499 })).await, "é".repeat(499));
}

#[tokio::test]
async fn large_arguments_arrive_and_impossible_input_is_refused() {
    let machine = Machine::new();
    let package = machine.load(&source("notes")).await;
    let text = "é\n".repeat(MIB / 2);
    assert!(value(&package, "addNote", json!({ "text": text })).await["note"]["text"] == text);
    let huge = json!("a".repeat(5 * MIB));
    let none = json!({});
    let env = env(&[("A=B", "")]);
    for call in [call("addNote", &huge), Call { env: &env, ..call("addNote", &none) }] {
        assert!(matches!(package.execute(call).await, Err(Fault::Request(_))));
    }
}

#[tokio::test]
async fn a_cache_that_was_emptied_is_not_the_packages_failure() {
    let machine = Machine::new();
    let package = machine.load(&source("notes")).await;
    std::fs::remove_dir_all(&machine.settings.cache).unwrap();
    assert!(matches!(package.execute(call("unlisted", &json!({}))).await, Err(Fault::File { .. })));
    assert_eq!(value(&machine.load(&source("notes")).await, "unlisted", json!({})).await, "here");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tasks_on_several_threads_share_one_cache() {
    let machine = Machine::new();
    let mut tasks = tokio::task::JoinSet::new();
    for id in 0..6 {
        let npm = machine.npm();
        tasks.spawn(async move {
            let package = npm.load(&Spec::parse(".", &source("notes")).unwrap()).await.unwrap();
            assert_eq!(describe(&package, &[]).await.tools.len(), 2);
            assert_eq!(
                value(&package, "deleteNote", json!({ "id": id })).await,
                json!({ "deleted": id })
            );
        });
    }
    tasks.join_all().await;
}
