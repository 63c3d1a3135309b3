//! Reads an `npm` connector's settings.

use std::path::PathBuf;
use std::sync::Arc;

use secrecy::SecretString;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::NpmSource;
use toolvouch_npm::{Network, Spec};

use crate::job::Job;
use crate::settings::filler::Filler;
use crate::settings::guard;
use crate::setup_error::SetupError;

pub fn resolve(
    source: &NpmSource,
    job: &Job,
    redactor: &Redactor,
) -> Result<NpmSettings, SetupError> {
    let filler = &mut Filler::new(&*job.variables, redactor);
    let env = filler
        .fill_named(&source.env)
        .into_iter()
        .map(|(name, value)| (name, value.into()))
        .collect();
    let esm_host = source.esm_host.as_ref().map(|host| filler.fill(host));
    let guard = guard::resolve(&source.allow_net, job, filler)?;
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
    let opens_private_hosts = !job.opened.is_empty() || !source.allow_net.is_empty();
    Ok(NpmSettings {
        opens_private_hosts,
        spec,
        project,
        env,
        exports: source.exports.clone(),
        network,
    })
}

pub struct NpmSettings {
    pub spec: Spec,
    pub project: Option<PathBuf>,
    pub env: Vec<(String, SecretString)>,
    pub exports: Option<Vec<String>>,
    pub network: Network,
    pub opens_private_hosts: bool,
}
