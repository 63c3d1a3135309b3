//! YAML, with anchors, aliases and `<<` merges.

use std::collections::{HashMap, HashSet};

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput, StructureStyle, Tag};
use serde_json::Value;

use super::node::{Content, Entry, Node, Style, too_deep};
use super::problem::{Problem, Span};
use crate::limits;

/// Roughly what one node takes in memory, so that aliases of aliases cannot fill it.
const NODE_BYTES: usize = 64;

pub fn parse(text: &str) -> Result<Node, Problem> {
    let mut builder =
        Builder { text, parser: Parser::new_from_str(text), anchors: HashMap::new(), copied: 0 };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => {
                return Ok(root.unwrap_or(Node { span: 0..0, content: Content::Missing }));
            }
            (event, span) if event.is_node() => match builder.node(event, span, 0)? {
                // A closing `---` starts an empty document, which says nothing.
                Node { content: Content::Missing, .. } => {}
                second if root.is_some() => {
                    let fix = "Keep one document in a file: remove the `---`, or split the file.";
                    return Err(Problem::new(
                        &second.span,
                        "This starts a second YAML document",
                        fix,
                    ));
                }
                first => root = Some(first),
            },
            _ => {}
        }
    }
}

struct Builder<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                Ok((event, self.offset(&span.start)..self.offset(&span.end)))
            }
            Some(Err(error)) => Err(self.syntax_problem(&error)),
            None => Ok((Event::stream_end(), self.text.len()..self.text.len())),
        }
    }

    fn offset(&self, marker: &Marker) -> usize {
        self.text.floor_char_boundary(marker.byte_offset().unwrap_or(marker.index()))
    }

    fn syntax_problem(&self, error: &ScanError) -> Problem {
        let at = self.offset(error.marker());
        if error.info().contains("recursion limit") {
            return too_deep(&(at..at));
        }
        let fix = "Check the indentation (spaces, not tabs) and the brackets here. Put quotes around a value that contains `${...}`, `: ` or ` #`, or that starts with `@` or `*`.";
        // The parser notices on that line or on the next, and nobody can see the cause.
        let mut nearby =
            self.text[..at].rsplit('\n').take(2).chain(self.text[at..].lines().take(1));
        let fix = match nearby.any(|line| line.contains('\u{a0}')) {
            true => {
                "This line or the one before it has a no-break space, which is common in text copied from a web page. Replace it with a normal space."
            }
            false => fix,
        };
        Problem::new(&(at..at), format!("This is not valid YAML ({})", error.info()), fix)
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Problem> {
        let anchor = event.anchor_id();
        if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema()) {
            return Err(Problem::new(
                &span,
                "YAML tags are not supported",
                "Put quotes around text that starts with `!`.",
            ));
        }
        let node = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. }
                if depth == limits::NESTING =>
            {
                return Err(too_deep(&span));
            }
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            Event::Scalar { value, style, tag, .. } => {
                Node { content: scalar(&value, style, tag.as_deref(), &span), span }
            }
            Event::SequenceStart { style, .. } => {
                let (items, span) = self.children(span, style, depth)?;
                Node { span, content: Content::List(items, convert_style(style)) }
            }
            Event::MappingStart { style, .. } => {
                let (keys_and_values, span) = self.children(span, style, depth)?;
                Node {
                    span,
                    content: Content::Map(self.entries(keys_and_values)?, convert_style(style)),
                }
            }
            _ => {
                return Err(Problem::new(
                    &span,
                    "This is not valid YAML",
                    "Check the indentation here.",
                ));
            }
        };
        if let Some(anchor) = anchor {
            self.charge(size_in_bytes(&node), &node.span)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn children(
        &mut self,
        opening: Span,
        style: StructureStyle,
        depth: usize,
    ) -> Result<(Vec<Node>, Span), Problem> {
        let mut children: Vec<Node> = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if event.is_node() {
                children.push(self.node(event, span, depth + 1)?);
                continue;
            }
            // An indented block's end event stands at whatever follows it.
            let end = match (style, children.last()) {
                (StructureStyle::Block, Some(last)) => last.span.end,
                _ => span.end,
            };
            return Ok((children, opening.start..end.max(opening.start)));
        }
    }

    fn entries(&self, keys_and_values: Vec<Node>) -> Result<Vec<Entry>, Problem> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        let mut nodes = keys_and_values.into_iter();
        while let (Some(key), Some(value)) = (nodes.next(), nodes.next()) {
            match key.content {
                Content::Scalar { .. } if &self.text[key.span.clone()] == "<<" => {
                    merged.extend(entries_to_merge(value)?)
                }
                Content::Scalar { written, .. } => {
                    entries.push(Entry { key: written, key_span: key.span, value })
                }
                _ => {
                    let fix = "If this is a placeholder, put quotes around it: \"{{name}}\".";
                    return Err(Problem::new(&key.span, "A key must be text", fix));
                }
            }
        }
        if !merged.is_empty() {
            let mut taken: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
            merged.retain(|entry: &Entry| taken.insert(entry.key.clone()));
            entries.splice(0..0, merged);
        }
        Ok(entries)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Node, Problem> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            return Err(Problem::new(
                &span,
                "This alias is used inside its own anchor",
                "Write the value itself instead of an alias.",
            ));
        };
        if depth + height(anchored) > limits::NESTING {
            return Err(too_deep(&span));
        }
        self.charge(size_in_bytes(anchored), &span)?;
        Ok(Node { span, content: self.anchors[&anchor].content.clone() })
    }

    fn charge(&mut self, bytes: usize, span: &Span) -> Result<(), Problem> {
        self.copied += bytes;
        if self.copied > limits::SUITE_BYTES {
            let message = format!(
                "The aliases expand past the limit of {} MiB",
                limits::SUITE_BYTES / limits::MIB
            );
            return Err(Problem::new(span, message, "Use fewer aliases, or split the suite."));
        }
        Ok(())
    }
}

