//! The report files. They are emptied before the run, so a bad path costs no calls, and an earlier
//! run's green cannot outlive an interrupted one.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;
use toolvouch_core::redact::Redacted;
use toolvouch_core::run::RunReport;
use toolvouch_core::words::escape_controls;
use toolvouch_report::{html, junit, markdown};

use crate::cli::Reports;
use crate::error::Error;

#[derive(Clone, Copy)]
enum Format {
    Junit,
    Html,
    Markdown,
    Trace,
}

pub struct ReportFiles(Vec<(Format, PathBuf, File)>);

impl ReportFiles {
    pub fn create(flags: &Reports, inputs: &[PathBuf]) -> Result<Self, Error> {
        let wanted = [
            (Format::Junit, &flags.junit),
            (Format::Html, &flags.html),
            (Format::Markdown, &flags.markdown),
            (Format::Trace, &flags.trace),
        ];
        let mut taken = inputs.to_vec();
        let mut files = Vec::new();
        for (format, path) in wanted.into_iter().filter_map(|(format, path)| Some((format, path.clone()?))) {
            // `--junit suite.yaml` is a forgotten file name, not a wish to lose the suite.
            let is_handwritten = path
                .extension()
                .is_some_and(|extension| ["yaml", "yml", "js", "ts"].iter().any(|known| extension == *known));
            if is_handwritten && path.is_file() || taken.iter().any(|other| is_same_file(other, &path)) {
                return Err(Error::usage(
                    format!("A report would overwrite {}", path.display()),
                    "Give each report a file of its own.",
                ));
            }
            let file = fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| File::create(&path));
            let file = file.map_err(|error| {
                Error::usage(format!("{} cannot be written: {error}", path.display()), "Name another file.")
            })?;
            taken.push(path.clone());
            files.push((format, path, file));
        }
        Ok(Self(files))
    }

    /// Tries every file, and returns the first failure.
    pub fn write(
        self,
        run: &Redacted<RunReport>,
        transcript: &[Redacted<Vec<Value>>],
        is_strict: bool,
    ) -> Result<(), Error> {
        let results = self.0.into_iter().map(|(format, path, mut file)| {
            let entries = transcript.iter().flat_map(|connector| connector.iter());
            let content = match format {
                Format::Junit => junit::render(run, is_strict).map_err(|error| error.to_string()),
                Format::Html => html::render(run, is_strict).map_err(|error| error.to_string()),
                Format::Markdown => Ok(markdown::render(run, is_strict)),
                Format::Trace => {
                    Ok(entries.map(|entry| escape_controls(&entry.to_string()) + "\n").collect())
                }
            };
            let written = content
                .and_then(|content| file.write_all(content.as_bytes()).map_err(|error| error.to_string()));
            written.map_err(|reason| Error::NotWritten { what: path.display().to_string(), reason })
        });
        results.collect::<Vec<_>>().into_iter().collect()
    }
}

fn is_same_file(left: &Path, right: &Path) -> bool {
    left.is_file() && left.canonicalize().ok() == right.canonicalize().ok()
}
