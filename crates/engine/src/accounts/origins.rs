//! Where a test account's credentials would be sent.

use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Source, Template, Variables};
use url::Url;

use crate::job::Job;

/// The origins that a job names, as far as they can be filled in.
#[derive(Default)]
pub struct Origins {
    pub services: Vec<String>,
    pub providers: Vec<String>,
}

impl Origins {
    pub fn add(&mut self, job: &Job) {
        let add = |origins: &mut Vec<String>, url: &Template, variables: &dyn Variables| {
            let mut unset = Default::default();
            let url = Url::parse(url.fill(variables, &Redactor::default(), &mut unset).trim());
            let origin = url.ok().map(|url| url.origin().ascii_serialization());
            origins.extend(origin.filter(|origin| unset.is_empty() && !origins.contains(origin)));
        };
        let Some(account) = job.connector.auth.as_ref().and_then(|auth| auth.account.as_ref())
        else {
            return;
        };
        if let Some(Source::Url(source)) =
            job.connector.source.as_ref().filter(|_| account.get("origins").is_none())
        {
            add(&mut self.services, &source.url, &*job.variables);
        }
        let variables = job
            .account_context()
            .and_then(|account_context| account_context.variables.as_ref())
            .unwrap_or(&job.variables);
        for (key, url) in &account.settings {
            match key.as_str() {
                "origins" => add(&mut self.services, url, &**variables),
                "issuer" | "token_url" => add(&mut self.providers, url, &**variables),
                _ => {}
            }
        }
    }
}
