//! The errors that stop a command before it has a verdict, and how they are printed.

use std::io;
use std::path::Path;

use toolvouch_core::document::diagnostic::Diagnostics;
use toolvouch_core::redact::Redacted;
use toolvouch_engine::files::FileError;
use toolvouch_engine::files::suite_file::SuiteError;
use toolvouch_engine::javascript::InternalError;
use toolvouch_service::admin::data::DataError;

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
        format!("The run did not finish. {}.", self.cause())
    }

    /// In one line. Of an invalid file, the first error.
    pub fn cause(&self) -> String {
        match self {
            Self::Usage { message, .. } | Self::CouldNotRun { message, .. } => message.clone(),
            Self::Invalid(files) => {
                let first = files.iter().flat_map(|file| &file.shown).next();
                first
                    .map(|first| {
                        format!("{}:{}: {}", first.place.file, first.place.line, first.message)
                    })
                    .unwrap_or_default()
            }
            Self::NotWritten { what, reason } => format!("{what} could not be written: {reason}"),
            Self::System(error) => error.to_string(),
            Self::Sandbox(error) => error.to_string(),
            Self::Interrupted { .. } => "The run was interrupted".to_owned(),
        }
    }

    pub fn fix(&self) -> &str {
        match self {
            Self::Usage { fix, .. } | Self::CouldNotRun { fix, .. } => fix,
            Self::Invalid(files) => {
                files.iter().flat_map(|file| &file.shown).next().map_or("", |first| &first.fix)
            }
            _ => "",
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
        match error {
            InternalError::DenoUnavailable { message, fix } => {
                Self::CouldNotRun { message, fix: fix.to_owned() }
            }
            error => Self::Sandbox(error),
        }
    }
}

impl From<SuiteError> for Error {
    fn from(error: SuiteError) -> Self {
        match error {
            SuiteError::Unreadable(path, error) => Self::unreadable(&path, &error),
            SuiteError::Invalid(diagnostics) => diagnostics.into(),
            SuiteError::NoGolden(..) => Self::usage(
                error.to_string(),
                "Correct it, or write it again with `toolvouch check --update-golden`.",
            ),
            SuiteError::NoSnapshot(..) => {
                Self::usage(error.to_string(), "Create it again with `toolvouch snapshot`.")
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
        let message = error.message;
        let fix = error.fix.unwrap_or_else(|| "Check the command line.".to_owned());
        if error.code == toolvouch_service::Code::InternalError {
            Self::CouldNotRun { message, fix }
        } else {
            Self::Usage { message, fix }
        }
    }
}
