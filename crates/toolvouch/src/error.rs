//! What stops a command before it has a verdict, drawn in one place.

use std::io;
use std::path::Path;

use anstyle::AnsiColor;
use toolvouch_core::diagnostic::Diagnostics;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_engine::files::FileError;
use toolvouch_engine::javascript::InternalError;
use toolvouch_engine::suite_file::SuiteError;
use toolvouch_report::{diagnostics, github};
use toolvouch_service::data::DataError;

use crate::{output, paths};

const INVALID: u8 = 2;
const COULD_NOT_RUN: u8 = 3;

#[derive(Debug)]
pub enum Error {
    /// The command line, or a file that it names, cannot be used. Nothing was called.
    Usage {
        message: String,
        fix: String,
    },
    /// Something outside the command line stands in the way, such as a server or a database.
    CouldNotRun {
        message: String,
        fix: String,
    },
    /// The errors of each invalid file.
    Invalid(Vec<Redacted<Diagnostics>>),
    /// The work was done, but its result could not be kept.
    NotWritten {
        what: String,
        reason: String,
    },
    System(io::Error),
    Sandbox(InternalError),
    Interrupted {
        signal: u8,
    },
}

impl Error {
    pub fn usage(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Usage { message: message.into(), fix: fix.into() }
    }

    pub fn unreadable(path: &Path, error: &FileError) -> Self {
        let fix = if matches!(error, FileError::Missing) {
            "Check the path."
        } else {
            "Correct the file, or name another."
        };
        Self::usage(format!("{} cannot be read: {error}", path.display()), fix)
    }

    /// For a report file, in place of a verdict.
    pub fn summary(&self) -> String {
        let cause = match self {
            Self::Usage { message, .. } | Self::CouldNotRun { message, .. } => message.clone(),
            Self::Invalid(files) => {
                let first = files.iter().flat_map(|file| &file.shown).next();
                first
                    .map(|first| format!("{}:{}: {}", first.place.file, first.place.line, first.message))
                    .unwrap_or_default()
            }
            Self::NotWritten { what, reason } => format!("{what} could not be written: {reason}"),
            Self::System(error) => error.to_string(),
            Self::Sandbox(error) => error.to_string(),
            Self::Interrupted { .. } => "It was interrupted".to_owned(),
        };
        format!("The run did not finish. {cause}.")
    }

    /// Prints the error, and returns the exit code for it.
    pub fn report(&self) -> u8 {
        let red = AnsiColor::Red.on_default().bold();
        let say = |message: &str| {
            output::note_untrusted(&format!("{red}error{red:#}: {}\n", Redactor::default().text(message)))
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
                let errors = toolvouch_core::words::count(files.iter().map(|file| file.total).sum(), "error");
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
                    "InternalError: {error}. This is a fault in toolvouch or in this machine, not in the code."
                ));
                COULD_NOT_RUN
            }
            Self::Interrupted { signal } => {
                output::note(
                    "\nInterrupted, with no verdict. Every server that was started has been stopped.\n",
                );
                128 + signal
            }
        }
    }
}

impl From<Redacted<Diagnostics>> for Error {
    fn from(diagnostics: Redacted<Diagnostics>) -> Self {
        Self::Invalid(vec![diagnostics])
    }
}

impl From<InternalError> for Error {
    fn from(error: InternalError) -> Self {
        Self::Sandbox(error)
    }
}

impl From<SuiteError> for Error {
    fn from(error: SuiteError) -> Self {
        match error {
            SuiteError::Unreadable(path, error) => Self::unreadable(&path, &error),
            SuiteError::Invalid(diagnostics) => diagnostics.into(),
            SuiteError::NoSnapshot(..) => {
                Self::usage(error.to_string(), "Write it anew with `toolvouch snapshot`.")
            }
        }
    }
}

impl From<DataError> for Error {
    fn from(DataError { message, fix, is_usage }: DataError) -> Self {
        if is_usage { Self::Usage { message, fix } } else { Self::CouldNotRun { message, fix } }
    }
}

impl From<toolvouch_service::Error> for Error {
    fn from(error: toolvouch_service::Error) -> Self {
        let (message, fix) =
            (error.message, error.fix.unwrap_or_else(|| "Check the command line.".to_owned()));
        if error.code == toolvouch_service::Code::InternalError {
            Self::CouldNotRun { message, fix }
        } else {
            Self::Usage { message, fix }
        }
    }
}
