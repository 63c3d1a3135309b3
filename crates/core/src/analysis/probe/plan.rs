//! The cases that `probe` tries on one tool. Each changes one thing.

use serde_json::{Map, Value, json};

use crate::analysis::feeding::{Pool, names, writing};
use crate::schema::parameters::{self, Samples};

/// The body of a mocked response that is not JSON. A tool that returns this text was never parsing
/// JSON.
pub(crate) const PAGE_TEXT: &str = "Down for maintenance";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    HappyPath,
    Validation,
    Edge,
    MissingSecret,
    UpstreamFault,
    /// The upstream fault that some tools have no reason to mind.
    NonJsonBody,
}

#[derive(Clone)]
pub struct Case {
    pub scenario: Scenario,
    /// The argument or the secret that it changes, if it changes one.
    pub subject: String,
    /// What completes "called with".
    pub change: String,
    /// As a suite would have it, once it is escaped.
    pub call: Value,
    /// Its arguments are those of a fixture that should pass.
    pub is_known_good: bool,
}

impl Case {
    pub fn label(&self) -> String {
        let scenario = match self.scenario {
            Scenario::HappyPath => "happy path",
            Scenario::Validation => "validation",
            Scenario::Edge => "edges",
            Scenario::MissingSecret => "missing secrets",
            Scenario::UpstreamFault | Scenario::NonJsonBody => "upstream faults",
        };
        format!("{}, {scenario}: {}", self.call["tool"].as_str().unwrap_or_default(), self.change)
    }

    pub fn args(&self) -> Map<String, Value> {
        self.call["args"].as_object().cloned().unwrap_or_default()
    }
}

pub struct Plan<'a> {
    tool: &'a str,
    schema: &'a Value,
    /// What answers `fetch` in the cases that are not about it. None leaves that to the network.
    mocks: Option<Value>,
    known: Option<Map<String, Value>>,
    /// The known arguments were found in this run, and are not a fixture's.
    is_fed: bool,
    may_write: bool,
    samples: Samples,
    seed: u64,
}

impl<'a> Plan<'a> {
    /// `known` are a fixture's arguments. There is no plan where no arguments can be found that
    /// fit.
    pub fn new(
        tool: &'a str,
        schema: &'a Value,
        known: Option<Map<String, Value>>,
        mocks: Option<Value>,
        seed: u64,
    ) -> Option<Self> {
        const VARIANTS: u64 = 4;
        let samples = Samples::of(schema, known.as_ref(), (seed % VARIANTS) as usize)?;
        Some(Self { tool, schema, mocks, known, is_fed: false, may_write: false, samples, seed })
    }

    pub fn fed(self) -> Self {
        Self { is_fed: true, ..self }
    }

    /// For a tool whose calls are real and may write. The error is why it cannot be called safely.
    pub fn for_writing(self, tool: &Value, pool: &Pool) -> Result<Self, String> {
        let harmless = |args| {
            writing::make_harmless(tool, self.schema, args, self.known.as_ref(), pool)
                .map(|made| made.args)
        };
        let samples = Samples {
            minimal: harmless(&self.samples.minimal)?,
            full: harmless(&self.samples.full)?,
        };
        Ok(Self { samples, may_write: true, ..self })
    }

    /// A well-formed id that names nothing, in the place of each real one.
    pub fn unknown_ids(&self, base: &Map<String, Value>) -> Vec<Case> {
        let ids = base
            .iter()
            .filter(|(name, id)| names::is_id(name) && (id.is_string() || id.is_number()));
        let cases = ids.filter_map(|(name, id)| {
            let args = writing::with_unused(self.schema, base, name, id)?;
            Some(self.case(Scenario::Edge, name, format!("`{name}` unknown"), args))
        });
        cases.collect()
    }

    fn case(
        &self,
        scenario: Scenario,
        subject: &str,
        change: String,
        args: Map<String, Value>,
    ) -> Case {
        let mut call = json!({ "tool": self.tool });
        let is_known_good = scenario == Scenario::HappyPath && self.known.as_ref() == Some(&args);
        if !args.is_empty() {
            call["args"] = args.into();
        }
        self.mocks.iter().for_each(|mocks| call["mocks"] = mocks.clone());
        if !matches!(scenario, Scenario::HappyPath | Scenario::Edge) {
            call["expect_error"] = true.into();
        }
        Case { scenario, subject: subject.to_owned(), change, call, is_known_good }
    }

