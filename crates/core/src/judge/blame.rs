//! Describes an error's category, with a fix that says who must act.

use crate::analysis::classify::{Category, Classification, Failure};
use crate::model::outcome::{Arguments, Outcome};

pub fn of(found: &Classification, outcome: &Outcome) -> (&'static str, &'static str) {
    match found.category {
        Category::Config => (
            "missing configuration",
            "This is a configuration problem, not a bug in the tool. Give it the key, setting, permission or credit that it asks for.",
        ),
        Category::Input => (
            "a refusal",
            "The tool refused these arguments. Correct the fixture's `args`, or the tool if they are right. If the refusal is expected, add `expect_error: true`.",
        ),
        Category::Transient => (
            "a transient error",
            "This is a transient error in the tool or in a service behind it. Run again later, or set `retries`.",
        ),
        Category::Checker => {
            ("an internal error in toolvouch", "This is an error in toolvouch, not in the tool.")
        }
        Category::Broken if found.is_crash => {
            ("a crash", "This is a bug in the tool. Its author must fix it.")
        }
        Category::Broken if found.is_unknown_tool() => (
            "an unknown tool",
            "The server lists this name, but does not know it when it is called. Register its handler in the server.",
        ),
        Category::Broken
            if Failure::of(outcome).is_some_and(|failure| failure.is_upstream_not_found()) =>
        {
            (
                "a missing endpoint",
                "A service that the tool calls answered 404, so that endpoint has probably moved or is gone. Check the tool's base URL and API version, and that the data which it asks for still exists.",
            )
        }
        Category::Broken if outcome.arguments == Arguments::NoneNeeded => (
            "a failure with no arguments",
            "The tool needs no arguments, so they are not the cause. Look in the tool and in the services that it calls.",
        ),
        Category::Broken if found.is_known_good_refused() => (
            "a refusal of valid arguments",
            "If these arguments worked before, the tool, its data or a service that it calls has changed. Otherwise correct the fixture's `args`, or add `expect_error: true` if the refusal is expected.",
        ),
        Category::Broken if found.is_recognised() => (
            "a failed dependency",
            "Something that the tool depends on is missing, down or changed. The tool's operator must fix it.",
        ),
        Category::Broken => (
            "an unrecognised error",
            "No rule recognises this error, so it counts as a failure of the tool. Correct the fixture's `args`, or the tool if they are right. If the refusal is expected, add `expect_error: true` and the error text in `contains`.",
        ),
    }
}
