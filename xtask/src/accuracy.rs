//! How often the classifier is right by an error's words alone, on messages that no rule was tuned
//! on.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::programs;
use crate::shell::output_of;

const CATEGORIES: [&str; 4] = ["broken", "input", "config", "transient"];

pub fn run() -> Result<()> {
    let toolvouch = programs::debug()?;
    let mut results = Vec::new();
    for line in include_str!("../data/errors.tsv").lines().filter(|line| !line.starts_with('#')) {
        let (label, message) = line.split_once('\t').context("a line has no tab")?;
        let mut classify = Command::new(&toolvouch);
        let reply: Value =
            output_of(classify.args(["classify", "--json", "--", &message.replace("\\n", "\n")]))?
                .parse()?;
        let found = reply["category"].as_str().context("there is no category")?.to_owned();
        if found != label {
            eprintln!("{label}, called {found}: {message}");
        }
        results.push((label, found));
    }

    println!("| Measure | Result |\n|---|--:|");
    print_row("The right category", results.iter().map(|(label, found)| label == found));
    let labelled =
        |wanted| results.iter().filter(move |(label, _)| *label == wanted).map(|(_, found)| found);
    for category in CATEGORIES {
        print_row(
            &format!("`{category}` errors called so"),
            labelled(category).map(|found| found == category),
        );
    }
    let is_healthy = |found: &String| found == "config" || found == "input";
    print_row("`broken` errors called `config` or `input`", labelled("broken").map(is_healthy));
    Ok(())
}

fn print_row(measure: &str, cases: impl Iterator<Item = bool>) {
    let cases: Vec<_> = cases.collect();
    let hits = cases.iter().filter(|is_hit| **is_hit).count();
    println!(
        "| {measure} | {hits} of {} ({:.0}%) |",
        cases.len(),
        100.0 * hits as f64 / cases.len() as f64
    );
}
