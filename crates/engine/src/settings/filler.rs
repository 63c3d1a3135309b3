//! Fills the variables in settings, and tells the redactor of the secrets among them.

use std::collections::BTreeSet;

use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Template, Variables};
use toolvouch_core::words;
use url::Url;

use super::secrets;
use crate::setup_error::SetupError;

pub struct Filler<'a> {
    pub variables: &'a dyn Variables,
    pub redactor: &'a Redactor,
    pub unset: BTreeSet<String>,
}

impl<'a> Filler<'a> {
    pub fn new(variables: &'a dyn Variables, redactor: &'a Redactor) -> Self {
        Self { variables, redactor, unset: BTreeSet::new() }
    }

    pub fn fill(&mut self, template: &Template) -> String {
        let text = template.fill(self.variables, self.redactor, &mut self.unset);
        secrets::note_url(self.redactor, &text);
        secrets::note_url_from_variables(self.redactor, template, &text);
        text
    }

    pub fn fill_named(&mut self, settings: &[(String, Template)]) -> Vec<(String, String)> {
        let filled: Vec<_> =
            settings.iter().map(|(name, template)| (name.clone(), self.fill(template))).collect();
        filled.iter().for_each(|(name, value)| secrets::note_value(self.redactor, name, value));
        filled
    }

    pub fn require_all_set(&self) -> Result<(), SetupError> {
        let names = words::names(self.unset.iter().map(String::as_str));
        let (message, them) = match self.unset.len() {
            0 => return Ok(()),
            1 => (format!("The variable {names} is not set, or is empty"), "it"),
            _ => (format!("The variables {names} are not set, or are empty"), "them"),
        };
        Err(SetupError::new(message, self.variables.how_to_set(them)))
    }

    /// A variable that is limited to some hosts goes only to a `url` among them, and never to a
    /// program.
    pub fn require_sendable<'t>(
        &self,
        templates: impl Iterator<Item = &'t Template>,
        url: Option<&Url>,
    ) -> Result<(), SetupError> {
        let is_here = |host: &Destination| url.is_some_and(|url| host.is_named_by(url));
        let mut names = templates.flat_map(Template::variables).map(|(name, _)| name);
        match names.find(|name| {
            self.variables.hosts_of(name).is_some_and(|hosts| !hosts.iter().any(is_here))
        }) {
            None => Ok(()),
            Some(name) => Err(SetupError::new(
                format!(
                    "The secret `{name}` is limited to hosts, and this connector could send it elsewhere"
                ),
                "Correct the connector, or ask an admin to change the secret's `hosts`.",
            )),
        }
    }
}
