//! `call --save`: adds a fixture to a suite.

use std::path::Path;

use serde_json::{Value, json};
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{self, ExpectError, Fixture};
use toolvouch_core::words;
use toolvouch_engine::Job;

use crate::cli::Call;
use crate::connector_settings::relative_to_suite;
use crate::error::Error;
use crate::suite_writer::SuiteWriter;
use crate::{output, targets, variables};

pub struct Save<'a> {
    writer: SuiteWriter<'a>,
    test_file: Option<String>,
}

impl<'a> Save<'a> {
    pub fn prepare(
        call: &Call,
        job: &Job,
        declared_in: Option<&Path>,
        redactor: &'a Redactor,
    ) -> Result<Self, Error> {
        let path = declared_in
            .or(call.suite.as_deref())
            .map_or_else(|| targets::default_suite(Path::new("")), |path| Ok(path.to_owned()))?;
        let test_file =
            call.test.as_deref().map(|script| relative_to_suite(&path, script)).transpose()?;
        let vars = variables::vars(&call.connection.vars)?;
        let writer =
            SuiteWriter::new(&job.connector, &path, declared_in.is_some(), vars, redactor)?;
        Ok(Self { writer, test_file })
    }

    /// The suite's new text.
    pub fn edited(&self, fixture: &Fixture) -> Result<String, Error> {
        self.writer.edited(&[self.addition(fixture)])
    }

    fn addition(&self, fixture: &Fixture) -> Value {
        let mut call = json!({ fixture.request.target.kind.name(): fixture.request.target.name });
        if !fixture.request.args.is_empty() {
            call["args"] = fixture.request.args.clone().into();
        }
        if fixture.expect_error == ExpectError::Refusal {
            call["expect_error"] = true.into();
        }
        if let Some(script) = &self.test_file {
            call["test_file"] = script.as_str().into();
        }
        json!({ "fixtures": { "calls": [suite::escape_call(&call)] } })
    }

    pub fn write(&self, fixture: &Fixture) -> Result<(), Error> {
        self.writer.write(&[self.addition(fixture)])?;
        let name = self.writer.path.display();
        let claim =
            if fixture.expect_error == ExpectError::Refusal { "be refused" } else { "succeed" };
        let mut note = format!(
            "Saved to {name} under `{}`. The fixture checks that the call must {claim}; add `expect` to check more.\n",
            self.writer.connector
        );
        if !self.writer.variables.is_empty() {
            note += &format!(
                "Credentials were not saved: set {} before you check it.\n",
                words::names(self.writer.variables.iter().map(String::as_str))
            );
        }
        output::note(&words::escape_controls(&note));
        Ok(())
    }
}