    /// The later ones are the better start for the other cases.
    pub fn happy_paths(&self) -> Vec<Case> {
        let all = [
            // The search for real arguments has found which optional ones it needs.
            ("minimal arguments", Some(&self.samples.minimal).filter(|_| !self.is_fed)),
            (
                if self.is_fed { "real arguments" } else { "its fixture's arguments" },
                self.known.as_ref(),
            ),
            ("full arguments", Some(&self.samples.full)),
        ];
        let mut cases: Vec<_> = all
            .into_iter()
            .filter_map(|(change, args)| {
                Some(self.case(Scenario::HappyPath, "", change.to_owned(), args?.clone()))
            })
            .collect();
        cases.dedup_by(|later, earlier| later.call == earlier.call);
        // Made-up values beside real ones may fairly be refused, in any words.
        for case in cases.iter_mut().skip(1).filter(|_| self.is_fed) {
            case.scenario = Scenario::Edge;
        }
        cases
    }

    /// Also says whether these are all that the schema suggests.
    pub fn variations(&self, base: &Map<String, Value>) -> (Vec<Case>, bool) {
        let full = &self.samples.full;
        let (mut variations, is_whole) =
            parameters::vary(self.schema, base, full, &noise(self.seed));
        variations.retain(|variation| !self.may_write || !writing::may_name_something(variation));
        let cases = variations.into_iter().map(|variation| {
            let scenario = if variation.is_invalid { Scenario::Validation } else { Scenario::Edge };
            let change = format!("`{}` {}", variation.field, variation.change);
            self.case(scenario, &variation.field, change, variation.apply(base, full))
        });
        (cases.collect(), is_whole)
    }

    pub fn without_secret(&self, base: &Map<String, Value>, name: &str) -> Case {
        let mut case = self.case(
            Scenario::MissingSecret,
            name,
            format!("the secret `{name}` withheld"),
            base.clone(),
        );
        case.call["withhold"] = json!([name]);
        case.call["mocks"] = json!([failing_with(401)]);
        case
    }

    pub fn upstream_faults(&self, base: &Map<String, Value>) -> Vec<Case> {
        let page =
            format!("<html><title>{PAGE_TEXT}</title><body><p>{PAGE_TEXT}</p></body></html>");
        let page = json!({ "url": "*", "headers": { "content-type": "text/html" }, "body": page });
        let statuses =
            [401, 404, 429, 500].map(|status| (format!("HTTP {status}"), failing_with(status)));
        let others = [
            ("a body that is not JSON", page),
            ("a network error", json!({ "url": "*", "error": "network" })),
            ("a timeout", json!({ "url": "*", "error": "timeout" })),
        ];
        let faults =
            statuses.into_iter().chain(others.map(|(fault, mock)| (fault.to_owned(), mock)));
        let cases = faults.map(|(fault, mock)| {
            let scenario = if mock.get("body").is_some() {
                Scenario::NonJsonBody
            } else {
                Scenario::UpstreamFault
            };
            let mut case = self.case(scenario, "", format!("`fetch` giving {fault}"), base.clone());
            case.call["mocks"] = json!([mock]);
            case
        });
        cases.collect()
    }
}

/// What answers a request that no other mock does. A client would retry a network error for long.
pub const UNANSWERED: u16 = 418;

/// A mock whose body has no `error`, so that a tool which only passes it on has reported nothing.
pub fn failing_with(status: u16) -> Value {
    json!({ "url": "*", "status": status, "json": { "message": "The request was not sent" } })
}

/// SplitMix64 over a small alphabet. It is ours so that a seed means the same in every version.
fn noise(mut state: u64) -> String {
    let alphabet: Vec<_> = "abXY019 _-.,:@!?'\"()[]%+=éß中🙂".chars().collect();
    let mut next = || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        alphabet[((mixed ^ (mixed >> 31)) % alphabet.len() as u64) as usize]
    };
    (0..16).map(|_| next()).collect()
}
