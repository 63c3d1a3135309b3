//! Arguments and mocks that a connector's fixtures show to work.

use serde_json::{Map, Value};
use toolvouch_core::model::catalog::{self, Kind};
use toolvouch_core::suite::placeholders::Values;
use toolvouch_core::suite::{CallRequest, Fixture, Mock, UnusableCapture};

use crate::environment;
use crate::session::policy::{CallPolicy, Network};
use crate::session::{Session, fixture_mistakes};

/// Where `probe` and `init` start from, for one tool.
pub struct StartingPoint {
    /// What answers its `fetch`, as a suite has them. `None` lets it reach the network.
    pub mocks: Option<Value>,
    /// The arguments of a fixture that should succeed with these mocks.
    pub args: Option<Map<String, Value>>,
    /// That fixture needs no other before it.
    pub is_known_good: bool,
}

/// The error is why the tool may not be called at all.
pub fn starting_point(
    session: &Session,
    policy: &CallPolicy,
    tool: &Value,
    fixtures: &[Fixture],
) -> Result<StartingPoint, String> {
    let is_mocked = policy.permit_exploring(session, tool)? == Network::Mocked;
    let best = succeeding(fixtures, catalog::name(tool))
        .min_by_key(|(fixture, _)| fixture.request.mocks.is_some() != is_mocked);
    let is_known_good =
        best.is_some_and(|(fixture, earlier)| stands_alone(session, fixture, earlier));
    let request = best
        .and_then(|(fixture, _)| fill(fixture, Values::new()).ok())
        .map(|fixture| fixture.request);
    let mocks = request.iter().flat_map(|request| request.mocks.iter().flatten());
    Ok(StartingPoint {
        mocks: is_mocked.then(|| mocks.map(Mock::written).collect()),
        args: request.map(|request| request.args),
        is_known_good: is_known_good && !is_mocked,
    })
}

/// The call of the tool's first fixture that should succeed with no other before it.
pub fn known_good_call(session: &Session, tool: &str, fixtures: &[Fixture]) -> Option<CallRequest> {
    succeeding(fixtures, tool)
        .filter(|(fixture, earlier)| stands_alone(session, fixture, earlier))
        .filter_map(|(fixture, _)| fill(fixture, Values::new()).ok())
        .find(|fixture| fixture_mistakes::first_in(session, fixture).is_none())
        .map(|fixture| fixture.request)
}

/// Fills in these values, its own `vars`, and the built-in ones.
pub fn fill(fixture: &Fixture, mut values: Values) -> Result<Fixture, UnusableCapture> {
    values.extend(fixture.vars.clone());
    values.extend(environment::built_in_values());
    fixture.filled(&values)
}

/// The tool's fixtures that expect no error and use no capture, each with those before it.
fn succeeding<'a>(
    fixtures: &'a [Fixture],
    tool: &'a str,
) -> impl Iterator<Item = (&'a Fixture, &'a [Fixture])> {
    fixtures.iter().enumerate().filter_map(move |(position, fixture)| {
        let CallRequest { target, is_known_good, .. } = &fixture.request;
        let is_usable = target.kind == Kind::Tool
            && target.name == tool
            && *is_known_good
            && fixture.needs.is_empty();
        is_usable.then(|| (fixture, &fixtures[..position]))
    })
}

/// A fixture that repeats a text from an earlier write probably reads what that wrote. Called
/// alone, it may be refused with good reason.
fn stands_alone(session: &Session, fixture: &Fixture, earlier: &[Fixture]) -> bool {
    let request = &fixture.request;
    let is_repeated =
        |value: &Value| value.is_string() && request.args.values().any(|own| own == value);
    let feeds_it = |other: &CallRequest| {
        other.is_known_good
            && other.target != request.target
            && other.args.values().any(is_repeated)
            && session
                .tool(&other.target)
                .is_some_and(|tool| session.connector.write_risk(tool).is_some())
    };
    request.is_live()
        && !fixture.depends_on_earlier
        && !earlier.iter().any(|other| feeds_it(&other.request))
}
