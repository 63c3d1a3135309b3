//! The life of workers: when they start, how many run, and that they all end.

use std::collections::HashSet;

use futures_util::future::join_all;
use toolvouch_sandbox::{InternalError, Limits, Sandbox};

use crate::harness::{execute, outcome, plain, sandbox, sandbox_with, tool, within};

#[tokio::test]
async fn a_missing_worker_is_our_fault() {
    let sandbox = Sandbox::new("no-such-program".into(), Limits::default());
    let error = sandbox.run_tool(plain(&tool(""))).await.unwrap_err();
    assert!(
        matches!(error, InternalError::Start(_)) && error.to_string().contains("no-such-program")
    );
}

#[tokio::test]
async fn each_run_has_its_own_random_numbers() {
    let runs = tokio::spawn(async {
        let sandbox = sandbox();
        let code = tool("return Math.random()");
        join_all((0..40).map(|_| execute(&sandbox, plain(&code)))).await
    });
    let numbers: HashSet<_> =
        runs.await.unwrap().into_iter().map(|run| run.result.unwrap().to_string()).collect();
    assert_eq!(numbers.len(), 40);
}

#[tokio::test]
async fn waiting_for_a_slot_is_not_the_tools_time() {
    let sandbox = sandbox_with(Limits { running_workers: 1, ..Limits::default() });
    let slow = tool("await new Promise((done) => setTimeout(done, 2500)); return Date.now()");
    let quick = tool("return Date.now()");
    let runs =
        join_all([execute(&sandbox, plain(&slow)), execute(&sandbox, within(2_000, &quick))]).await;
    assert!(outcome(&runs[0]).as_u64().unwrap() <= outcome(&runs[1]).as_u64().unwrap());
}

#[cfg(target_os = "linux")]
mod processes {
    use std::fs;
    use std::path::{Path, PathBuf};
    use std::time::Duration;

    use toolvouch_sandbox::{ToolRun, WorkerKind};

    use super::*;
    use crate::harness::DRIVER;

    /// The driver under a name of its own, by which one test's workers are told from the others'.
    fn renamed_driver(name: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let program = folder.path().join(name);
        std::os::unix::fs::symlink(DRIVER, &program).expect("a link to the driver");
        (folder, program)
    }

    /// The children of a process that have this name, zombies too.
    fn children(parent: u32, name: &str) -> Vec<i32> {
        let threads = fs::read_dir(format!("/proc/{parent}/task")).expect("the parent's threads");
        let lists = threads
            .flatten()
            .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
        let has_name = |id: &i32| {
            fs::read_to_string(format!("/proc/{id}/comm")).is_ok_and(|comm| comm.trim() == name)
        };
        lists.collect::<String>().split_whitespace().flat_map(str::parse).filter(has_name).collect()
    }

    fn status(id: i32, field: &str) -> Option<String> {
        let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        status.lines().find_map(|line| Some(line.strip_prefix(field)?.trim().to_owned()))
    }

    fn is_dead(id: i32) -> bool {
        status(id, "State:").is_none_or(|state| state.starts_with('Z'))
    }

    async fn eventually(what: &str, holds: impl Fn() -> bool) {
        for _ in 0..1_000 {
            if holds() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("it never came true that {what}");
    }

    #[tokio::test]
    async fn workers_start_on_demand_and_are_all_reaped() {
        let (_folder, program) = renamed_driver("reaped");
        let workers = || children(std::process::id(), "reaped");
        let sandbox = Sandbox::new(program, Limits::default());
        assert!(workers().is_empty());

        let code = tool("console.log('started'); for (;;) {}");
        let started = tokio::sync::Notify::new();
        let on_console = |_: &_| started.notify_one();
        let abandoned = tokio::select! {
            run = sandbox.run_tool(ToolRun { on_console: &on_console, ..plain(&code) }) => panic!("{run:?}"),
            () = started.notified() => workers()[0],
        };
        eventually("the abandoned worker is reaped", || {
            !Path::new(&format!("/proc/{abandoned}")).exists()
        })
        .await;
        let is_confined = |id: &i32| status(*id, "Seccomp:").as_deref() == Some("2");
        eventually("three warm workers are confined", || {
            workers().iter().filter(|id| is_confined(id)).count() == 3
        })
        .await;

        let warm = workers();
        drop(sandbox);
        assert!(warm.iter().all(|id| status(*id, "State:").is_none()));
    }

    #[tokio::test]
    async fn a_warm_worker_that_died_is_replaced() {
        let (_folder, program) = renamed_driver("replaced");
        let workers = || children(std::process::id(), "replaced");
        let sandbox = Sandbox::new(program, Limits::default());
        sandbox.warm_up(WorkerKind::Tool);
        eventually("the pool is warm", || workers().len() == 3).await;
        for id in workers() {
            rustix::process::kill_process(
                rustix::process::Pid::from_raw(id).unwrap(),
                rustix::process::Signal::KILL,
            )
            .unwrap();
            eventually("the worker is dead", || is_dead(id)).await;
        }
        assert_eq!(outcome(&execute(&sandbox, plain(&tool("return 1"))).await), 1);
    }

    #[tokio::test]
    #[expect(
        clippy::disallowed_methods,
        reason = "the driver is killed, to see what becomes of its worker"
    )]
    async fn a_busy_worker_dies_with_its_parent() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, tool("for (;;) {}")).unwrap();
        let mut parent = tokio::process::Command::new(DRIVER)
            .arg("tool")
            .arg(file.path())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let parent_id = parent.id().unwrap();
        let user_ticks = |id: &i32| {
            fs::read_to_string(format!("/proc/{id}/stat"))
                .ok()?
                .split(' ')
                .nth(13)?
                .parse::<u64>()
                .ok()
        };
        let busy = || {
            children(parent_id, "sandbox-driver").into_iter().find(|id| user_ticks(id) > Some(10))
        };
        eventually("the worker is busy", || busy().is_some()).await;
        let worker = busy().unwrap();
        parent.kill().await.unwrap();
        eventually("the worker is dead", || is_dead(worker)).await;
    }
}
