//! Mistakes in a fixture that show only beside the connector's definitions. The call is then not made: a tool that
//! ignores a mistyped filter may change everything.

use serde_json::Value;
use toolvouch_core::model::catalog::{self, Kind};
use toolvouch_core::schema::parameters::declared::{self, Undeclared};
use toolvouch_core::suite::Fixture;
use toolvouch_core::words;

use crate::executor::{Backend, Executor};
use crate::explore::guessing;

/// The message and the fix.
pub fn first_in(executor: &Executor<'_>, fixture: &Fixture) -> Option<(String, String)> {
    match undeclared_argument(executor, fixture) {
        Some(argument) => Some((argument.message(&fixture.target.name), argument.fix())),
        None => unknown_withheld(executor, fixture),
    }
}

fn undeclared_argument(executor: &Executor<'_>, fixture: &Fixture) -> Option<Undeclared> {
    let name = &fixture.target.name;
    match (fixture.target.kind, &executor.backend) {
        _ if fixture.unknown_args || fixture.args.is_empty() => None,
        (Kind::Tool, Backend::Code(tool)) if tool.parameters.is_none() => {
            let schema = guessing::schema_of(&executor.backend, &Value::Null);
            let known = declared::names(&schema)?;
            // Code may pass its `params` on whole, so only a near miss of a name that it reads is a mistake.
            let is_typo = |given: &&String| {
                !tool.code.contains(*given) && known.iter().any(|read| words::is_typo(given, read))
            };
            let path = fixture.args.keys().find(is_typo)?.clone();
            Some(Undeclared { path, known })
        }
        (Kind::Tool, _) => declared::first_undeclared(
            &executor.catalog.tools.get(name)?["inputSchema"],
            &fixture.args,
        ),
        (Kind::Prompt, _) => {
            let schema =
                catalog::schema_of_prompt(&executor.catalog.prompts.get(name)?["arguments"]);
            declared::first_undeclared(&schema, &fixture.args)
        }
        (Kind::Resource, _) => None,
    }
}

fn unknown_withheld(executor: &Executor<'_>, fixture: &Fixture) -> Option<(String, String)> {
    fixture.withhold.first()?;
    let mut known: Vec<_> =
        guessing::secrets_of(&executor.backend).into_iter().map(|(name, _)| name).collect();
    known.extend(fixture.mock_keys.iter().cloned());
    if let Backend::Npm(tools) = &executor.backend {
        known.extend(tools.package.manifest().env.iter().map(|variable| variable.name.clone()));
    }
    let name = fixture.withhold.iter().find(|name| !known.contains(name))?;
    let fix = match known.is_empty() {
        true => "The connector has no `secrets` or `env`, so remove `withhold`.".to_owned(),
        false => words::suggest(name, known.iter().map(String::as_str)),
    };
    Some((format!("`withhold` names `{name}`, which the connector does not have"), fix))
}
