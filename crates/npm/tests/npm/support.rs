use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;
use toolvouch_npm::{
    Call, DenoRelease, Description, Execution, Failure, Listing, Network, Npm, Package, Refusal,
    Settings, Spec,
};

pub fn installed(name: &str) -> PathBuf {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/node/node_modules").join(name);
    path.canonicalize().unwrap_or_else(|_| panic!("{name} is missing: run `cargo xtask setup`"))
}

pub fn deno() -> PathBuf {
    installed(&DenoRelease::pinned().unwrap().package).join("deno")
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/packages").join(name)
}

pub fn files_of(name: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(source(name)).unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
        })
        .collect()
}

/// A temporary folder with a cache in it, and settings that know nothing of this machine.
pub struct Machine {
    pub folder: TempDir,
    pub settings: Settings,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // Deno's flags give a meaning to commas, and its URLs to spaces.
        let settings =
            Settings { host_env: Vec::new(), ..Settings::new(folder.path().join("the, cache")) };
        // Not a URL, so that a test which sets no registry fails before it asks any.
        Self { folder, settings }.with("TOOLVOUCH_DENO", deno()).with("NPM_CONFIG_REGISTRY", "none")
    }

    /// One with namespaces, and one without.
    pub fn both() -> [Self; 2] {
        let mut without = Self::new();
        without.settings.uses_namespaces = false;
        [Self::new(), without]
    }

    pub fn with(mut self, name: &str, value: impl Into<std::ffi::OsString>) -> Self {
        self.settings.host_env.retain(|(known, _)| known != name);
        self.settings.host_env.push((name.into(), value.into()));
        self
    }

    pub fn npm(&self) -> Npm {
        Npm::new(self.settings.clone())
    }

    pub fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// A copy of one of our packages that may be changed, with the test tools' packages beside it.
    pub fn copy(&self, name: &str) -> PathBuf {
        std::os::unix::fs::symlink(installed(""), self.folder.path().join("node_modules")).unwrap();
        for (file, text) in files_of(name) {
            self.write(&format!("{name}/{file}"), &text);
        }
        self.folder.path().join(name)
    }

    pub async fn load(&self, folder: &Path) -> Package {
        self.npm()
            .load(&Spec::parse(folder.to_str().unwrap(), Path::new("")).unwrap())
            .await
            .unwrap()
    }
}

pub fn env(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

pub async fn describe(package: &Package, env: &[(String, String)]) -> Description {
    package.describe(Listing { env, exports: None, network: &Network::Closed }).await.unwrap()
}

pub fn names(description: &Description) -> String {
    description.tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(" ")
}

fn wants_key(refusal: Refusal<'_>) -> bool {
    refusal
        .result
        .map_or_else(|failure| failure.error.message.clone(), Value::to_string)
        .contains("is required")
}

pub fn call<'a>(tool: &'a str, params: &'a Value) -> Call<'a> {
    Call {
        tool,
        params,
        env: &[],
        timeout: None,
        network: &Network::Closed,
        mocks: None,
        is_config: &wants_key,
    }
}

pub async fn run(package: &Package, tool: &str, params: Value) -> Execution {
    package.execute(call(tool, &params)).await.unwrap()
}

pub async fn value(package: &Package, tool: &str, params: Value) -> Value {
    run(package, tool, params).await.result.unwrap()
}

pub async fn failure(package: &Package, tool: &str, params: Value) -> Failure {
    run(package, tool, params).await.result.unwrap_err()
}
