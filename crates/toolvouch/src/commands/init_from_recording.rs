//! `toolvouch init --from-recording`.

use std::io::Write;
use std::path::Path;

use serde_json::{Map, Value, json};
use toolvouch_core::document::{SourceFile, to_yaml};
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Source;
use toolvouch_core::words;
use toolvouch_engine::{CallPolicy, Job};
use toolvouch_record::Selection;
use toolvouch_record::draft::{self, Drafted};

use crate::connector_settings::ConnectorSettings;
use crate::error::Error;
use crate::{output, recordings, targets};

const HEADING: &str = "# Written by `toolvouch init --from-recording`. Paths are relative to this file's folder.
# Each expectation comes from a recorded answer. That may not be correct, or may not last, so review it.
";

/// What `init` knows before it would connect.
pub struct Draft<'a> {
    pub path: &'a Path,
    pub jobs: &'a [Job],
    /// One for each job.
    pub settings: Vec<ConnectorSettings>,
    pub accounts: Map<String, Value>,
    pub vars: &'a [(String, String)],
}

impl Draft<'_> {
    pub fn write(
        mut self,
        recording: &Path,
        policy: &CallPolicy,
        redactor: &Redactor,
    ) -> Result<u8, Error> {
        let is_a_server = |job: &Job| {
            matches!(
                job.connector.source,
                Some(Source::Url(_) | Source::Command(_) | Source::Mock(_))
            )
        };
        let (job, written) = match (self.jobs, self.settings.pop()) {
            ([job], Some(written)) if is_a_server(job) => (job, written),
            _ => {
                return Err(Error::usage(
                    "`--from-recording` needs exactly one MCP server",
                    "Give its URL, or its command after `--`, or pick a connector with `--only`.",
                ));
            }
        };
        let name = &job.connector.name;
        let drafted = draft::draft(recording, Selection::Preferred(name), policy)
            .map_err(recordings::unusable)?;
        recordings::warn_about(recording, &drafted.notes);
        let text = self.text(name, written.settings, &drafted);
        let folder = targets::folder_of(self.path)?;
        let file = self.path.display().to_string();
        targets::read_suite(&SourceFile::new(&file, &text), &folder, self.vars)?;
        if redactor.finds_secret_in(&text.as_str().into()) {
            return Err(Error::usage(
                "A recorded call has one of the connector's secrets, which `init` does not save",
                "Remove that call's lines from the recording.",
            ));
        }
        let created =
            std::fs::create_dir_all(folder).and_then(|()| std::fs::File::create_new(self.path));
        created
            .and_then(|mut created| created.write_all(text.as_bytes()))
            .map_err(|error| Error::NotWritten { what: file, reason: error.to_string() })?;
        output::print_untrusted(&words::escape_controls(
            &self.summary(&drafted, &written.variables),
        ))?;
        Ok(if drafted.kept == 0 { Verdict::NothingChecked.exit_code() } else { 0 })
    }

    fn text(&self, name: &str, mut settings: Map<String, Value>, drafted: &Drafted) -> String {
        if !drafted.roots.is_empty() {
            settings.entry("roots").or_insert(drafted.roots.clone().into());
        }
        let mut suite = Map::new();
        if !self.accounts.is_empty() {
            suite.insert("accounts".to_owned(), self.accounts.clone().into());
        }
        suite.insert("connectors".to_owned(), json!({ name: settings }));
        let indented = |line: &str| format!("      {line}").trim_end().to_owned() + "\n";
        let fixtures: String = drafted.fixtures.lines().map(indented).collect();
        format!("{HEADING}{}    fixtures:\n{fixtures}", to_yaml(&suite.into()))
    }

    fn summary(&self, drafted: &Drafted, variables: &[String]) -> String {
        let name = self.path.to_string_lossy();
        let mut lines = vec![format!(
            "Wrote {name} with {}. Nothing was called.",
            words::count(drafted.kept, "fixture")
        )];
        if drafted.left_out > 0 {
            lines.push(format!(
                "Commented out, each with its reason: {}.",
                words::count(drafted.left_out, "call")
            ));
        }
        if drafted.has_writes_left_out {
            lines.push(
                "`--allow-writes` or `--tool NAME` keeps the calls that may change something."
                    .to_owned(),
            );
        }
        if !variables.is_empty() {
            let names = words::names(variables.iter().map(String::as_str));
            lines.push(format!("Credentials were not saved: set {names} first."));
        }
        let target = match targets::is_default_suite(self.path) {
            true => String::new(),
            false => format!(" {}", toolvouch_core::words::shell_word(&name)),
        };
        lines.push(match drafted.kept {
            0 => "Complete a fixture that is commented out.".to_owned(),
            _ => format!("Read the file, and then run `toolvouch check{target}`."),
        });
        lines.join("\n") + "\n"
    }
}
