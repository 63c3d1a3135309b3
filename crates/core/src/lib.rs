//! The pure logic of toolvouch: reading suites, checking answers, verdicts and redaction. Nothing
//! here does I/O or reads a clock.

pub mod analysis;
pub mod credentials;
pub mod document;
pub mod egress;
pub mod json;
pub mod json_diff;
pub mod judge;
pub mod limits;
pub mod model;
pub mod redact;
pub mod schema;
pub mod suite;
pub mod words;
