//! `.env` files, in the dialect of Node's and Python's dotenv packages. Shell-like readers drop
//! `$word` from a password without a sign, and refuse a value with spaces.

use std::collections::{BTreeSet, HashMap};

use crate::json::closing_quote;
use crate::redact::Redactor;
use crate::suite::{Template, Variables};

/// It never repeats the line, which probably holds a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} {fault}")]
pub struct EnvError {
    pub line: usize,
    fault: &'static str,
}

struct KnownVariables<'a>(HashMap<String, String>, &'a (dyn Fn(&str) -> Option<String> + Sync));

impl Variables for KnownVariables<'_> {
    fn get(&self, name: &str) -> Option<String> {
        (self.1)(name).or_else(|| self.0.get(name).cloned())
    }
}

#[derive(Default)]
pub struct EnvFile {
    pub values: HashMap<String, String>,
    /// The lines that cannot be read, each with the name that it starts with. They matter only if
    /// that is used.
    pub faults: Vec<(String, EnvError)>,
}

/// `${NAME}` outside single quotes is filled from `inherited`, or else from an earlier line.
pub fn parse(text: &str, inherited: &(dyn Fn(&str) -> Option<String> + Sync)) -> EnvFile {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut known = KnownVariables(HashMap::new(), inherited);
    let mut faults = Vec::new();
    let mut line = 1;
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let first_line = rest.split('\n').next().unwrap_or_default();
        let mut after = rest;
        if !first_line.trim().is_empty() && !first_line.trim_start().starts_with('#') {
            let assignment = rest.trim_start().strip_prefix("export ").unwrap_or(rest).trim_start();
            let name = assignment.split(['=', ':', ' ', '\t', '\n']).next().unwrap_or_default();
            let written =
                assignment[name.len()..].trim_start_matches([' ', '\t']).strip_prefix('=');
            let read = written
                .filter(|_| !name.is_empty())
                .ok_or("is not `NAME=value`")
                .and_then(read_value);
            let filled = read.and_then(|(value, end)| {
                after = end;
                fill(&value, &known)
            });
            match filled {
                Ok(value) => drop(known.0.insert(name.to_owned(), value)),
                Err(fault) => faults.push((name.to_owned(), EnvError { line, fault })),
            }
        }
        let next = after.split_once('\n').map_or("", |(_, next)| next);
        line += rest[..rest.len() - next.len()].matches('\n').count();
        rest = next;
    }
    EnvFile { values: known.0, faults }
}

/// The value, and the text from its end on.
fn read_value(text: &str) -> Result<(String, &str), &'static str> {
    const UNCLOSED: &str = "has a quote that is not closed, or text after one";
    let quoted = text.trim_start_matches([' ', '\t']);
    let (value, after) = if let Some(inside) = quoted.strip_prefix('\'') {
        inside
            .split_once('\'')
            .map(|(value, after)| (value.replace("${", "$${"), after))
            .ok_or(UNCLOSED)?
    } else if quoted.starts_with('"') {
        let end = closing_quote(quoted.as_bytes(), 0).ok_or(UNCLOSED)?;
        (unescape(&quoted[1..end]), &quoted[end + 1..])
    } else {
        let line = text.split('\n').next().unwrap_or_default();
        let value =
            line.split(" #").next().and_then(|value| value.split("\t#").next()).unwrap_or_default();
        (value.trim().to_owned(), &text[line.len()..])
    };
    if !after
        .trim_start_matches([' ', '\t'])
        .chars()
        .next()
        .is_none_or(|next| matches!(next, '\n' | '#'))
    {
        return Err(UNCLOSED);
    }
    Ok((value, after))
}

fn unescape(quoted: &str) -> String {
    // `"C:\new"` is a path, and holds no line break.
    let is_windows_path = quoted.get(1..3) == Some(":\\") && !quoted[3..].starts_with('\\');
    if is_windows_path {
        return quoted.to_owned();
    }
    let parts = quoted.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\\"", "\""));
    parts.collect::<Vec<_>>().join("\\")
}

fn fill(value: &str, known: &KnownVariables<'_>) -> Result<String, &'static str> {
    let mut unset = BTreeSet::new();
    let filled = Template::parse(value)
        .ok()
        .map(|template| template.fill(known, &Redactor::default(), &mut unset));
    filled
        .filter(|_| unset.is_empty())
        .ok_or("has a `${...}` that cannot be expanded; put single quotes around a literal one")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        let text = "# Ours\r\nexport A=pa$word1\rB = Acme Inc # why\nC='${x} #1'\nD=\"two\nlines\\n\\\"q\\\"\" # why\nE=\nF=${B}/${HOME}\nG=a#b=c";
        let read = parse(text, &|name| (name == "HOME").then(|| "home".to_owned())).values;
        let values = ["A", "B", "C", "D", "E", "F", "G"].map(|name| read[name].as_str());
        assert_eq!(
            values,
            ["pa$word1", "Acme Inc", "${x} #1", "two\nlines\n\"q\"", "", "Acme Inc/home", "a#b=c"]
        );
    }

    #[test]
    fn an_error_names_its_line() {
        for bad in ["TOKEN hunter2\nB=1", "B='open", "B=\"a\" b", "B=${UNSET}"] {
            assert_eq!(parse(&format!("A=1\n\n{bad}"), &|_| None).faults[0].1.line, 3, "{bad}");
        }
    }
}
