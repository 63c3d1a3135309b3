//! Bundles `zod-to-json-schema` for the runner, which has no network.

use std::process::ExitCode;

use toolvouch_bundler::Package;

const ZOD_CONVERTER: Package =
    Package { folder: "zod3", more_inputs: &[], needs_dev_dependencies: true };

fn main() -> ExitCode {
    toolvouch_bundler::main(|out| ZOD_CONVERTER.bundle(out).map(drop))
}
