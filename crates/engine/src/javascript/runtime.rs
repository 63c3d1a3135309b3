//! The pool of sandbox workers, and the npm installers, that a process shares.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use serde_json::Value;
use toolvouch_core::model::catalog::Kind;
use toolvouch_core::model::execution::ScriptRun;
use toolvouch_core::model::outcome::{Answer, CallFailure, Cause};
use toolvouch_core::model::validation::Validation;
use toolvouch_npm::{Npm, Settings};
use toolvouch_sandbox::{InternalError, Sandbox, WorkerKind};

use super::limits::Limits;
use super::result::call_result;

/// The pool of workers that a process's connectors share. It starts nothing until JavaScript is
/// run.
pub struct JavaScript {
    pub(super) limits: Limits,
    sandbox: OnceLock<Sandbox>,
    /// One for each folder whose `.npmrc` counts.
    npm: Mutex<HashMap<Option<PathBuf>, Npm>>,
    warn: fn(&str),
    /// Each isolation that has been warned of.
    warned_of: Mutex<HashSet<&'static str>>,
}

impl JavaScript {
    /// The workers are this same program, so its `main` must begin with [`run_if_worker`].
    /// `warn` is told, once, when code has run with less isolation than Linux can give.
    pub fn new(limits: Limits, warn: fn(&str)) -> Self {
        Self {
            limits,
            sandbox: OnceLock::new(),
            npm: Mutex::default(),
            warn,
            warned_of: Mutex::default(),
        }
    }

    pub(crate) fn note_isolation(&self, isolation: &'static str) {
        let Some((subject, weakness)) = weakness_of(isolation) else { return };
        if self.warned_of.lock().unwrap_or_else(PoisonError::into_inner).insert(isolation) {
            (self.warn)(&format!(
                "{subject} have weaker isolation here (`{isolation}`): {weakness}"
            ));
        }
    }

    pub(crate) fn sandbox(&self) -> &Sandbox {
        // With no path, starting a worker fails, and is reported as our own fault.
        self.sandbox.get_or_init(|| {
            let mut limits = self.limits.sandbox.clone();
            limits.requires_confinement = self.limits.requires_full_isolation;
            Sandbox::new(std::env::current_exe().unwrap_or_default(), limits)
        })
    }

    pub(crate) fn npm(&self, project: Option<PathBuf>) -> Option<Npm> {
        let cache = cache_folder()?;
        let requires_full_isolation = self.limits.requires_full_isolation;
        let mut all = self.npm.lock().unwrap_or_else(PoisonError::into_inner);
        Some(
            all.entry(project.clone())
                .or_insert_with(|| {
                    Npm::new(Settings { project, requires_full_isolation, ..Settings::new(cache) })
                })
                .clone(),
        )
    }

    pub fn warm_up(&self, kind: WorkerKind) {
        self.sandbox().warm_up(kind);
    }

    pub async fn validate(&self, code: &str) -> Result<Validation, InternalError> {
        self.sandbox().validate(code).await
    }

    pub async fn run_tests(
        &self,
        script: &str,
        kind: Kind,
        result: &Value,
        response_time_ms: Option<u64>,
        vars: &Value,
    ) -> Result<ScriptRun, InternalError> {
        self.sandbox().run_script(script, kind, result, response_time_ms, vars).await
    }

    /// A JSON-RPC error has no result, so a script sees it as a tool's refusal with the error as
    /// its body.
    pub(crate) async fn test_answer(
        &self,
        script: &str,
        answer: &Answer,
        duration_ms: u64,
        vars: &Value,
    ) -> Result<ScriptRun, InternalError> {
        match answer {
            Answer::Result { kind, raw } => {
                self.run_tests(script, *kind, raw, Some(duration_ms), vars).await
            }
            Answer::Error(error) => {
                let result = call_result(&answer.text(), Some(error), true);
                self.run_tests(script, Kind::Tool, &result, Some(duration_ms), vars).await
            }
        }
    }
}

/// The code that an isolation is for, and what it lacks.
pub(crate) fn weakness_of(isolation: &str) -> Option<(&'static str, &'static str)> {
    const ON_DENO: &str = "npm packages and Deno tools";
    Some(match isolation {
        "process" => (
            "JavaScript tools",
            "with no seccomp filter, only the engine isolates them from the system",
        ),
        "landlock" => {
            (ON_DENO, "with no user namespaces, only Deno isolates them from the network")
        }
        "namespaces" => {
            (ON_DENO, "with no Landlock, they can import files from outside their folders")
        }
        "permissions" => (
            ON_DENO,
            "only Deno isolates them from the network, and they can import files from outside their folders",
        ),
        _ => return None,
    })
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    let named = std::env::var_os("TOOLVOUCH_CACHE").filter(|folder| !folder.is_empty());
    named.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("toolvouch")))
}

pub fn internal_failure(error: &InternalError) -> CallFailure {
    let fix = match error {
        InternalError::DenoUnavailable { message, fix } => {
            return CallFailure::new(Cause::Checker, message.clone(), *fix);
        }
        InternalError::NotConfined => {
            "Run the server on Linux with seccomp, or ask its operator to start it with `--allow-weak-isolation`."
        }
        _ => {
            "This is a problem in toolvouch or on this machine, not in the tool. Check that processes can be started here."
        }
    };
    CallFailure::new(Cause::Checker, format!("JavaScript could not be run, as {error}"), fix)
}
