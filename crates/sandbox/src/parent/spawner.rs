//! The thread that starts workers and reaps them. Both block, and Linux kills a worker when the
//! *thread* that started it ends, so no thread of a runtime will do.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::oneshot;
use toolvouch_process::blocking::{self, Child};

use crate::launch::{Launch, MARKER};

const REAPING_INTERVAL: Duration = Duration::from_millis(10);

/// A worker that has been asked for.
pub type Ordered = oneshot::Receiver<io::Result<Process>>;

enum Request {
    Start(Launch, oneshot::Sender<io::Result<Process>>, Sender<Request>),
    Reap(Child),
}

pub struct Spawner {
    chores: Sender<Request>,
    thread: JoinHandle<()>,
}

impl Spawner {
    pub fn start(program: PathBuf) -> io::Result<Self> {
        let (chores, inbox) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("sandbox-keeper".to_owned())
            .spawn(move || keep(&program, &inbox))?;
        Ok(Self { chores, thread })
    }

    pub fn order(&self, launch: Launch) -> Ordered {
        let (reply, ordered) = oneshot::channel();
        // If the thread is gone, so is `reply`, and whoever waits for it is told.
        let _ = self.chores.send(Request::Start(launch, reply, self.chores.clone()));
        ordered
    }

    /// Waits until every [`Process`] has been dropped and reaped.
    pub fn stop(self) {
        drop(self.chores);
        let _ = self.thread.join();
    }
}

/// It is killed and reaped when dropped.
pub struct Process {
    child: Option<Child>,
    chores: Sender<Request>,
}

impl Process {
    pub fn child(&mut self) -> &mut Child {
        self.child.as_mut().expect("the child is taken only on drop")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill();
            let _ = self.chores.send(Request::Reap(child));
        }
    }
}

fn keep(program: &Path, chores: &Receiver<Request>) {
    let mut dying: Vec<Child> = Vec::new();
    loop {
        match chores.recv_timeout(if dying.is_empty() { Duration::MAX } else { REAPING_INTERVAL }) {
            Ok(Request::Start(launch, reply, chores)) if !reply.is_closed() => {
                let _ = reply.send(
                    spawn(program, &launch).map(|child| Process { child: Some(child), chores }),
                );
            }
            Ok(Request::Reap(child)) => dying.push(child),
            Ok(Request::Start(..)) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        dying.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
    }
    for mut child in dying {
        let _ = child.wait();
    }
}

fn spawn(program: &Path, launch: &Launch) -> io::Result<Child> {
    let mut command = blocking::command(program);
    command.arg(MARKER).arg(serde_json::to_string(launch)?).env("TZ", "UTC0");
    let child = blocking::spawn(command)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", program.display())))?;
    // Elsewhere a worker sets its own limits.
    #[cfg(windows)]
    child.limit(toolvouch_process::JobLimits {
        memory_bytes: launch.memory_bytes(),
        cpu_seconds: launch.cpu_seconds,
        processes: 1,
    })?;
    Ok(child)
}
