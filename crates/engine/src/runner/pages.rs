//! `all_pages`: calls a tool for each of its pages.

use std::time::Duration;

use toolvouch_core::judge::Pages;
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::suite::{Fixture, Paging};

use super::attempt::Attempt;
use crate::session::{Purpose, Session};

/// The answer is the joined list, or else that of the page which went wrong.
pub async fn call_all(
    session: &Session,
    fixture: &Fixture,
    paging: &Paging,
    purpose: Purpose,
) -> Attempt {
    let mut next = fixture.clone();
    let mut pages = Pages::default();
    let mut observations = Vec::new();
    let mut duration = Duration::ZERO;
    let mut retried = 0;
    loop {
        let mut attempt = Attempt::call(session, &next, purpose).await;
        observations.append(&mut attempt.outcome.observations);
        duration += attempt.outcome.duration;
        retried += attempt.retried;
        let answer = attempt.outcome.answer.as_ref().ok().filter(|answer| !answer.is_refusal());
        match answer.map(|answer| pages.add(paging, &answer.body())) {
            Some(Ok(Some(cursor))) => {
                next.request.args.insert(paging.argument.clone(), cursor);
                continue;
            }
            Some(Ok(None)) => {
                attempt.results.push(Ok(pages.describe()));
                attempt.outcome.answer = Ok(Answer::of_body(pages.items.into()));
            }
            Some(Err(mismatch)) => {
                attempt.results.push(Err(mismatch));
                attempt.has_broken_off = true;
            }
            None => {}
        }
        return Attempt {
            outcome: Outcome { duration, observations, ..attempt.outcome },
            retried,
            ..attempt
        };
    }
}