fn convert_style(style: StructureStyle) -> Style {
    if style == StructureStyle::Flow { Style::Bracketed } else { Style::Indented }
}

fn entries_to_merge(node: Node) -> Result<Vec<Entry>, Problem> {
    match node.content {
        Content::Map(entries, _) => Ok(entries),
        Content::List(maps, _) => {
            Ok(maps.into_iter().map(entries_to_merge).collect::<Result<Vec<_>, _>>()?.concat())
        }
        _ => Err(Problem::new(&node.span, "`<<` merges maps only", "Give it an alias of a map.")),
    }
}

/// A bare value is a number only if JSON could write it so. `01234` and `+4712345678` stay text,
/// since reading them as numbers would send something other than what was written.
fn scalar(written: &str, style: ScalarStyle, tag: Option<&Tag>, span: &Span) -> Content {
    let is_bare = matches!(style, ScalarStyle::Plain { .. })
        && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
    let value = match written {
        _ if !is_bare => written.into(),
        _ if written.is_empty() || span.is_empty() => return Content::Missing,
        "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => {
            let leading_zero = if written.starts_with('.') { "0" } else { "" };
            format!("{leading_zero}{written}")
                .parse()
                .map_or_else(|_| written.into(), Value::Number)
        }
    };
    Content::Scalar { value, written: written.to_owned() }
}

fn size_in_bytes(node: &Node) -> usize {
    let keys: usize = node.entries().unwrap_or_default().iter().map(|entry| entry.key.len()).sum();
    NODE_BYTES
        + keys
        + node.text().map_or(0, str::len)
        + node.children().map(size_in_bytes).sum::<usize>()
}

fn height(node: &Node) -> usize {
    match node.content {
        Content::List(..) | Content::Map(..) => 1 + node.children().map(height).max().unwrap_or(0),
        _ => 0,
    }
}
