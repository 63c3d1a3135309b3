//! Fetches Deno from its makers' npm package, through the user's registry.

use std::io;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use sha2::{Digest, Sha512};
use toolvouch_core::limits::MIB;

use super::release::DenoRelease;
use crate::install::{Npmrc, get};
use crate::{Fault, Settings, cache};

const ARCHIVE_BYTES: usize = 256 * MIB;
const PROGRAM: &str = if cfg!(windows) { "deno.exe" } else { "deno" };

/// Where the download is, or would be.
pub fn program(settings: &Settings, release: &DenoRelease) -> PathBuf {
    let key = cache::key([&release.integrity]);
    settings.cache.join("deno").join(format!("{}-{key}", release.version)).join(PROGRAM)
}

pub async fn fetch(settings: &Settings) -> Result<PathBuf, Fault> {
    let none =
        || Fault::NoDeno("it is not on PATH, and there is no download for this system".to_owned());
    let release = settings.deno_release.clone().ok_or_else(none)?;
    let key = cache::key([&release.integrity]);
    let program = program(settings, &release);
    let failed = |why| {
        Fault::NoDeno(format!(
            "it is not on PATH, and {} could not be fetched: {why}",
            release.package
        ))
    };
    let download = async {
        let lock = cache::lock(&settings.cache, &key).await?;
        let archive =
            if program.exists() { None } else { Some(archive(settings, &release).await?) };
        Ok::<_, Fault>((lock, archive))
    };
    let downloaded = tokio::time::timeout(settings.limits.install_time, download).await;
    let (_lock, archive) = downloaded.map_err(|_| failed("it took too long".to_owned()))?.map_err(
        |fault| match fault {
            Fault::Registry(why) => failed(why),
            other => other,
        },
    )?;
    if let Some(archive) = archive {
        let staging = cache::staging(&settings.cache)?;
        cache::off_thread(staging.path().to_owned(), move |staged| {
            if format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(&archive)))
                != release.integrity
            {
                return Err(Fault::NoDeno(format!(
                    "the registry's {} does not have the pinned hash",
                    release.package
                )));
            }
            unpack(&archive, staged).map_err(Fault::at(staged))
        })
        .await?;
        cache::publish(staging.path(), program.parent().unwrap_or(&program))?;
    }
    Ok(program)
}

async fn archive(
    settings: &Settings,
    DenoRelease { package, version, .. }: &DenoRelease,
) -> Result<Vec<u8>, Fault> {
    let npmrc = Npmrc::read(settings)?;
    let file = package.rsplit('/').next().unwrap_or(package);
    let url = npmrc.registry(package)?.join(&format!("{package}/-/{file}-{version}.tgz"));
    let url = url.map_err(|error| Fault::Settings(error.to_string()))?;
    get(&npmrc, url, ARCHIVE_BYTES)
        .await?
        .ok_or_else(|| Fault::Registry("the registry does not have it".to_owned()))
}

fn unpack(archive: &[u8], folder: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        if entry.path()? == Path::new("package").join(PROGRAM) {
            entry.unpack(folder.join(PROGRAM))?;
            return toolvouch_fs::make_executable(&folder.join(PROGRAM));
        }
    }
    Err(io::Error::other("the archive does not contain Deno"))
}

#[cfg(test)]
mod tests {
    use crate::deno::release::{BUILDS, VERSION};

    #[test]
    fn the_pins_are_those_of_the_deno_that_the_tests_run() {
        let lockfile: serde_json::Value =
            serde_json::from_str(include_str!("../../../../tools/package-lock.json")).unwrap();
        for (.., package, integrity) in BUILDS {
            let locked = &lockfile["packages"][format!("node_modules/{package}")];
            assert_eq!(
                (&locked["version"], &locked["integrity"]),
                (&VERSION.into(), &integrity.into())
            );
        }
    }
}
