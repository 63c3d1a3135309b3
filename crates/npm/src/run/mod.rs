//! A package's confined process, and the talk with the runner inside it.

mod console;
mod launch;
mod lines;
#[cfg(target_os = "linux")]
mod linux;
mod mocking;
mod plan;
mod protocol;
mod runner;
mod session;
mod stack_cleanup;

use serde::{Deserialize, Serialize};
use toolvouch_core::model::execution::GuestError;

pub use launch::{available_isolation, launch_script};
pub use plan::{Launched, Script};
pub use protocol::{Attempt, Described, Work};
pub use runner::runner_key;
pub use session::{Event, Session};

/// The type of the error for a process that ended before it answered.
pub const PROCESS_EXIT: &str = "ProcessExit";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Import,
    /// The package has no export of that name.
    NotFound,
    /// The export is not a tool, and makes none.
    NotATool,
    /// In a factory or a constructor.
    Creation,
    /// The tool's own schema refused the arguments, and the tool did not run.
    Arguments,
    Execution,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub stage: Stage,
    pub error: GuestError,
}

/// The isolation that a package ran under, in addition to Deno's permissions, which always apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isolation {
    /// Its own user and network namespaces, in which only the guard can be reached.
    pub namespaces: bool,
    /// Without it, a static import can read a JavaScript or JSON file outside the package.
    pub landlock: bool,
}

impl Isolation {
    pub fn name(self) -> &'static str {
        match (self.namespaces, self.landlock) {
            (true, true) => "namespaces+landlock",
            (true, false) => "namespaces",
            (false, true) => "landlock",
            (false, false) => "permissions",
        }
    }
}

/// An error that is our finding about the package, and not something that it threw.
pub fn stopped(kind: &str, message: String) -> GuestError {
    GuestError {
        kind: kind.to_owned(),
        message,
        stack: None,
        line: None,
        column: None,
        is_from_sandbox: true,
    }
}
