//! Something is missing or wrong on this side, so the connector cannot be tried.

use toolvouch_core::model::outcome::{CallFailure, Cause};

#[derive(Clone)]
pub struct SetupError {
    pub message: String,
    pub fix: String,
}

impl SetupError {
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }
}

impl From<SetupError> for CallFailure {
    fn from(setup_error: SetupError) -> Self {
        Self::new(Cause::Checker, setup_error.message, setup_error.fix)
    }
}
