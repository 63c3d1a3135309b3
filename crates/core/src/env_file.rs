//! `.env` files, in the dialect of Node's and Python's dotenv packages. Shell-like readers drop `$word`
//! from a password without a sign, and refuse a value with spaces.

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

struct Known<'a>(HashMap<String, String>, &'a (dyn Fn(&str) -> Option<String> + Sync));

impl Variables for Known<'_> {
    fn get(&self, name: &str) -> Option<String> {
        (self.1)(name).or_else(|| self.0.get(name).cloned())
    }
}

/// `${NAME}` outside single quotes is filled from `inherited`, or else from an earlier line.
pub fn parse(
    text: &str,
    inherited: &(dyn Fn(&str) -> Option<String> + Sync),
) -> Result<HashMap<String, String>, EnvError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut known = Known(HashMap::new(), inherited);
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let error =
            |fault| EnvError { line: text[..text.len() - rest.len()].matches('\n').count() + 1, fault };
        let mut after = rest;
        if !rest.starts_with('#') {
            let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
            let assignment = rest
                .strip_prefix("export ")
                .unwrap_or(rest)
                .split_once('=')
                .filter(|(name, _)| is_name(name.trim()));
            let (name, written) = assignment.ok_or_else(|| error("is not `NAME=value`"))?;
            let value;
            (value, after) = read_value(written, &known).map_err(error)?;
            known.0.insert(name.trim().to_owned(), value);
        }
        rest = after.split_once('\n').map_or("", |(_, next)| next.trim_start());
    }
    Ok(known.0)
}

/// The value, and the text from its end on.
fn read_value<'t>(text: &'t str, known: &Known<'_>) -> Result<(String, &'t str), &'static str> {
    const UNCLOSED: &str = "has a quote that is not closed, or text after one";
    let quoted = text.trim_start_matches([' ', '\t']);
    let (value, after) = if let Some(inside) = quoted.strip_prefix('\'') {
        inside.split_once('\'').map(|(value, after)| (value.replace("${", "$${"), after)).ok_or(UNCLOSED)?
    } else if quoted.starts_with('"') {
        let end = closing_quote(quoted.as_bytes(), 0).ok_or(UNCLOSED)?;
        (quoted[1..end].replace("\\n", "\n").replace("\\\"", "\""), &quoted[end + 1..])
    } else {
        let line = text.split('\n').next().unwrap_or_default();
        let value = line.split(" #").next().and_then(|value| value.split("\t#").next()).unwrap_or_default();
        (value.trim().to_owned(), &text[line.len()..])
    };
    if !after.trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| matches!(next, '\n' | '#')) {
        return Err(UNCLOSED);
    }
    let mut unset = BTreeSet::new();
    let filled =
        Template::parse(&value).ok().map(|template| template.fill(known, &Redactor::default(), &mut unset));
    let filled = filled
        .filter(|_| unset.is_empty())
        .ok_or("has a `${...}` that cannot be filled; put single quotes around a literal one")?;
    Ok((filled, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        let text = "# Ours\r\nexport A=pa$word1\rB = Acme Inc # why\nC='${x} #1'\nD=\"two\nlines\\n\\\"q\\\"\" # why\nE=\nF=${B}/${HOME}\nG=a#b=c";
        let read = parse(text, &|name| (name == "HOME").then(|| "home".to_owned())).unwrap();
        let values = ["A", "B", "C", "D", "E", "F", "G"].map(|name| read[name].as_str());
        assert_eq!(
            values,
            ["pa$word1", "Acme Inc", "${x} #1", "two\nlines\n\"q\"", "", "Acme Inc/home", "a#b=c"]
        );
    }

    #[test]
    fn an_error_names_its_line() {
        for bad in ["TOKEN hunter2\nB=1", "B='open", "B=\"a\" b", "B=${UNSET}"] {
            assert_eq!(parse(&format!("A=1\n\n{bad}"), &|_| None).unwrap_err().line, 3, "{bad}");
        }
    }
}
