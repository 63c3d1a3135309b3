//! Plays one case, and starts the server again when a case ends it.

use toolvouch_core::analysis::probe::{self, Case, ProbeResult, UNANSWERED};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::suite::{self, CallRequest, Fixture};

use super::prober::{Answered, MAX_UNANSWERED, Prober};

impl Prober<'_> {
    /// None if the case was not played.
    pub(super) async fn play(&mut self, case: Case) -> Option<(ProbeResult, Outcome)> {
        if self.is_down || self.tool.is_blocked || self.tool.unanswered >= MAX_UNANSWERED {
            return None;
        }
        let mut fixture = Fixture { label: Some(case.label()), ..suite::read_call(&case.call)? };
        fixture.request.is_known_good = case.is_known_good;
        let (mut result, mut outcome) = self.call(&case, &fixture).await;
        // A server can answer one call and then die of it, so the blame is only given once it is
        // confirmed.
        if let ProbeResult::Fault { rule: Rule::DEAD_SERVER, quote, .. } = result.clone()
            && self.restart().await
        {
            (result, outcome) = self.call(&case, &fixture).await;
            if outcome.answer.is_ok() {
                let (earlier, pointer) =
                    self.previous.clone().unwrap_or((case.clone(), self.tool.pointer.clone()));
                self.report(
                    &earlier,
                    &pointer,
                    Violation {
                        quote,
                        ..Violation::new(
                            Rule::DEAD_SERVER,
                            "stops the server after it has answered",
                        )
                    },
                    None,
                );
            }
        }
        self.write_down(&case, &fixture, &result, &outcome);
        self.keep_for_two_clients(&fixture.request, &result, &outcome);
        if let ProbeResult::Fault { rule: Rule::DEAD_SERVER | Rule::TOOL_HANG, .. } = result {
            self.tool.unanswered += 1;
            self.restart().await;
        }
        self.previous = outcome.answer.is_ok().then(|| (case, self.tool.pointer.clone()));
        Some((result, outcome))
    }

    fn keep_for_two_clients(
        &mut self,
        request: &CallRequest,
        result: &ProbeResult,
        outcome: &Outcome,
    ) {
        const MAX_PER_TOOL: usize = 2;
        let is_refusal = matches!(result, ProbeResult::Refuses);
        let is_usable =
            !self.tool.may_write && (is_refusal || matches!(result, ProbeResult::Answers));
        let Some(answer) = outcome.answer.as_ref().ok().filter(|_| is_usable) else { return };
        let tool = &request.target.name;
        let body = answer.body();
        let alike = self
            .read_only_calls
            .iter()
            .filter(|call| call.tool == *tool && call.is_refusal == is_refusal);
        if alike.clone().count() < MAX_PER_TOOL && { alike }.all(|call| call.body != *body) {
            self.read_only_calls.push(Answered {
                tool: tool.clone(),
                args: request.args.clone(),
                body: body.into_owned(),
                is_refusal,
                duration: outcome.duration,
            });
        }
    }

    pub(super) async fn execute(&self, fixture: &Fixture) -> Outcome {
        let mut fixture = fixture.clone();
        fixture.request.mock_keys.clone_from(&self.mock_keys);
        let last_resort =
            suite::read_mocks_value(&[probe::failing_with(UNANSWERED)].into_iter().collect());
        fixture
            .request
            .mocks
            .iter_mut()
            .for_each(|mocks| mocks.extend(last_resort.iter().flatten().cloned()));
        let mut outcome = self.session.call_fixture(&fixture).await;
        if fixture.request.mocks.is_some() && outcome.request_statuses.contains(&Some(UNANSWERED)) {
            outcome.blocked_request = Some("No mock matches".to_owned());
        }
        outcome
    }

    async fn call(&mut self, case: &Case, fixture: &Fixture) -> (ProbeResult, Outcome) {
        let outcome = self.execute(fixture).await;
        if self.tool.may_write && fixture.request.mocks.is_none() {
            let CallRequest { target, args, .. } = &fixture.request;
            self.feeder.note_write(&self.session, &target.name, args, &outcome);
        }
        let request = CallRequest { mock_keys: self.mock_keys.clone(), ..fixture.request.clone() };
        let secrets = self.session.given_secrets(&request);
        (probe::rule(case, &outcome, &self.session.job.rules, &secrets), outcome)
    }

    async fn restart(&mut self) -> bool {
        if !self.is_down
            && let Err(failure) = self.session.restart(self.recorder).await
        {
            self.is_down = true;
            self.notes
                .push(format!("The server did not restart, so probing ended: {}", failure.message));
        }
        !self.is_down
    }
}
