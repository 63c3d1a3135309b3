//! Adds to a file by inserting text, so that its comments and layout stay as they are.

use serde_json::Value;

use super::node::{Content, Node, Style};
use super::source_file::{SourceFile, is_json};
use super::write::{block, flow};
use crate::json;

#[derive(Debug, thiserror::Error)]
#[error("its layout cannot be extended safely (it may use an alias)")]
pub struct AppendError;

/// The file's text with `addition` merged in: maps are followed by key, and a list gains the new
/// items. The addition is one path to one new entry or item.
pub fn append(file: &SourceFile, addition: &Value) -> Result<String, AppendError> {
    let root = file.parse(&mut Vec::new()).ok_or(AppendError)?;
    let editor = Editor { file, newline: if file.text.contains("\r\n") { "\r\n" } else { "\n" } };
    let edited = match root.content {
        Content::Missing if is_json(&file.name) => format!("{}{addition:#}\n", file.text),
        Content::Missing => {
            let lines = editor.lines(&block(addition), 0);
            let text = file.text.trim_end();
            format!("{text}{lines}{}", editor.newline).trim_start().to_owned()
        }
        _ => editor.merge(&root, addition, 0).ok_or(AppendError)?,
    };

    // The proof that nothing else changed: the new text reads as the old data plus the addition.
    let mut expected = root.to_json();
    merge_data(&mut expected, addition);
    let mut problems = Vec::new();
    let reread = SourceFile::new(&file.name, &edited).parse(&mut problems).ok_or(AppendError)?;
    if problems.is_empty() && json::equal(&reread.to_json(), &expected) {
        Ok(edited)
    } else {
        Err(AppendError)
    }
}

fn merge_data(data: &mut Value, addition: &Value) {
    match (data, addition) {
        (Value::Object(data), Value::Object(added)) => {
            added
                .iter()
                .for_each(|(key, value)| merge_data(data.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(data), Value::Array(added)) => data.extend(added.iter().cloned()),
        (data, _) => *data = addition.clone(),
    }
}

struct Editor<'a> {
    file: &'a SourceFile,
    newline: &'static str,
}

impl Editor<'_> {
    /// `key_start` is where the key that holds `node` begins.
    fn merge(&self, node: &Node, addition: &Value, key_start: usize) -> Option<String> {
        if let Some((key, inner)) = addition.as_object().and_then(|added| added.iter().next())
            && let Some(entry) = node.entry(key)
        {
            return self.merge(&entry.value, inner, entry.key_span.start);
        }
        Some(match &node.content {
            Content::Missing => self.below(key_start, addition, self.indentation(key_start) + 2),
            Content::Scalar { .. } => {
                self.splice(node.span.start, node.span.end, &self.inline(addition))
            }
            Content::List(_, Style::Bracketed) | Content::Map(_, Style::Bracketed) => {
                self.inside_brackets(node, addition)?
            }
            Content::List(items, _) => {
                self.below(self.last_written(node), addition, self.dash_column(items.first()?)?)
            }
            Content::Map(..) => {
                self.below(self.last_written(node), addition, self.indentation(node.span.start))
            }
        })
    }

    fn inside_brackets(&self, node: &Node, addition: &Value) -> Option<String> {
        let whole = self.inline(addition);
        let members = whole.get(1..whole.len() - 1)?.trim();
        let Some(last) = node.children().last() else {
            return Some(self.splice(node.span.start + 1, node.span.start + 1, members));
        };
        let last_start = node
            .entries()
            .and_then(<[_]>::last)
            .map_or(last.span.start, |entry| entry.key_span.start);
        let separator =
            match self.file.line_around(last_start) == self.file.line_around(node.span.start) {
                true => " ".to_owned(),
                false => format!("{}{}", self.newline, self.leading_space(last_start)),
            };
        Some(self.splice(last.span.end, last.span.end, &format!(",{separator}{members}")))
    }

    fn inline(&self, value: &Value) -> String {
        if is_json(&self.file.name) { value.to_string() } else { flow(value) }
    }

    fn below(&self, offset: usize, addition: &Value, indentation: usize) -> String {
        let line_end = self.file.line_around(offset).end;
        self.splice(line_end, line_end, &self.lines(&block(addition), indentation))
    }

    fn lines(&self, lines: &[String], indentation: usize) -> String {
        lines
            .iter()
            .map(|line| format!("{}{}{line}", self.newline, " ".repeat(indentation)))
            .collect()
    }

    fn splice(&self, start: usize, end: usize, new: &str) -> String {
        format!("{}{new}{}", &self.file.text[..start], &self.file.text[end..])
    }

    fn last_written(&self, node: &Node) -> usize {
        self.file.text[..node.span.end].trim_end().len()
    }

    fn dash_column(&self, item: &Node) -> Option<usize> {
        let dash = self.file.text[..item.span.start].rfind('-')?;
        Some(self.indentation(dash))
    }

    fn indentation(&self, offset: usize) -> usize {
        self.leading_space(offset).len()
    }

    fn leading_space(&self, offset: usize) -> &str {
        let line = &self.file.text[self.file.line_around(offset)];
        &line[..line.len() - line.trim_start().len()]
    }
}
