//! The sandbox through its public API, with real worker processes.

mod confinement;
mod fetches;
mod harness;
mod limits;
mod pool;
mod positions;
mod runaways;
mod scripts;
mod tools;
mod validation;
