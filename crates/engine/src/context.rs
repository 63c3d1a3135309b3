//! What all work on one connector shares.

use std::sync::Arc;

use toolvouch_core::redact::Redactor;

use crate::environment::Environment;
use crate::javascript::JavaScript;
use crate::job::Job;

#[derive(Clone)]
pub struct Context {
    pub job: Arc<Job>,
    /// It may know of secrets already.
    pub redactor: Arc<Redactor>,
    pub javascript: Arc<JavaScript>,
    pub(crate) environment: Arc<Environment>,
}

impl Context {
    pub fn new(mut job: Job, redactor: &Arc<Redactor>, javascript: &Arc<JavaScript>) -> Self {
        job.prepare();
        Self {
            environment: job.environment.clone().unwrap_or_default(),
            job: Arc::new(job),
            redactor: redactor.clone(),
            javascript: javascript.clone(),
        }
    }
}
