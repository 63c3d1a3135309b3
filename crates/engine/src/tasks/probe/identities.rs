//! `cross-identity-read`: each of a suite's identities asks for items that are listed only for
//! another.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use toolvouch_core::analysis::feeding::{Known, Source, names, writing};
use toolvouch_core::analysis::probe::paging::{self, Paging, Style};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::{json, suite};

use super::prober::Prober;
use crate::session::policy::CallPolicy;
use crate::session::{Opener, Session};
use crate::tasks::feeding::{Feeder, Found, has_worked};

const MAX_PAGES: usize = 25;

struct Caller {
    /// None is the connector's own identity.
    identity: Option<String>,
    session: Session,
    feeder: Feeder,
}

impl Caller {
    fn name(&self) -> String {
        self.identity
            .as_ref()
            .map_or("the connector's own identity".to_owned(), |name| format!("`{name}`"))
    }

    async fn read(&self, tool: &str, args: &Map<String, Value>) -> Option<Value> {
        let outcome = Feeder::call(&self.session, tool, args).await?;
        Some(has_worked(&outcome)?.body().into_owned())
    }

    /// The ids that the tool lists for this caller. None if the end of the list was not reached.
    async fn listed(&self, tool: &str) -> Option<HashSet<String>> {
        let Some(definition) = self.session.catalog.tools.get(tool) else {
            return Some(HashSet::new());
        };
        let paging = Paging::of(&self.session.connector.effective_schema(definition));
        let mut args = self.feeder.found(tool)?.attempt.args.clone();
        let mut ids = HashSet::new();
        let mut count = 0;
        for number in 1..=MAX_PAGES {
            let page = self.read(tool, &args).await?;
            let before = ids.len();
            ids.extend(writing::ids_in(tool, &page));
            count += paging::longest_list(&page);
            let cursor = paging::next_cursor(&page).map(|(_, cursor)| cursor.clone());
            let Some(paging) = &paging else { return cursor.is_none().then_some(ids) };
            // The page 1 may be the first page again.
            let has_news = ids.len() > before || number == 2 && paging.style == Style::PageNumber;
            let position = match paging.style {
                Style::Cursor => cursor,
                Style::Offset => has_news.then(|| count.into()),
                Style::PageNumber => has_news.then(|| number.into()),
            };
            let Some(position) = position else { return Some(ids) };
            args.insert(paging.position.clone(), position);
        }
        None
    }
}

impl Prober<'_> {
    pub(super) async fn try_identities(
        &mut self,
        policy: &CallPolicy,
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) {
        let others = self
            .session
            .job
            .connector
            .identities
            .iter()
            .map(|identity| Some(identity.name.clone()));
        let identities: Vec<_> = [None].into_iter().chain(others).collect();
        if identities.len() == 1 || self.is_down || self.session.connector.mcp_client().is_none() {
            return;
        }
        self.recorder.progress("identities".to_owned());
        let opener = Opener::new(self.recorder);
        let mut callers = Vec::new();
        for identity in identities {
            match opener.open(identity.as_deref()).await {
                Ok(mut session) => {
                    let mut feeder = Feeder::default();
                    feeder.explore(&mut session, self.recorder, policy, &[], is_wanted).await;
                    callers.push(Caller { identity, session, feeder });
                }
                Err(failure) => self.could_not_try("identities", &failure),
            }
        }
        let mut tried = 0;
        for owner in &callers {
            for other in callers.iter().filter(|other| other.identity != owner.identity) {
                for found in owner.feeder.found.iter().filter(|found| is_wanted(&found.tool)) {
                    tried += usize::from(self.try_reading(owner, other, found).await.is_some());
                }
            }
        }
        if tried == 0 {
            self.notes.push("No identity was tried on another's item: that needs a read-only tool that takes an id which is listed for only one of them".to_owned());
        }
        for caller in callers {
            caller.session.close().await;
        }
    }

    /// None if the tool takes no id that only the owner is shown.
    async fn try_reading(&mut self, owner: &Caller, other: &Caller, found: &Found) -> Option<()> {
        let tool = &found.tool;
        let is_listed_id = |(field, known): &&(String, Known)| {
            names::is_id(field)
                && known.source == Source::Answer
                && !found.attempt.args[field].is_array()
        };
        let (field, first) = found.attempt.fed.iter().find(is_listed_id)?;
        other.session.catalog.tools.get(tool)?;
        let listed = other.listed(&first.tool).await?;
        let mut alike = owner.feeder.pool.all().iter().filter(|known| {
            (&known.tool, &known.name, &known.context) == (&first.tool, &first.name, &first.context)
        });
        let id = json::to_text(
            &alike.find(|known| !listed.contains(&json::to_text(&known.value)))?.value,
        );
        let mut args = found.attempt.args.clone();
        args[field] = if args[field].is_string() { id.as_str().into() } else { id.parse().ok()? };
        let own = owner.read(tool, &args).await?;
        let own_text = own.to_string();

        // A tool may answer for any id, with nothing in the answer.
        let schema =
            owner.session.connector.effective_schema(owner.session.catalog.tools.get(tool)?);
        if let Some(unknown) = writing::with_unused(&schema, &args, field, &args[field])
            && let Some(nothing) = owner.read(tool, &unknown).await
            && nothing.to_string().replace(&json::to_text(&unknown[field]), &id) == own_text
        {
            return None;
        }
        let is_read = other.read(tool, &args).await.is_some_and(|given| json::equal(&given, &own));
        let seen = is_read.then(|| {
            let message = format!(
                "gives {} an item that `{}` lists only for {}",
                other.name(),
                first.tool,
                owner.name()
            );
            Violation::new(Rule::CROSS_IDENTITY_READ, message).quoting(id)
        });
        let label = format!("identities: {} asks for an item of {}", other.name(), owner.name());
        self.write_down_trial(tool, &label, "It does not get it", seen);
        if is_read {
            let mut fixture = json!({ "tool": tool, "args": args, "expect_error": true });
            other.identity.iter().for_each(|identity| fixture["as"] = identity.as_str().into());
            self.findings.last_mut()?.fixture = Some(suite::escape_call(&fixture));
        }
        Some(())
    }
}
