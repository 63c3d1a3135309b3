//! Prints an error, and gives its exit code.

use anstyle::AnsiColor;
use toolvouch_core::redact::Redactor;
use toolvouch_report::{diagnostics, github};

use crate::error::Error;
use crate::{interrupt, output, paths};

const INVALID: u8 = 2;
const COULD_NOT_RUN: u8 = 3;

impl Error {
    /// Prints the error, and returns the exit code for it.
    pub fn report(&self) -> u8 {
        let red = AnsiColor::Red.on_default().bold();
        let say = |message: &str| {
            output::note_untrusted(&format!(
                "{red}error{red:#}: {}\n",
                Redactor::default().text(message)
            ))
        };
        match self {
            Self::Usage { message, fix } => {
                say(&format!("{message}\n  fix: {fix}"));
                INVALID
            }
            Self::CouldNotRun { message, fix } => {
                say(&format!("{message}\n  fix: {fix}"));
                COULD_NOT_RUN
            }
            Self::Invalid(files) => {
                output::note_untrusted(&files.iter().map(diagnostics::render).collect::<String>());
                if output::is_github_actions() {
                    output::note(
                        &files
                            .iter()
                            .map(|file| github::diagnostics(file, &paths::in_github_workspace))
                            .collect::<String>(),
                    );
                }
                let errors = toolvouch_core::words::count(
                    files.iter().map(|file| file.total).sum(),
                    "error",
                );
                output::note(&format!("Found {errors}. Nothing was called.\n"));
                INVALID
            }
            Self::NotWritten { what, reason } => {
                say(&format!("{what} could not be written: {reason}"));
                COULD_NOT_RUN
            }
            Self::System(error) => {
                say(&format!("toolvouch could not start: {error}"));
                COULD_NOT_RUN
            }
            Self::Sandbox(error) => {
                say(&format!(
                    "InternalError: {error}. This is a problem in toolvouch or on this machine, not in the code."
                ));
                COULD_NOT_RUN
            }
            Self::Interrupted { signal } => {
                output::note(
                    "\nInterrupted, with no verdict. Every server that was started has been stopped.\n",
                );
                let left: String =
                    interrupt::left_behind().iter().map(|line| format!("  {line}\n")).collect();
                if !left.is_empty() {
                    output::note_untrusted(&format!(
                        "Something may be left behind, since this cleanup was not done:\n{left}"
                    ));
                }
                128 + signal
            }
        }
    }
}
