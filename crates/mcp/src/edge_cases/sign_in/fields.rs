//! The fields of OAuth metadata. The name of a standard field gives its type.

use serde_json::Value;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::suite::parse_url;
use toolvouch_net::is_loopback;
use url::Url;

const LISTS: [&str; 2] = ["authorization_servers", "protected_resources"];
const LIST_ENDINGS: [&str; 7] = [
    "scopes_supported",
    "_types_supported",
    "_modes_supported",
    "_methods_supported",
    "_values_supported",
    "_locales_supported",
    "claims_supported",
];
const TEXTS: [&str; 4] = ["issuer", "resource", "resource_name", "signed_metadata"];
const FLAGS: [&str; 4] = [
    "client_id_metadata_document_supported",
    "authorization_response_iss_parameter_supported",
    "tls_client_certificate_bound_access_tokens",
    "dpop_bound_access_tokens_required",
];
/// Pages for people, which need no encryption.
const PAGE_ENDINGS: [&str; 3] = ["_documentation", "_policy_uri", "_tos_uri"];
const ENDPOINTS: [&str; 8] = [
    "authorization_endpoint",
    "token_endpoint",
    "registration_endpoint",
    "revocation_endpoint",
    "introspection_endpoint",
    "userinfo_endpoint",
    "device_authorization_endpoint",
    "jwks_uri",
];

/// One document, with what is wrong in it.
pub(super) struct Fields<'a> {
    pub metadata: &'a Value,
    /// Such as "the resource metadata".
    pub title: &'static str,
    pub rule: Rule,
    pub server: &'a Url,
    pub violations: Vec<Violation>,
}

impl Fields<'_> {
    pub fn report(&mut self, key: &str, problem: &str, quote: Option<&str>) {
        self.report_as(self.rule, key, problem, quote);
    }

    pub fn report_as(&mut self, rule: Rule, key: &str, problem: &str, quote: Option<&str>) {
        let seen = Violation::new(rule, format!("In {}, `{key}` {problem}", self.title));
        self.violations.push(Violation { quote: quote.map(str::to_owned), ..seen });
    }

    pub fn require(&mut self, key: &str) {
        if self.metadata.get(key).is_none() {
            self.report(key, "is missing", None);
        }
    }

    /// `None` if the field is not a list.
    pub fn lists(&self, key: &str, value: &str) -> Option<bool> {
        self.metadata[key].as_array().map(|items| items.iter().any(|item| item == value))
    }

    pub fn check_types(&mut self) {
        const MAX_FIELDS: usize = 200;
        for (key, value) in self.metadata.as_object().into_iter().flatten().take(MAX_FIELDS) {
            let name = key.as_str();
            let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
            let (wanted, is_right) = if LISTS.contains(&name) || ends_with(&LIST_ENDINGS) {
                (
                    "a list of strings",
                    value.as_array().is_some_and(|all| all.iter().all(Value::is_string)),
                )
            } else if FLAGS.contains(&name) {
                ("a boolean", value.is_boolean())
            } else if TEXTS.contains(&name) || ENDPOINTS.contains(&name) || ends_with(&PAGE_ENDINGS)
            {
                ("a string", value.is_string())
            } else {
                continue;
            };
            match value.as_str() {
                _ if !is_right => {
                    self.report(name, &format!("must be {wanted}"), Some(&value.to_string()));
                }
                Some(address) if ENDPOINTS.contains(&name) => self.check_address(name, address),
                Some(page) if ends_with(&PAGE_ENDINGS) && Url::parse(page).is_err() => {
                    self.report(name, "is not a full URL", Some(page));
                }
                _ => {}
            }
        }
    }

    /// An address that clients send credentials to, or trust.
    pub fn check_address(&mut self, key: &str, address: &str) {
        let problem = match parse_url(address) {
            Err(_) => "is not a full URL",
            Ok(url) if url.fragment().is_some() => "has a fragment",
            Ok(url) if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) => {
                "has the address that a server listens on, which no client can reach"
            }
            Ok(url) if is_loopback(&url) && !is_loopback(self.server) => {
                "has a loopback address, but the server does not"
            }
            Ok(url) if url.scheme() != "https" && !is_loopback(&url) => "must use `https`",
            Ok(_) => return,
        };
        self.report(key, problem, Some(address));
    }
}
