//! Takes the cache's paths and the runner's frames out of an error, so that it reads the same on
//! every machine.

use std::path::Path;

use toolvouch_core::model::execution::GuestError;
use url::Url;

use super::runner::runner_key;

pub fn tidy(error: &mut GuestError, root: &Path) {
    let as_url = Url::from_directory_path(root).map(String::from).ok();
    let prefixes: Vec<_> = as_url
        .into_iter()
        .chain(["file://", ""].map(|scheme| format!("{scheme}{}/", root.display())))
        .collect();
    let runner = format!("runner-{}", runner_key());
    let shorten = |text: &str| {
        let text = prefixes.iter().fold(text.to_owned(), |text, prefix| text.replace(prefix, ""));
        text.replace(&runner, "toolvouch")
    };
    error.message = shorten(&error.message);
    error.stack = error.stack.as_ref().map(|stack| {
        let is_ours = |line: &str| line.trim_start().starts_with("at ") && line.contains(&runner);
        shorten(&stack.lines().filter(|line| !is_ours(line)).collect::<Vec<_>>().join("\n"))
    });
}
