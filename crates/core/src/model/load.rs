//! What `load` measured. Its JSON is public.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Load {
    pub clients: usize,
    #[serde(flatten)]
    pub total: Figures,
    pub calls_per_second: f64,
    pub duration_ms: u64,
    pub fixtures: Vec<FixtureLoad>,
    /// The length of each interval of `timeline`.
    pub interval_ms: u64,
    /// The calls that ended in each interval, from the start of the run.
    pub timeline: Vec<Figures>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FixtureLoad {
    pub label: String,
    #[serde(flatten)]
    pub figures: Figures,
}

/// The times are absent if there was no call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// Without those that got HTTP 429.
    pub calls: u64,
    /// The calls that got a wrong answer, or none.
    pub failed: u64,
    /// The calls that got HTTP 429.
    pub throttled: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub median_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p95_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p99_ms: Option<f64>,
}

/// `0.42 ms`, `4.2 ms`, `420 ms`.
pub fn latency(millis: f64) -> String {
    let decimals = usize::from(millis < 10.0) + usize::from(millis < 1.0);
    format!("{millis:.decimals$} ms")
}

impl Figures {
    /// Such as `200 calls, 3 wrong`.
    pub fn counts(&self) -> String {
        let plural = if self.calls == 1 { "" } else { "s" };
        let throttled = match self.throttled {
            0 => String::new(),
            count => format!(", {count} more turned away with HTTP 429"),
        };
        format!("{} call{plural}, {} wrong{throttled}", self.calls, self.failed)
    }

    pub fn describe(&self) -> String {
        let times = [("median", self.median_ms), ("p95", self.p95_ms), ("p99", self.p99_ms)];
        let times = times.into_iter().filter_map(|(name, time)| Some((name, latency(time?))));
        times.fold(self.counts(), |text, (name, time)| format!("{text}, {name} {time}"))
    }
}

impl Load {
    pub fn describe(&self) -> String {
        let clients = crate::words::count(self.clients, "client");
        format!("{}, {:.0} a second from {clients}", self.total.counts(), self.calls_per_second)
    }
}
