//! Resolves each `{{name}}` in a connector's fixtures to its capture, and reports those that have
//! none.

use std::collections::{BTreeSet, HashSet};

use super::code::Code;
use super::fixture::Fixture;
use super::placeholders;
use super::reader::{Read, Reader};
use crate::document::diagnostic::Diagnostics;
use crate::document::problem::Problem;
use crate::document::{Node, SourceFile, Span};
use crate::words;

/// The keys of a fixture in which placeholders are filled.
const FILLED_KEYS: [&str; 8] =
    ["resource", "args", "respond", "expect", "select", "capture", "test", "mocks"];

/// The names of one connector's captures.
#[derive(Default)]
pub struct Names<'n> {
    pub declared: BTreeSet<&'n str>,
    pub captured_so_far: HashSet<&'n str>,
    pub sent_as_credential: HashSet<&'n str>,
}

impl Names<'_> {
    /// Whether the name is of an earlier capture, and not built in. The error is a message and a
    /// fix.
    fn resolve(&self, name: &str) -> Result<bool, (String, String)> {
        if self.captured_so_far.contains(name) || placeholders::BUILT_IN.contains(&name) {
            return Ok(self.captured_so_far.contains(name));
        }
        if self.declared.contains(name) {
            let message = format!("`{name}` is used before the fixture that captures it");
            return Err((message, "Move this fixture below that one.".to_owned()));
        }
        let known = self.declared.iter().copied().chain(placeholders::BUILT_IN);
        let advice = match words::nearest(name, known) {
            _ if !placeholders::is_name(name) => {
                "Capture that value under a different name.".to_owned()
            }
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None => "Add a `capture` of that name to an earlier fixture.".to_owned(),
        };
        Err((
            format!("Nothing captures `{name}`"),
            format!("{advice} For a literal `{{{{`, write `{{{{{{{{`."),
        ))
    }

    /// The captures that a fixture uses.
    pub fn needed_by(&self, reader: &mut Reader<'_>, fixture: &Node) -> Vec<String> {
        let mut needs = BTreeSet::new();
        for node in FILLED_KEYS.iter().filter_map(|key| fixture.get(key)) {
            self.gather(reader, node, &mut needs);
        }
        needs.into_iter().collect()
    }

    fn gather(&self, reader: &mut Reader<'_>, node: &Node, needs: &mut BTreeSet<String>) {
        let keys =
            node.entries().unwrap_or_default().iter().map(|entry| (&*entry.key, &entry.key_span));
        let texts: Vec<(&str, &Span)> =
            keys.chain(node.text().map(|text| (text, &node.span))).collect();
        for (text, span) in texts {
            for (_, name) in placeholders::find(text) {
                match self.resolve(name) {
                    Ok(is_capture) => needs.extend(is_capture.then(|| name.to_owned())),
                    Err((message, fix)) => reader.problem(span, message, fix),
                }
            }
        }
        node.children().for_each(|child| self.gather(reader, child, needs));
    }
}

/// Adds the captures that each `test_file` uses to its fixture's needs. A file that `read` does not
/// give is passed over, since the `config` step reports it.
pub fn link_scripts(
    fixtures: &mut [Fixture],
    mut read: impl FnMut(&std::path::Path) -> Option<std::rc::Rc<SourceFile>>,
) -> Read<()> {
    let captures: Vec<Vec<_>> = fixtures
        .iter()
        .map(|fixture| fixture.captures.iter().map(|capture| capture.name.clone()).collect())
        .collect();
    let mut names = Names {
        declared: captures.iter().flatten().map(String::as_str).collect(),
        ..Names::default()
    };
    for (fixture, captured) in fixtures.iter_mut().zip(&captures) {
        if let Some(Code::File(path)) = &fixture.test
            && let Some(script) = read(path)
        {
            let mut problems = Vec::new();
            for (span, name) in placeholders::find(&script.text) {
                match names.resolve(name) {
                    Ok(is_capture) => fixture.needs.extend(is_capture.then(|| name.to_owned())),
                    Err((message, fix)) => problems.push(Problem::new(&span, message, fix)),
                }
            }
            if !problems.is_empty() {
                return Err(Diagnostics::new(&script, None, problems, &[]));
            }
        }
        names.captured_so_far.extend(captured.iter().map(String::as_str));
    }
    Ok(())
}
