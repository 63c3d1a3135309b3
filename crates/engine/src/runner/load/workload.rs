//! Which fixtures are repeated, and why the others are left out.

use std::collections::HashSet;

use toolvouch_core::model::exploration::LeftOut;
use toolvouch_core::suite::{Action, Fixture, Plan, PlannedScenario, PlannedStep};

use crate::runner::order::has_captures;
use crate::session::Session;
use crate::session::policy::CallPolicy;

/// Steps that one client runs in order.
pub struct Sequence<'a> {
    pub steps: Vec<PlannedStep<'a>>,
    pub scenario: Option<PlannedScenario<'a>>,
}

#[derive(Default)]
pub struct Workload<'a> {
    pub setup: Vec<PlannedStep<'a>>,
    pub cleanup: Vec<PlannedStep<'a>>,
    pub sequences: Vec<Sequence<'a>>,
    pub left_out: Vec<LeftOut>,
    /// The suite's setup may write, and that was not allowed.
    pub lacks_setup: bool,
    /// The setup calls a tool that may write.
    pub has_state: bool,
}

impl<'a> Workload<'a> {
    pub fn of(plan: &'a Plan, session: &Session, policy: &CallPolicy) -> Self {
        let all_permitted = |steps: &[Fixture], policy| {
            active(steps).all(|step| permit(step, session, policy).is_ok())
        };
        let read_only = CallPolicy::default();
        let only_reads = all_permitted(&plan.setup, &read_only);
        // A setup that writes is run only with the cleanup that undoes it.
        let has_cleanup =
            all_permitted(&plan.setup, policy) && all_permitted(&plan.cleanup, policy);
        let has_setup = has_cleanup || only_reads;
        let mut workload = Self {
            setup: if has_setup { plan.setup_steps() } else { Vec::new() },
            cleanup: if has_cleanup { plan.cleanup_steps() } else { Vec::new() },
            lacks_setup: !has_setup,
            has_state: has_setup && !only_reads,
            ..Self::default()
        };
        let of_setup = active(&plan.setup).flat_map(captured_by).filter(|_| has_setup).collect();
        let rules = Rules { plan, session, policy, read_only: &read_only };
        workload.add_calls(&rules, &of_setup);
        workload.add_scenarios(&rules, &of_setup);
        workload
    }

    pub fn steps(&self) -> impl Iterator<Item = &PlannedStep<'a>> {
        self.sequences.iter().flat_map(|sequence| &sequence.steps)
    }

    /// Calls that pass values on are one sequence. Each other call is one of its own.
    fn add_calls(&mut self, rules: &Rules<'a, '_>, of_setup: &HashSet<&'a str>) {
        let mut captured = of_setup.clone();
        let mut passed_on = HashSet::new();
        let mut chain = Vec::new();
        let steps = rules.plan.call_steps();
        for rows in steps.chunk_by(|one, next| std::ptr::eq(one.fixture, next.fixture)) {
            let call = rows[0].fixture;
            if let Err(reason) = rules.admit(call, &mut captured) {
                self.leave_out(call, call.label(), reason);
            } else if has_captures(call)
                || call.needs.iter().any(|name| passed_on.contains(&**name))
            {
                passed_on.extend(captured_by(call));
                chain.extend(rows);
            } else {
                let alone = rows.iter().map(|row| Sequence { steps: vec![*row], scenario: None });
                self.sequences.extend(alone);
            }
        }
        if !chain.is_empty() {
            self.sequences.insert(0, Sequence { steps: chain, scenario: None });
        }
    }

    fn add_scenarios(&mut self, rules: &Rules<'a, '_>, of_setup: &HashSet<&'a str>) {
        let planned = rules.plan.planned_scenarios();
        for rows in planned.chunk_by(|one, next| std::ptr::eq(one.scenario, next.scenario)) {
            let scenario = rows[0].scenario;
            let mut captured = of_setup.clone();
            let of_steps =
                active(&scenario.steps).find_map(|step| rules.admit(step, &mut captured).err());
            let reason = match &scenario.skip {
                Some(reason) => Some(format!("It is skipped: {reason}")),
                None if of_steps.is_some() => of_steps,
                None if !scenario.cleanup.is_empty() => Some("It has a `cleanup`".to_owned()),
                None if scenario.is_isolated => Some("It needs a new session".to_owned()),
                None => active(&scenario.steps).next().is_none().then(|| "It is skipped".into()),
            };
            match (reason, scenario.steps.first()) {
                (Some(reason), Some(first)) => self.leave_out(first, &scenario.name, reason),
                (Some(_), None) => {}
                (None, _) => self.sequences.extend(rows.iter().map(|row| Sequence {
                    steps: row.steps().into_iter().filter(|step| step.skip().is_none()).collect(),
                    scenario: Some(*row),
                })),
            }
        }
    }

    fn leave_out(&mut self, fixture: &Fixture, name: &str, reason: String) {
        let kind = fixture.request.target.kind;
        self.left_out.push(LeftOut { kind, name: name.to_owned(), reason, fixture: None });
    }
}

struct Rules<'a, 's> {
    plan: &'a Plan,
    session: &'s Session,
    policy: &'s CallPolicy,
    read_only: &'s CallPolicy,
}

impl<'a> Rules<'a, '_> {
    /// `captured` has the names that earlier steps give, and gains those of an admitted step.
    fn admit(&self, step: &'a Fixture, captured: &mut HashSet<&'a str>) -> Result<(), String> {
        let reason = self.objection(step, captured);
        for name in captured_by(step) {
            match reason {
                Some(_) => captured.remove(name),
                None => captured.insert(name),
            };
        }
        reason.map_or(Ok(()), Err)
    }

    fn objection(&self, step: &Fixture, captured: &HashSet<&str>) -> Option<String> {
        let is_removed_once = |name: &str| {
            self.plan.cleanup.iter().any(|cleanup| cleanup.needs.iter().any(|need| need == name))
        };
        if let Some(reason) = &step.skip {
            Some(format!("It is skipped: {reason}"))
        } else if matches!(step.action, Action::Run { .. }) || step.needs_exclusive_use() {
            Some("It cannot run beside other calls".to_owned())
        } else if let Err(reason) = permit(step, self.session, self.policy) {
            Some(reason)
        } else if step.until.is_some() {
            Some("It waits, with `until`".to_owned())
        } else if step.with_members().any(|call| call.expect_status.is_some()) {
            Some("It needs a new session".to_owned())
        } else if captured_by(step).any(is_removed_once)
            && permit(step, self.session, self.read_only).is_err()
        {
            Some("`cleanup` runs once, so it could not remove all that this makes".to_owned())
        } else {
            let name = step.needs.iter().find(|name| !captured.contains(name.as_str()))?;
            Some(format!("It needs `{name}` from a step that is left out"))
        }
    }
}

fn active(steps: &[Fixture]) -> impl Iterator<Item = &Fixture> {
    steps.iter().filter(|step| step.skip.is_none())
}

fn captured_by(step: &Fixture) -> impl Iterator<Item = &str> {
    step.with_members().flat_map(|one| &one.captures).map(|capture| capture.name.as_str())
}

fn permit(step: &Fixture, session: &Session, policy: &CallPolicy) -> Result<(), String> {
    if matches!(step.action, Action::Run { .. }) && !policy.allows_writes {
        return Err("It runs a command".to_owned());
    }
    let mut calls = step.with_members().filter(|call| call.is_call());
    calls.try_for_each(|call| policy.permit_request(session, &call.request))
}
