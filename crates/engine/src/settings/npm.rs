//! Reads an `npm` connector's settings.

use std::sync::Arc;

use toolvouch_core::suite::NpmSource;
use toolvouch_npm::{Network, Spec};

use super::{Filler, SetupError, code};
use crate::Job;
use crate::javascript::NpmSettings;

pub fn resolve(
    source: &NpmSource,
    job: &Job,
    filler: &mut Filler<'_>,
) -> Result<NpmSettings, SetupError> {
    let env = filler
        .fill_named(&source.env)
        .into_iter()
        .map(|(name, value)| (name, value.into()))
        .collect();
    let esm_host = source.esm_host.as_ref().map(|host| filler.fill(host));
    let guard = code::guard(&source.allow_net, job, filler)?;
    filler.require_sendable(source.env.iter().map(|(_, value)| value), None)?;
    // A folder, its `.npmrc` and another host are this machine's owner's to name.
    let project = Some(job.connector.folder.clone()).filter(|_| !job.is_url_guarded);
    let spec = match (&project, esm_host) {
        (None, _) => Spec::published(&source.package),
        (Some(folder), None) => Spec::parse(&source.package, folder),
        (Some(folder), Some(host)) => {
            Spec::parse(&source.package, folder).and_then(|spec| spec.from_esm_host(&host))
        }
    };
    let spec = spec.map_err(|error| SetupError::new(error.message, error.fix))?;
    if let Some(folder) = spec.folder().filter(|folder| !folder.join("package.json").is_file()) {
        let fix = "Correct the path. In a suite, it starts at the suite's folder.";
        return Err(SetupError::new(
            format!("There is no package.json in {}", folder.display()),
            fix,
        ));
    }
    let network =
        if source.is_offline { Network::Closed } else { Network::Guarded(Arc::new(guard)) };
    Ok(NpmSettings { spec, project, env, exports: source.exports.clone(), network })
}
