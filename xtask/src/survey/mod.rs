//! Runs `lint` and `probe` on published servers, and prints how many of their read-only tools were
//! seen to work, and every error.

mod server;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell::{root, run as run_program};
use crate::{programs, tools};
use server::Server;

const MIN_PERCENT: usize = 80;

#[derive(Default)]
struct Totals {
    read_only: usize,
    working: usize,
    errors: Vec<String>,
    not_working: Vec<String>,
    /// How many servers have each warning.
    warnings: BTreeMap<String, usize>,
}

/// `names` limits it to those servers.
pub fn run(names: &[String]) -> Result<()> {
    let toolvouch = programs::debug()?;
    let mut servers: Vec<Server> = serde_json::from_str(include_str!("../../data/survey.json"))?;
    servers.retain(|server| names.is_empty() || names.contains(&server.name));
    ensure!(servers.len() >= names.len(), "xtask/data/survey.json lacks one of those servers");
    let helpers = tools::install_for_survey()?;
    let sample = tempfile::tempdir()?;
    let script = root().join("xtask/peers/survey_data.py");
    run_program(Command::new(helpers.join("python")).arg(script).current_dir(&sample))?;
    for server in &servers {
        server.install(&helpers.join("uv"))?;
    }
    let reports = root().join("target/survey");
    fs::create_dir_all(&reports)?;

    let mut totals = Totals::default();
    println!("| Server | Language | Read-only tools seen to work | Errors |\n|---|---|--:|--:|");
    for server in &servers {
        survey(server, &toolvouch, sample.path(), &reports, &mut totals)?;
    }
    print_list("Errors", &totals.errors);
    print_list("Read-only tools that were not seen to work", &totals.not_working);
    let warnings = totals.warnings.iter().map(|(id, servers)| format!("`{id}`: {servers}"));
    print_list("Servers with each warning", &warnings.collect::<Vec<_>>());
    let Totals { working, read_only, .. } = totals;
    let percent = (100 * working).checked_div(read_only).unwrap_or(100);
    println!("\n{working} of {read_only} read-only tools were seen to work ({percent}%).");
    println!("The reports are in {}.", reports.display());
    ensure!(percent >= MIN_PERCENT, "the target is {MIN_PERCENT}%");
    Ok(())
}

fn survey(
    server: &Server,
    toolvouch: &Path,
    sample: &Path,
    reports: &Path,
    totals: &mut Totals,
) -> Result<()> {
    let name = &server.name;
    let report = |command: &str| -> Result<Value> {
        let report = server.report(toolvouch, command, sample)?;
        fs::write(reports.join(format!("{name}.{command}.json")), format!("{report:#}"))?;
        Ok(report)
    };
    let listed = report("list")?;
    let linted = report("lint")?["connectors"][0].take();
    let probed = report("probe")?["connectors"][0].take();

    let tools = items(&listed["tools"]).iter();
    let read_only = tools.filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    let read_only = read_only.map(|tool| text(&tool["name"]));
    let (working, others): (Vec<_>, Vec<_>) = read_only.partition(|tool| has_worked(&probed, tool));
    let errors: BTreeSet<_> = [&linted, &probed].into_iter().flat_map(errors_of).collect();
    let findings = [&linted, &probed].into_iter().flat_map(|one| items(&one["findings"]));
    let warnings = findings.filter(|finding| finding["severity"] == "warning");
    for id in warnings.map(|finding| text(&finding["id"])).collect::<BTreeSet<_>>() {
        *totals.warnings.entry(id.to_owned()).or_default() += 1;
    }

    let count = working.len() + others.len();
    println!("| {name} | {} | {} of {count} | {} |", server.language, working.len(), errors.len());
    totals.read_only += count;
    totals.working += working.len();
    totals.errors.extend(errors.iter().map(|error| format!("{name}: {error}")));
    totals.not_working.extend(others.iter().map(|tool| format!("{name}: `{tool}`")));
    Ok(())
}

fn has_worked(probed: &Value, tool: &str) -> bool {
    let mut cases = items(&probed["steps"]).iter().flat_map(|step| items(&step["checks"]));
    cases.any(|case| case["target"] == tool)
        && !items(&probed["unproven"]).iter().any(|unproven| unproven == tool)
}

/// The findings that are errors, and any step that could not run or failed without one.
fn errors_of(connector: &Value) -> Vec<String> {
    let findings = items(&connector["findings"]).iter();
    let findings: Vec<_> = findings.filter(|finding| finding["severity"] == "error").collect();
    let steps = items(&connector["steps"]).iter().filter(|step| {
        let is_explained = findings.iter().any(|finding| finding["step"] == step["step"]);
        step["status"] == "could_not_run" || step["status"] == "failed" && !is_explained
    });
    let line = |row: &Value, key: &str| {
        format!("`{}`: {}", text(&row[key]), text(&row["message"]).replace('\n', " "))
    };
    let steps = steps.map(|step| line(step, "step"));
    findings.iter().map(|finding| line(finding, "id")).chain(steps).collect()
}

fn print_list(heading: &str, lines: &[String]) {
    println!("\n{heading}:");
    for line in lines {
        println!("- {line}");
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
