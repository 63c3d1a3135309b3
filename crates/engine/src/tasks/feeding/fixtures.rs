//! Takes values from a suite's fixtures, and calls those that capture what a later one needs.

use toolvouch_core::analysis::feeding::{Attempt, Known, Source};
use toolvouch_core::judge;
use toolvouch_core::model::catalog;
use toolvouch_core::suite::Fixture;
use toolvouch_core::suite::placeholders::Values;

use super::feeder::{Feeder, has_worked, is_reader, is_writer};
use crate::session::policy::CallPolicy;
use crate::session::{Session, fixture_mistakes};
use crate::tasks::known_arguments;

impl Feeder {
    pub(super) async fn replay(
        &mut self,
        session: &Session,
        policy: &CallPolicy,
        fixtures: &[Fixture],
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) {
        let mut captured = Values::new();
        for (position, written) in fixtures.iter().enumerate() {
            let is_ready = written.needs.iter().all(|name| captured.contains_key(name));
            let is_usable = is_ready && written.request.is_known_good && written.request.is_live();
            let Some(fixture) =
                known_arguments::fill(written, captured.clone()).ok().filter(|_| is_usable)
            else {
                continue;
            };
            let Some(tool) = session.tool(&fixture.request.target) else { continue };
            let name = catalog::name(tool);
            let args = &fixture.request.args;
            let values = args.iter().map(|(field, value)| {
                Known::new(field, session.redactor.json(value), Source::Fixture).of_tool(name)
            });
            self.pool.add(values.collect::<Vec<_>>());

            let is_needed = written.captures.iter().any(|capture| {
                fixtures[position + 1..].iter().any(|later| later.needs.contains(&capture.name))
            });
            let reads = is_reader(session, policy, tool);
            // A capture may be a real id, which must not reach a tool that may write.
            let writes = is_needed && written.needs.is_empty() && is_writer(session, policy, tool);
            let is_called =
                reads && (is_needed || is_wanted(name) && self.found(name).is_none()) || writes;
            if !is_called || fixture_mistakes::first_in(session, &fixture).is_some() {
                continue;
            }
            let outcome = session.call_fixture(&fixture).await;
            if let Some(answer) = has_worked(&outcome) {
                let values = judge::capture(&fixture, answer, &session.redactor).into_iter();
                captured.extend(values.map(|(name, var)| (name, var.value)));
            }
            if reads {
                self.note_read(
                    session,
                    name,
                    Attempt { args: args.clone(), fed: Vec::new() },
                    &outcome,
                );
            } else {
                self.note_write(session, name, args, &outcome);
            }
        }
    }
}
