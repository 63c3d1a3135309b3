//! Mistakes in a fixture that show only beside the connector's definitions. The call is then not
//! made, since a tool that ignores a mistyped filter may change everything.

use std::borrow::Cow;

use toolvouch_core::model::catalog::{self, Kind, List, Target};
use toolvouch_core::schema::parameters::declared::{self, Undeclared};
use toolvouch_core::suite::{CallRequest, Fixture};
use toolvouch_core::words;

use super::state::Session;

/// The message and the fix.
pub fn first_in(session: &Session, fixture: &Fixture) -> Option<(String, String)> {
    let mut request = Cow::Borrowed(&fixture.request);
    let paging = fixture.paging.iter().map(|paging| &paging.argument);
    for name in
        paging.chain(fixture.request.completion.iter().map(|completion| &completion.argument))
    {
        request.to_mut().args.insert(name.clone(), "".into());
    }
    let is_known = !fixture.unknown_args && !request.args.keys().any(|name| name.contains("{{"));
    match is_known.then(|| undeclared_argument(session, &request)).flatten() {
        Some(argument) => Some((argument.message(&request.target.name), argument.fix())),
        None => (unknown_withheld(session, &request))
            .or_else(|| unknown_template(session, &request))
            .or_else(|| repeated_write(session, fixture)),
    }
}

/// Servers complete an unknown template or variable with an empty list.
fn unknown_template(session: &Session, request: &CallRequest) -> Option<(String, String)> {
    let completion =
        request.completion.as_ref().filter(|_| request.target.kind == Kind::Resource)?;
    let template = &request.target.name;
    let list = &session.catalog.resource_templates;
    let listed = || list.items.iter().filter_map(|item| item["uriTemplate"].as_str());
    if !list.incomplete && !template.contains("{{") && listed().all(|one| one != template) {
        let fix = if list.items.is_empty() {
            "Remove the fixture, or restore the template.".to_owned()
        } else {
            words::suggest(template, listed())
        };
        return Some((format!("The connector lists no resource template `{template}`"), fix));
    }
    let expressions = template.split('{').skip(1).filter_map(|rest| rest.split('}').next());
    let names = expressions.flat_map(|expression| {
        expression.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter))
    });
    let names = names.filter(|name| !name.is_empty());
    let message = format!("The template `{template}` has no variable `{}`", completion.argument);
    names
        .clone()
        .all(|name| name != completion.argument)
        .then(|| (message, words::suggest(&completion.argument, names)))
}

fn repeated_write(session: &Session, fixture: &Fixture) -> Option<(String, String)> {
    let CallRequest { target, mocks, .. } = &fixture.request;
    fixture
        .until
        .as_ref()
        .filter(|until| !until.is_repeatable && target.kind == Kind::Tool && mocks.is_none())?;
    let risk = session
        .tool(target)
        .map_or(Some("It is not listed".to_owned()), |tool| session.connector.write_risk(tool))?;
    let fix = "If it is safe to call many times, add `repeatable: true` to the fixture, or mark the tool `readOnlyHint`.";
    Some((
        format!("`until` would repeat `{}`, which may change something. {risk}", target.name),
        fix.to_owned(),
    ))
}

/// The message and the fix for a tool or prompt that the server does not list.
pub fn not_listed(target: &Target, list: &List) -> (String, String) {
    let kind = target.kind.name();
    let fix = match words::nearest(&target.name, list.names()) {
        Some(nearest) => {
            format!("Did you mean `{nearest}`? Correct the name, or restore the {kind}.")
        }
        None if list.items.is_empty() => {
            format!(
                "The connector lists no {kind}s at all. Check that it advertises the `{kind}s` capability."
            )
        }
        None => format!(
            "Correct the name, or restore the {kind}. It lists {}.",
            words::names(list.names())
        ),
    };
    (format!("The connector lists no {kind} `{}`", target.name), fix)
}

fn undeclared_argument(session: &Session, request: &CallRequest) -> Option<Undeclared> {
    let CallRequest { target, args, .. } = request;
    if args.is_empty() || target.kind == Kind::Resource {
        return None;
    }
    if target.kind == Kind::Prompt {
        let arguments = &session.catalog.prompts.get(&target.name)?["arguments"];
        return declared::first_undeclared(&catalog::schema_of_prompt(arguments), args);
    }
    let tool = session.tool(target)?;
    if let Some(schema) = session.connector.declared_schema(tool) {
        return declared::first_undeclared(schema, args);
    }
    // Code may pass its `params` on whole, so only a near miss of a name that it reads is a
    // mistake.
    let code = session.connector.source_code()?;
    let known = declared::names(&session.connector.effective_schema(tool))?;
    let is_typo = |given: &&String| {
        !code.contains(*given) && known.iter().any(|read| words::is_typo(given, read))
    };
    let path = args.keys().find(is_typo)?.clone();
    Some(Undeclared { path, known })
}

fn unknown_withheld(session: &Session, request: &CallRequest) -> Option<(String, String)> {
    request.withhold.first()?;
    let mut known: Vec<_> = session.connector.secrets().into_iter().map(|(name, _)| name).collect();
    known.extend(request.mock_keys.iter().cloned());
    known.extend(session.connector.expected_settings());
    let name = request.withhold.iter().find(|name| !known.contains(name))?;
    let fix = match known.is_empty() {
        true => "The connector has no `secrets` or `env`, so remove `withhold`.".to_owned(),
        false => words::suggest(name, known.iter().map(String::as_str)),
    };
    Some((format!("`withhold` names `{name}`, which the connector does not have"), fix))
}
