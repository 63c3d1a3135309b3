//! Installs, lists and runs npm tool packages under a confined Deno. It knows nothing about
//! fixtures or health.

mod cache;
mod deno;
mod describe;
mod error;
mod execute;
mod install;
mod manifest;
mod package;
mod run;
mod script;
mod settings;
mod spec;

pub use toolvouch_net::{Exchange, Network};

pub use deno::Deno;
pub use deno::release::DenoRelease;
pub use describe::{Description, Listing, Tool};
pub use error::{Fault, LoadError};
pub use execute::{Call, Execution, Refusal};
pub use manifest::{Cleanup, EnvVariable, HealthCheck, Manifest, NamedTool};
pub use package::{Npm, Package};
pub use run::{Failure, Isolation, PROCESS_EXIT, Script, Stage, available_isolation};
pub use script::RunningScript;
pub use settings::{Limits, Settings};
pub use spec::{Spec, SpecError};
