//! Counts and times calls, by fixture and over time, in memory that does not grow with their number.

use std::collections::HashMap;
use std::time::Duration;

use hdrhistogram::Histogram;
use toolvouch_core::model::load::Figures;
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::suite::Fixture;

const FIRST_INTERVAL: Duration = Duration::from_millis(50);
const MAX_INTERVALS: usize = 120;

/// Times are in microseconds.
#[derive(Clone)]
pub struct Counter {
    times: Histogram<u64>,
    failed: u64,
    throttled: u64,
}

impl Default for Counter {
    fn default() -> Self {
        let times = Histogram::new(2).expect("two digits are a valid precision");
        Self { times, failed: 0, throttled: 0 }
    }
}

impl Counter {
    fn record(&mut self, sample: Option<(Duration, bool)>) {
        let Some((took, is_right)) = sample else { return self.throttled += 1 };
        // The histogram grows as it needs to, and no call takes 2^62 microseconds.
        let _ = self.times.record(took.as_micros().try_into().unwrap_or_default());
        self.failed += u64::from(!is_right);
    }

    fn joined(mut self, other: &Self) -> Self {
        self.times += &other.times;
        self.failed += other.failed;
        self.throttled += other.throttled;
        self
    }

    pub fn figures(&self) -> Figures {
        let at = |quantile| {
            (!self.times.is_empty()).then(|| self.times.value_at_quantile(quantile) as f64 / 1000.0)
        };
        Figures {
            calls: self.times.len(),
            failed: self.failed,
            throttled: self.throttled,
            median_ms: at(0.5),
            p95_ms: at(0.95),
            p99_ms: at(0.99),
        }
    }
}

/// The rows of a table count as one fixture.
#[derive(Default)]
pub struct OfFixture {
    pub counter: Counter,
    /// Its first wrong answer, or else its first answer.
    pub sample: Option<Check>,
}

pub struct Measurements {
    /// By the fixture's address, since two fixtures may be written alike.
    fixtures: HashMap<usize, OfFixture>,
    pub total: Counter,
    pub interval: Duration,
    pub timeline: Vec<Counter>,
}

pub fn key_of(fixture: &Fixture) -> usize {
    std::ptr::from_ref(fixture).addr()
}

impl Measurements {
    pub fn new() -> Self {
        Self {
            fixtures: HashMap::new(),
            total: Counter::default(),
            interval: FIRST_INTERVAL,
            timeline: Vec::new(),
        }
    }

    /// `call` is `None` for one that got HTTP 429. `at` is the time since the start.
    pub fn record(&mut self, fixture: &Fixture, at: Duration, call: Option<(Duration, &Check)>) {
        let sample = call.map(|(took, check)| (took, check.status == Status::Passed));
        let own = self.fixtures.entry(key_of(fixture)).or_default();
        if let Some((_, check)) = call
            && own.sample.as_ref().is_none_or(|kept| severity(kept) < severity(check))
        {
            own.sample = Some(check.clone());
        }
        own.counter.record(sample);
        self.total.record(sample);
        self.interval_at(at).record(sample);
    }

    pub fn take(&mut self, fixture: &Fixture) -> OfFixture {
        self.fixtures.remove(&key_of(fixture)).unwrap_or_default()
    }

    fn interval_at(&mut self, at: Duration) -> &mut Counter {
        while at >= self.interval * MAX_INTERVALS as u32 {
            let pairs = self.timeline.chunks(2);
            self.timeline =
                pairs.map(|pair| pair.iter().fold(Counter::default(), Counter::joined)).collect();
            self.interval *= 2;
        }
        let position = at.div_duration_f64(self.interval) as usize;
        self.timeline.resize_with(self.timeline.len().max(position + 1), Counter::default);
        &mut self.timeline[position]
    }
}

fn severity(check: &Check) -> u8 {
    match check.status {
        Status::Passed => 0,
        Status::Failed => 2,
        _ => 1,
    }
}
