//! Seeded property tests: the same cases on every run.

mod drift;
mod redaction;
mod verdicts;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
