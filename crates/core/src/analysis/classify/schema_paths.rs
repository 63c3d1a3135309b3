//! The paths in a validator's error. A path that is not one of the tool's parameters refers to the
//! tool's output, or to a reply from its service.

use std::sync::LazyLock;

use regex::Regex;

use super::{named_arguments, wording};

/// What SDKs put before the name of an argument.
const WRAPPERS: [&str; 7] = ["params", "arguments", "args", "input", "kwargs", "request", "body"];
/// Fields of a reply, which tools seldom require as arguments.
const REPLY_FIELDS: [&str; 8] = [
    "result",
    "results",
    "response",
    "output",
    "choices",
    "candidates",
    "structuredContent",
    "usage",
];

static PATHS: LazyLock<Regex> = LazyLock::new(|| {
    let validators = [
        // Zod's issues, as JSON or as Node prints them.
        r#"path\\?"?:\s*\[([^\]]+)\]"#,
        // Zod's messages in one line.
        r#"(?:→|Required|received \w+) at "?([\w.\[\]]+)"#,
        // Pydantic: the path stands alone, before one of its messages.
        r"([\w.]+)(?:\s|\\n)+(?:Field required|Input should |String should |Extra inputs|field required|value is not a valid)",
        // Ajv, and Python's jsonschema.
        r#"instancePath\\?"?:\s*\\?["'](/[\w/]+)"#,
        r"(?:^|[\s,])data(/[\w/]+) (?:must|should) ",
        r"(?:Path|On instance):?\s*((?:\[[^\]]+\])+)",
    ];
    Regex::new(&validators.join("|")).expect("they are valid")
});

pub struct KnownParameters<'a> {
    pub names: &'a [&'a str],
    /// They are all of the tool's parameters, and not only those that a call gave.
    pub is_complete: bool,
    pub has_arguments: bool,
}

/// Whether the message has paths, and none of them can be of an argument.
pub fn are_foreign(message: &str, known: &KnownParameters<'_>) -> bool {
    let start = wording::ends(message)[0];
    let says_missing = ["equired", "undefined", "missing"].iter().any(|word| start.contains(word));
    let found =
        PATHS.captures_iter(start).filter_map(|groups| groups.iter().skip(1).flatten().next());
    let paths = found.map(|path| {
        let parts =
            path.as_str().split(|mark: char| !mark.is_alphanumeric() && !"_-\\".contains(mark));
        parts
            .map(|part| part.trim_end_matches('\\'))
            .filter(|part| !part.is_empty() && !part.starts_with('\\'))
            .collect::<Vec<_>>()
    });
    let mut paths = paths.filter(|path| !path.is_empty()).peekable();
    paths.peek().is_some() && paths.all(|path| is_foreign(&path, known, says_missing))
}

fn is_foreign(path: &[&str], known: &KnownParameters<'_>, says_missing: bool) -> bool {
    match path {
        [] => false,
        [first, ..] if named_arguments::is_among(known.names, first) => false,
        [first, rest @ ..] if WRAPPERS.contains(first) => is_foreign(rest, known, says_missing),
        _ if known.is_complete => true,
        [first, ..] if REPLY_FIELDS.contains(first) => true,
        // An argument that was not given can be missing, but nothing can be wrong with it or inside
        // it.
        [_] => known.has_arguments && !says_missing,
        _ => known.has_arguments,
    }
}
