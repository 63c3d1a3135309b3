//! Finds the Deno to run packages with.

mod command;
mod download;
pub(crate) mod release;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::{Fault, Settings, cache};
pub use command::{command, error_message};

const MIN_VERSION: Version = Version::new(2, 9, 0);
const VERSION_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Serialize, Deserialize)]
pub struct Deno {
    /// The binary itself. A launcher script could not run in the confinement.
    pub program: PathBuf,
    pub version: String,
}

pub async fn find(settings: &Settings) -> Result<Deno, Fault> {
    match find_installed(settings).await? {
        Some(deno) => Ok(deno),
        None => identify_download(settings, &download::fetch(settings).await?).await,
    }
}

/// It downloads nothing.
pub async fn find_installed(settings: &Settings) -> Result<Option<Deno>, Fault> {
    let on_path = |name| {
        which::which_in(
            name,
            settings.variable("PATH"),
            std::env::current_dir().unwrap_or_default(),
        )
    };
    if let Some(named) = settings.variable("TOOLVOUCH_DENO") {
        let unusable =
            |why| Fault::NoDeno(format!("TOOLVOUCH_DENO names {}, and {why}", named.display()));
        let program =
            on_path(named).map_err(|_| unusable("there is no such program".to_owned()))?;
        return identify(settings, &program).await.map(Some).map_err(unusable);
    }
    if let Ok(program) = on_path("deno".as_ref())
        && let Ok(deno) = identify(settings, &program).await
    {
        return Ok(Some(deno));
    }
    let downloaded = settings.deno_release.as_ref().map(|one| download::program(settings, one));
    match downloaded.filter(|program| program.exists()) {
        Some(program) => identify_download(settings, &program).await.map(Some),
        None => Ok(None),
    }
}

async fn identify_download(settings: &Settings, program: &Path) -> Result<Deno, Fault> {
    identify(settings, program)
        .await
        .map_err(|why| Fault::NoDeno(format!("it was fetched, but {why}")))
}

/// The answer is kept for as long as the file stays the same, since asking costs a process.
async fn identify(settings: &Settings, program: &Path) -> Result<Deno, String> {
    let file = fs::metadata(program).map_err(|error| error.to_string())?;
    let identity = format!("{program:?} {} {:?}", file.len(), file.modified().ok());
    let note = settings.cache.join("deno").join(cache::key([identity]));
    let known = fs::read(&note).ok().and_then(|bytes| serde_json::from_slice::<Deno>(&bytes).ok());
    if let Some(deno) = known.filter(|deno| deno.program.is_file()) {
        return Ok(deno);
    }
    let script =
        "console.log(JSON.stringify({ program: Deno.execPath(), version: Deno.version.deno }))";
    let mut command = command(program);
    command.args(["eval", "--no-config", script]).env("DENO_NO_PACKAGE_JSON", "1");
    // A launcher needs these to find the binary.
    command.envs(
        ["PATH", "HOME", "PATHEXT", "USERPROFILE"]
            .into_iter()
            .filter_map(|name| Some((name, settings.variable(name)?))),
    );
    command.env("DENO_DIR", settings.cache.join("deno/state"));
    let output = tokio::time::timeout(VERSION_TIMEOUT, toolvouch_process::output(command)).await;
    let output = output
        .map_err(|_| "it does not answer")?
        .map_err(|error| format!("it does not start: {error}"))?;
    let deno: Deno = serde_json::from_slice(&output.stdout)
        .map_err(|_| format!("it is not Deno. {}", error_message(&output.stderr)))?;
    if !Version::parse(&deno.version).is_ok_and(|version| version >= MIN_VERSION) {
        return Err(format!("its version is {}", deno.version));
    }
    if let Ok(json) = serde_json::to_vec(&deno) {
        // Without the note, the next start only asks again.
        let _ = cache::write(&note, json);
    }
    Ok(deno)
}
