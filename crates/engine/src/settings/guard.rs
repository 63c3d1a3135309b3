//! The egress guard of a JavaScript tool or an npm package.

use toolvouch_core::egress::Destination;
use toolvouch_core::suite::Template;
use toolvouch_net::Guard;

use super::filler::Filler;
use crate::job::Job;
use crate::setup_error::SetupError;

/// It is the last of a connector's settings to be filled, so it also requires that all of them were
/// set.
pub fn resolve(
    allow_net: &[Template],
    job: &Job,
    filler: &mut Filler<'_>,
) -> Result<Guard, SetupError> {
    let hosts: Vec<_> = allow_net.iter().map(|host| filler.fill(host)).collect();
    filler.require_all_set()?;
    filler.require_sendable(allow_net.iter(), None)?;
    let opened = hosts.iter().map(|host| Destination::parse(host)).collect::<Result<Vec<_>, _>>();
    let opened = opened.map_err(|fix| {
        SetupError::new("After its variables are expanded, `allow_net` is not valid", fix)
    })?;
    Ok(Guard::new([opened, job.opened.clone()].concat()))
}
