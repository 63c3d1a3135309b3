//! `shared-session-state`: one session sets a new text with an allowed write, and another session
//! looks for it.

use serde_json::{Map, Value};
use toolvouch_core::analysis::feeding::{names, writing};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::read_only;
use toolvouch_core::schema::parameters;

use super::prober::Prober;
use crate::session::Session;
use crate::tasks::feeding::{Feeder, has_worked};

const MAX_WRITERS: usize = 10;
const MAX_READERS: usize = 20;

type Call = (String, Map<String, Value>);

impl Prober<'_> {
    pub(super) async fn try_shared_state(&mut self) {
        // A tool that creates a record with an id of its own works on shared data.
        let sets_state = |tool: &str| {
            let makes_records = self.feeder.pool.created().any(|known| known.tool == tool);
            !names::destroys(tool) && (!makes_records || names::has_word("session context", tool))
        };
        let (readers, writers): (Vec<_>, Vec<_>) = self
            .working_writes
            .iter()
            .cloned()
            .partition(|(tool, _)| read_only::has_reading_verb(tool));
        let writers: Vec<_> = writers
            .into_iter()
            .filter(|(tool, _)| sets_state(tool))
            .filter_map(|call| self.marked(call))
            .take(MAX_WRITERS)
            .collect();
        let found =
            self.feeder.found.iter().map(|found| (found.tool.clone(), found.attempt.args.clone()));
        let readers: Vec<_> = found.chain(readers).take(MAX_READERS).collect();
        if writers.is_empty() || readers.is_empty() {
            return;
        }
        let Some([own, other]) = self.open_two().await else { return };
        for ((tool, args), marker) in writers {
            let Some(outcome) = Feeder::call(&own, &tool, &args).await else { continue };
            self.feeder.note_write(&own, &tool, &args, &outcome);
            if has_worked(&outcome).is_some() {
                let seen =
                    self.first_to_show(&other, &readers, &args, &marker).await.map(|reader| {
                        let message =
                            format!("sets a value in one session that `{reader}` shows in another");
                        Violation::new(Rule::SHARED_SESSION_STATE, message)
                    });
                self.write_down_trial(
                    &tool,
                    "two clients: what one has set",
                    "The other does not see it",
                    seen,
                );
            }
        }
        own.close().await;
        other.close().await;
    }

    /// The call with a new text in one argument, and that text.
    fn marked(&self, (tool, mut args): Call) -> Option<(Call, String)> {
        let schema =
            self.session.connector.effective_schema(self.session.catalog.tools.get(&tool)?);
        let fields = parameters::fields(&schema).into_iter();
        let free = fields.filter(|field| field.is_free_text() && args.contains_key(&field.name));
        let field =
            free.min_by_key(|field| (names::is_reference(&field.name), !field.is_required))?;
        let marker = format!(
            "{}{:08x}",
            writing::UNUSED_NAME.replace('-', ""),
            uuid::Uuid::new_v4().as_fields().0
        );
        args.insert(field.name, marker.as_str().into());
        parameters::allows(&schema, &args).then_some(((tool, args), marker))
    }

    async fn first_to_show(
        &mut self,
        session: &Session,
        readers: &[Call],
        written: &Map<String, Value>,
        marker: &str,
    ) -> Option<String> {
        for (tool, args) in readers {
            // As with `set_value(key, value)` and `get_value(key)`.
            let mut args = args.clone();
            for (name, value) in &mut args {
                if let Some(same) = written.get(name).filter(|same| *same != marker) {
                    value.clone_from(same);
                }
            }
            let Some(outcome) = Feeder::call(session, tool, &args).await else { continue };
            if self.feeder.found(tool).is_none() {
                self.feeder.note_write(session, tool, &args, &outcome);
            }
            if has_worked(&outcome).is_some_and(|answer| answer.raw().to_string().contains(marker))
            {
                return Some(tool.clone());
            }
        }
        None
    }
}
