//! A file's text, with its lines.

use super::node::Node;
use super::place::Place;
use super::problem::{Problem, Span};
use super::{jsonc, toml, yaml};

/// Whether a file of this name is read as JSON, and not as YAML.
pub fn is_json(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".json") || name.ends_with(".jsonc")
}

#[derive(Clone)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text: String = text.into();
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|at| !bytes[*at..].starts_with(b"\r\n"));
        let line_starts = [0].into_iter().chain(breaks.map(|at| at + 1)).collect();
        Self { name: name.into(), text, line_starts }
    }

    pub fn place(&self, offset: usize) -> Place {
        Place { file: self.name.clone(), line: self.line_number(offset) }
    }

    fn line_number(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// The line that holds `offset`, without its ending.
    pub fn line_around(&self, offset: usize) -> Span {
        let number = self.line_number(offset);
        let start = self.line_starts[number - 1];
        let next = self.line_starts.get(number).copied().unwrap_or(self.text.len());
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    /// A syntax error ends the reading; a repeated key is only added to `problems`.
    pub fn parse(&self, problems: &mut Vec<Problem>) -> Option<Node> {
        let parsed = match &self.name {
            name if is_json(name) => jsonc::parse(&self.text),
            name if name.to_lowercase().ends_with(".toml") => toml::parse(&self.text),
            _ => yaml::parse(&self.text),
        };
        match parsed {
            Ok(root) => {
                root.find_repeated_keys(problems);
                Some(root)
            }
            Err(problem) => {
                problems.push(problem);
                None
            }
        }
    }
}
