//! `call --save`: adds a fixture to a suite, and for a target given directly, its connector too.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use toolvouch_core::document::{self, SourceFile};
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{self, ConnectorConfig, ExpectError, Fixture, Source};
use toolvouch_core::words;
use toolvouch_engine::Job;

use crate::cli::Call;
use crate::connector_settings::{ConnectorSettings, relative_to_suite};
use crate::error::Error;
use crate::{output, targets, variables};

pub struct Save<'a> {
    path: PathBuf,
    connector: String,
    /// The settings of a connector that the suite does not have yet.
    settings: Map<String, Value>,
    /// The variables that stand in for credentials among those settings.
    variables: Vec<String>,
    test_file: Option<String>,
    /// From `--var`.
    vars: Vec<(String, String)>,
    redactor: &'a Redactor,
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
        let mut save = Self {
            path,
            test_file,
            vars: variables::vars(&call.connection.vars)?,
            connector: job.connector.name.clone(),
            settings: Map::new(),
            variables: Vec::new(),
            redactor,
        };
        if let (None, Some(source)) = (declared_in, &job.connector.source) {
            save.find_or_add(&job.connector, source)?;
        }
        Ok(save)
    }

    fn find_or_add(&mut self, connector: &ConnectorConfig, source: &Source) -> Result<(), Error> {
        let suite_folder = targets::folder_of(&self.path)?;
        let existing = targets::read_suite(&self.read()?, &suite_folder, &self.vars)?.connectors;
        let is_same = |connector: &&ConnectorConfig| {
            connector.source.as_ref().is_some_and(|other| other.words() == source.words())
        };
        if let Some(same) = existing.iter().find(is_same) {
            self.connector = same.name.clone();
            return Ok(());
        }
        let mut names = [self.connector.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{}-{number}", self.connector)));
        self.connector = names
            .find(|name| existing.iter().all(|connector| connector.name != *name))
            .unwrap_or_default();

        ConnectorSettings { settings: self.settings, variables: self.variables } =
            ConnectorSettings::of(connector, &self.path, self.redactor)?;
        Ok(())
    }

    fn read(&self) -> Result<SourceFile, Error> {
        if self.path.exists() {
            targets::read_source(&self.path)
        } else {
            Ok(SourceFile::new(self.path.display().to_string(), ""))
        }
    }

    /// The suite's new text. It is read back as any suite is, which is what refuses a credential in
    /// `args`.
    pub fn edited(&self, fixture: &Fixture) -> Result<String, Error> {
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
        let mut connector = self.settings.clone();
        connector.insert("fixtures".into(), json!({ "calls": [suite::escape_call(&call)] }));
        let addition = json!({ "connectors": { &self.connector: connector } });

        let file = self.read()?;
        let edited = document::append(&file, &addition).map_err(|error| {
            Error::usage(
                format!("The fixture cannot be saved to {}: {error}", file.name),
                "Add it by hand, and call without `--save`.",
            )
        })?;
        targets::read_suite(
            &SourceFile::new(&file.name, &edited),
            &targets::folder_of(&self.path)?,
            &self.vars,
        )?;
        if self.redactor.finds_secret_in(&addition) {
            let fix = "Take it out of the arguments. If it is in the URL or command, write that connector into the suite with a `${NAME}`.";
            return Err(Error::usage("Saving this call would write a secret into the suite", fix));
        }
        Ok(edited)
    }

    pub fn write(&self, fixture: &Fixture) -> Result<(), Error> {
        let edited = self.edited(fixture)?;
        let name = self.path.display().to_string();
        output::replace_file(&self.path, &edited)
            .map_err(|error| Error::NotWritten { what: name.clone(), reason: error.to_string() })?;
        let claim =
            if fixture.expect_error == ExpectError::Refusal { "be refused" } else { "succeed" };
        let mut note = format!(
            "Saved to {name} under `{}`. The fixture checks that the call must {claim}; add `expect` to check more.\n",
            self.connector
        );
        if !self.variables.is_empty() {
            note += &format!(
                "Credentials were not saved: set {} before you check it.\n",
                words::names(self.variables.iter().map(String::as_str))
            );
        }
        output::note(&words::escape_controls(&note));
        Ok(())
    }
}
