//! Bundles the guest's JavaScript, and compiles each bundle to QuickJS bytecode.

use std::fmt::Write as _;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use rquickjs::{CatchResultExt, Context, Module, Runtime, WriteOptions, WriteOptionsEndianness};
use toolvouch_bundler::{Package, Result};

const GUEST: Package =
    Package { folder: "js", more_inputs: &["scripts"], needs_dev_dependencies: true };

fn main() -> ExitCode {
    toolvouch_bundler::main(build)
}

fn build(out: &Path) -> Result<()> {
    GUEST.bundle(out)?;
    Ok(fs::write(out.join("bundles.rs"), compile_all(&out.join("bundles"))?)?)
}

/// Gives a Rust expression that lists each bundle's name and bytecode.
fn compile_all(bundles: &Path) -> Result<String> {
    let runtime = Runtime::new()?;
    let context = Context::full(&runtime)?;
    let mut table = String::from("&[\n");
    let mut paths: Vec<_> =
        fs::read_dir(bundles)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    for path in paths {
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".js"))
        else {
            continue;
        };
        fs::write(path.with_extension("bin"), compile(&context, name, fs::read(&path)?)?)?;
        let bytecode =
            format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/bundles/{name}.bin"))"#);
        writeln!(table, "({name:?}, {bytecode}),")?;
    }
    Ok(table + "]")
}

fn compile(context: &Context, name: &str, source: Vec<u8>) -> Result<Vec<u8>> {
    let endianness = match env::var("CARGO_CFG_TARGET_ENDIAN")?.as_str() {
        "big" => WriteOptionsEndianness::Big,
        _ => WriteOptionsEndianness::Little,
    };
    let options = WriteOptions { endianness, strip_source: true, ..WriteOptions::default() };
    context.with(|ctx| {
        Module::declare(ctx.clone(), format!("toolvouch:{name}"), source)
            .and_then(|module| module.write(options))
            .catch(&ctx)
            .map_err(|error| format!("the bundle {name}.js does not compile: {error}").into())
    })
}
