//! What a run has seen that a host's rules are about.

use std::collections::BTreeMap;
use std::time::Duration;

use url::Url;

use crate::model::catalog::Catalog;
use crate::model::finding::Finding;
use crate::model::outcome::Outcome;
use crate::model::sign_in::SignInDiscovery;

/// Why a rule could not be tried.
pub type Untried = String;

pub struct HostEvidence<'a> {
    /// The name under which a user would add the server.
    pub server_name: &'a str,
    pub transport: Option<&'a str>,
    pub url: Option<&'a Url>,
    /// The client capabilities that its fixtures use.
    pub capabilities_used: &'a [&'a str],
    pub sign_in: &'a SignInDiscovery,
    /// What the server listed for toolvouch's own client.
    pub catalog: Option<&'a Catalog>,
    pub listing: &'a HostListing,
    pub calls: &'a CallSamples,
}

/// The result of connecting with a host's revision and capabilities.
pub enum HostListing {
    Listed(Box<Listed>),
    Refused(String),
    NotTried(Untried),
}

pub struct Listed {
    /// The protocol errors that only this connection showed.
    pub errors: Vec<Finding>,
    pub catalog: Catalog,
    pub instructions: String,
    /// The time until the server's first answer.
    pub startup: Duration,
}

impl HostEvidence<'_> {
    /// `None` if the server refused the host, which a rule of its own reports.
    pub(super) fn listed(&self) -> Result<Option<&Listed>, Untried> {
        match self.listing {
            HostListing::Listed(listed) => Ok(Some(listed)),
            HostListing::Refused(_) => Ok(None),
            HostListing::NotTried(reason) => Err(reason.clone()),
        }
    }

    /// The host's own, if it got one.
    pub(super) fn definitions(&self) -> Option<&Catalog> {
        self.listed().ok().flatten().map(|listed| &listed.catalog).or(self.catalog)
    }
}

/// The largest answer and the longest time of each tool.
#[derive(Default)]
pub struct CallSamples(pub(super) BTreeMap<String, CallSample>);

#[derive(Default)]
pub(super) struct CallSample {
    pub characters: usize,
    pub duration: Duration,
}

impl CallSamples {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, tool: &str, outcome: &Outcome) {
        let sample = self.0.entry(tool.to_owned()).or_default();
        sample.duration = sample.duration.max(outcome.duration);
        if let Ok(answer) = &outcome.answer {
            // A host gives its model either the text or the structured content.
            let structured = answer.structured().map(ToString::to_string).unwrap_or_default();
            let characters = answer.text().chars().count().max(structured.chars().count());
            sample.characters = sample.characters.max(characters);
        }
    }
}
