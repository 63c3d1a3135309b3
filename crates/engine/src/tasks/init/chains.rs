//! Links drafts with `capture`, and adds those that follow from one: an unknown id, the next page,
//! and reading what was created or deleted.

use serde_json::{Map, Value, json};
use toolvouch_core::analysis::drafting::{self, Nature};
use toolvouch_core::analysis::feeding::{Known, Source, names, writing};
use toolvouch_core::analysis::probe::paging::{self, PAGE_SIZES, Paging, Style};
use toolvouch_core::model::catalog::{self, Kind, Target};
use toolvouch_core::schema::parameters;
use toolvouch_core::suite::placeholders;
use toolvouch_core::{json, judge, suite};

use super::drafter::{Draft, Drafter};
use crate::tasks::feeding::{has_worked, is_reader};

impl Drafter<'_> {
    /// Gives each fed argument a placeholder, where an earlier draft can capture its value.
    pub fn add(&mut self, mut draft: Draft) -> Result<(), String> {
        for (name, known) in &draft.fed {
            let argument = &draft.call["args"][name];
            let given = json::items(argument).first().unwrap_or(argument);
            match self.link(known, given) {
                Some(placeholder) if argument.is_array() => {
                    draft.fixture["args"][name] = json!([placeholder])
                }
                Some(placeholder) if !argument.is_null() => {
                    draft.fixture["args"][name] = placeholder.into()
                }
                // In another run, this id is gone, or is somebody else's.
                _ if self.follows_a_write(&[(name.clone(), known.clone())]) => {
                    return Err(format!(
                        "It needs the id that `{}` gives, and no `capture` was found for that",
                        known.tool
                    ));
                }
                _ => {}
            }
        }
        self.drafts.push(draft);
        Ok(())
    }

    fn link(&mut self, known: &Known, given: &Value) -> Option<String> {
        let is_source =
            |draft: &Draft| draft.nature.is_some() && draft.target == tool_target(&known.tool);
        let position = self.drafts.iter().position(is_source)?;
        let source = &self.drafts[position];
        let answer = source.outcome.answer.as_ref().ok()?;
        let capture = drafting::capture_of(known, answer)?;
        let trial =
            suite::read_call(&json!({ "tool": known.tool, "capture": { "value": capture } }))?;
        let (_, found) = judge::capture(&trial, answer, &self.recorder.redactor).pop()?;
        if !json::equal(&found.value, given) {
            return None;
        }
        let capture = placeholders::escape(&capture);
        let mut captures = source.fixture["capture"].as_object().into_iter().flatten();
        let name = match captures.find(|(_, earlier)| **earlier == capture) {
            Some((name, _)) => name.clone(),
            None => self.unused_name(known.label()),
        };
        self.drafts[position].fixture["capture"][&name] = capture;
        self.captured.insert(name.clone(), found.value);
        Some(placeholder(&name))
    }

    fn unused_name(&self, wanted: String) -> String {
        let wanted =
            if placeholders::is_name(&wanted) && !placeholders::BUILT_IN.contains(&&*wanted) {
                wanted
            } else {
                "value".to_owned()
            };
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut names = [wanted.clone()].into_iter().chain(numbered);
        names.find(|name| !self.captured.contains_key(name)).unwrap_or_default()
    }

    /// For the newest draft, which is of this tool.
    pub async fn add_followers(&mut self, tool: &Value) {
        let Some(draft) = self
            .drafts
            .last()
            .filter(|draft| draft.target.kind == Kind::Tool && draft.call.get("mocks").is_none())
        else {
            return;
        };
        let name = catalog::name(tool);
        let may_write = self.may_write(&draft.target);
        let created = draft
            .fed
            .iter()
            .find(|(_, known)| known.source == Source::Created)
            .map(|(_, known)| known.clone());
        let made = self.feeder.pool.created().rfind(|known| known.tool == name).cloned();
        if !may_write {
            self.add_unknown_id(tool).await;
            self.add_next_page(tool).await;
        } else if let Some(deleted) = created.filter(|_| names::destroys(name)) {
            self.add_reading(&deleted, true).await;
        } else if let Some(made) = made {
            self.add_reading(&made, false).await;
        }
    }

    /// Plays a fixture that has its expectation, and keeps it if it passes.
    async fn add_fixed(&mut self, fixture: Value) -> Result<(), String> {
        let call = self.filled(&fixture);
        let outcome = self.call(&call).await?;
        self.judge(&call, &outcome)?;
        let target = tool_target(&json::to_text(&call["tool"]));
        self.drafts.push(Draft { target, fixture, call, outcome, nature: None, fed: Vec::new() });
        Ok(())
    }

    async fn add_unknown_id(&mut self, tool: &Value) -> Option<()> {
        let draft = self.drafts.last()?;
        let args = draft.call["args"].as_object()?;
        let (field, _) =
            draft.fed.iter().find(|(field, _)| names::is_id(field) && !args[field].is_array())?;
        let unknown = writing::with_unused(
            &self.session.connector.effective_schema(tool),
            args,
            field,
            &args[field],
        )?;
        let name = catalog::name(tool);
        let mut fixture =
            json!({ "label": format!("{name} refuses an unknown {field}"), "tool": name });
        fixture = placeholders::escape(&fixture);
        fixture["args"] = draft.fixture["args"].clone();
        fixture["args"][field] = unknown[field].clone();
        fixture["expect_error"] = true.into();
        // A tool may as well answer with nothing.
        self.add_fixed(fixture).await.ok()
    }

    /// The item after a short page must be the one that a longer page has there.
    async fn add_next_page(&mut self, tool: &Value) -> Option<()> {
        let name = catalog::name(tool);
        let paging = Paging::of(&self.session.connector.effective_schema(tool))?;
        let base =
            self.drafts.iter().rfind(|draft| draft.nature.is_some())?.fixture["args"].clone();
        let base = base.as_object().cloned().unwrap_or_default();
        let page = |label: &str, size, position| {
            let mut fixture =
                placeholders::escape(&json!({ "label": format!("{name} {label}"), "tool": name }));
            fixture["args"] = paging.args(&base, size, position).into();
            fixture
        };
        let [small, large] = PAGE_SIZES;
        let mut short = page(&format!("gives a page of {small}"), small, None);
        let mut long = page(&format!("gives a page of {large}"), large, None);
        let short_body = self.body_of(&short).await?;
        let long_body = self.body_of(&long).await?;
        let list = paging::paged_list([&short_body, &long_body])?;
        let next_item = long_body.pointer(&list.pointer)?.get(small)?;
        let field = paging::id_field(next_item).map(json::path_step).unwrap_or_default();
        let item = self.unused_name("next_item".to_owned());
        long["capture"] = json!({ &item: format!("{}[{small}]{field}", list.path) });
        short["select"] = list.path.as_str().into();
        short["expect"] = json!({ "max_items": small });
        let position = match paging.style {
            Style::Offset => small.into(),
            Style::PageNumber => 2.into(),
            Style::Cursor => {
                let cursor = self.unused_name("cursor".to_owned());
                short["capture"] = json!({ &cursor: paging::next_cursor(&short_body)?.0.path });
                placeholder(&cursor).into()
            }
        };
        let mut next = page("skips no item between pages", small, Some(position));
        next["select"] = format!("{}[0]{field}", list.path).into();
        next["expect"] = json!({ "equals": placeholder(&item) });
        let before = self.drafts.len();
        for fixture in [long, short, next] {
            if let Err(why) = self.add_fixed(fixture).await {
                self.drafts.truncate(before);
                self.notes.push(format!("No fixture tests the paging of `{name}`. {why}"));
                break;
            }
        }
        Some(())
    }

    async fn body_of(&mut self, fixture: &Value) -> Option<Value> {
        let outcome = self.call(&self.filled(fixture)).await.ok()?;
        Some(has_worked(&outcome)?.body().into_owned())
    }

    /// Reads what a write has created, or finds that it is gone.
    async fn add_reading(&mut self, made: &Known, is_deleted: bool) -> Option<()> {
        let (tool, field, args) = self.reader_of(made)?;
        let noun = made.context.last().map_or("item", String::as_str);
        let label = if is_deleted {
            format!("{tool} refuses the deleted {noun}")
        } else {
            format!("{tool} gives the new {noun}")
        };
        let mut call = json!({ "label": label, "tool": tool, "args": args });
        if is_deleted {
            call["expect_error"] = true.into();
        }
        let outcome = self.call(&call).await.ok()?;
        if let Err(why) = self.judge(&call, &outcome) {
            self.notes.push(format!(
                "The fixture \"{label}\" did not pass, so it was not written. {why}"
            ));
            return None;
        }
        let nature = (!is_deleted).then_some(Nature::Computed);
        let fixture = suite::escape_call(&call);
        self.add(Draft {
            target: tool_target(&tool),
            fixture,
            call,
            outcome,
            nature,
            fed: vec![(field, made.clone())],
        })
        .ok()
    }

    /// A read-only tool whose only argument is the id of such a thing, with the parameter's name and
    /// the arguments.
    fn reader_of(&self, made: &Known) -> Option<(String, String, Map<String, Value>)> {
        let readers = self
            .session
            .catalog
            .tools
            .items
            .iter()
            .filter(|tool| is_reader(&self.session, self.policy, tool));
        let mut calls = readers.filter_map(|tool| {
            let fields = parameters::fields(&self.session.connector.effective_schema(tool));
            let required: Vec<_> = fields.into_iter().filter(|field| field.is_required).collect();
            let [field] = required.as_slice() else { return None };
            let name = catalog::name(tool);
            let is_same_kind = names::is_id(&field.name)
                && !field.is_list
                && names::nouns(name).last() == made.context.last()
                && !names::lists(name);
            let args = Map::from_iter([(field.name.clone(), made.value.clone())]);
            is_same_kind.then(|| (name.to_owned(), field.name.clone(), args))
        });
        calls.next()
    }
}

fn tool_target(name: &str) -> Target {
    Target { kind: Kind::Tool, name: name.to_owned() }
}

fn placeholder(name: &str) -> String {
    format!("{{{{{name}}}}}")
}
