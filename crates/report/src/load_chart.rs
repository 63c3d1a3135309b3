//! The geometry of the charts of `load` over time.

use toolvouch_core::model::load::{Figures, Load, latency};

pub struct Chart {
    pub title: &'static str,
    /// The value at the top of the chart.
    pub highest: String,
    pub bars: Vec<Bar>,
}

/// In a box that has one unit of width for each interval, and a height of 100.
pub struct Bar {
    pub x: usize,
    pub y: f64,
    pub height: f64,
    pub class: &'static str,
}

type Layer<'a> = (&'static str, &'a dyn Fn(&Figures) -> f64);

pub fn charts(load: &Load) -> [Chart; 2] {
    let per_second = |count: u64| count as f64 * 1000.0 / load.interval_ms as f64;
    let rates: [Layer<'_>; 3] = [
        ("bad", &|interval| per_second(interval.failed)),
        ("good", &|interval| per_second(interval.calls - interval.failed)),
        ("blocked", &|interval| per_second(interval.throttled)),
    ];
    let times: [Layer<'_>; 1] = [("partial", &|interval| interval.p95_ms.unwrap_or_default())];
    [
        stacked("Calls a second", load, &rates, |rate| format!("{rate:.0}")),
        stacked("95th percentile", load, &times, latency),
    ]
}

fn stacked(
    title: &'static str,
    load: &Load,
    layers: &[Layer<'_>],
    label: fn(f64) -> String,
) -> Chart {
    // One wrong answer among thousands must still be seen.
    const LOWEST_BAR: f64 = 2.0;
    let sum = |interval| layers.iter().map(|(_, value)| value(interval)).sum::<f64>();
    let highest = load.timeline.iter().map(sum).fold(0.0, f64::max);
    let mut bars = Vec::new();
    for (x, interval) in load.timeline.iter().enumerate() {
        let mut y = 100.0;
        for (class, value) in layers.iter().filter(|(_, value)| value(interval) > 0.0) {
            let height = (value(interval) / highest * 100.0).max(LOWEST_BAR);
            y -= height;
            bars.push(Bar { x, y, height, class });
        }
    }
    Chart { title, highest: label(highest), bars }
}
