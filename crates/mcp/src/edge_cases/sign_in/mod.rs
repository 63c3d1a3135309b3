//! What a server shows to a client that has no account: its challenge, its metadata, its
//! provider's metadata, and its answer to tokens that nobody issued.

mod documents;
mod fields;
mod provider;
mod resource;
mod tokens;

use std::time::Duration;

use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::revision::Revision;
use toolvouch_core::model::sign_in::SignInDiscovery;
use toolvouch_net::{HeaderMap, StatusCode};

use super::raw_http::{Opening, RawHttp, Reply};
use super::report::{EdgeReport, TRANSPORT};
use crate::oauth::ProviderClient;
use crate::oauth::challenge::Challenge;
use crate::{Client, ConnectionLog, HttpTarget};
use documents::Documents;

pub struct SignInReview<'a> {
    pub target: &'a HttpTarget,
    pub log: &'a ConnectionLog,
    /// Fetches the metadata, with none of the connector's credentials.
    pub web: &'a ProviderClient,
    /// The open connection, if the server allowed one.
    pub client: Option<&'a Client>,
    /// The connector has credentials, or the server has asked for some.
    pub is_protected: bool,
}

impl SignInReview<'_> {
    /// Only what a host does before it asks its user to sign in.
    pub async fn discover(&self) -> SignInDiscovery {
        let mut report = EdgeReport::default();
        let target = self.without_credentials();
        let http = RawHttp { target: &target, log: self.log };
        let (refusal, _, documents) = self.fetch(&http, &mut report).await;
        let provider = documents.first_provider().cloned();
        let durations = self.web.take_exchanges().into_iter().map(|one| one.duration_ms);
        SignInDiscovery {
            refusal: refusal.map(|(_, reply)| reply.status.as_u16()),
            obstacle: report.notes.into_iter().next().filter(|_| provider.is_none()),
            slowest: Duration::from_millis(durations.max().unwrap_or_default()),
            is_unconfirmed: !self.is_protected,
            resource: documents.resource,
            provider,
        }
    }

    fn without_credentials(&self) -> HttpTarget {
        let own = self.target.headers.iter().filter(|(name, _)| !is_secret_setting(name.as_str()));
        let headers = own.map(|(name, value)| (name.clone(), value.clone())).collect();
        HttpTarget { headers, authenticator: None, ..self.target.clone() }
    }

    async fn fetch(
        &self,
        http: &RawHttp<'_>,
        report: &mut EdgeReport,
    ) -> (Option<(Opening, Reply)>, Challenge, Documents) {
        let refusal = match self.is_protected {
            true => self.anonymous_refusal(http, report).await,
            false => None,
        };
        let header = refusal.as_ref().map(|(_, reply)| reply.header("www-authenticate"));
        let challenge = Challenge::parse(&header.unwrap_or_default());
        let url = &self.target.url;
        let documents =
            Documents::fetch(self.web, url, &challenge, refusal.is_some(), report).await;
        (refusal, challenge, documents)
    }

    pub async fn run(&self, report: &mut EdgeReport) {
        let target = self.without_credentials();
        let http = RawHttp { target: &target, log: self.log };
        let (refusal, challenge, documents) = self.fetch(&http, report).await;
        documents.review(&target.url, &challenge, report);

        if let Some((_, reply)) = &refusal {
            report.add("the sign-in challenge", TRANSPORT, judge_challenge(reply, &documents));
        }
        let opening = refusal.as_ref().map(|(opening, _)| *opening);
        if let Some(opening) = opening.or(self.client.map(Client::opening))
            && (refusal.is_some() || documents.exist())
        {
            let anonymous = refusal.map(|(_, reply)| reply.status);
            tokens::try_made_up(&http, opening, anonymous, &documents, report).await;
        }
    }

    /// A server may require a token only for its tools, so a success is not a problem.
    async fn anonymous_refusal(
        &self,
        http: &RawHttp<'_>,
        report: &mut EdgeReport,
    ) -> Option<(Opening, Reply)> {
        let openings = match self.client {
            Some(client) => vec![client.opening()],
            None => vec![
                Opening::Post(Revision::LATEST_WITH_HANDSHAKE),
                Opening::Post(Revision::LATEST),
                Opening::EventStream,
            ],
        };
        let mut found = None;
        for opening in openings {
            let Some(reply) = http.visit(opening, HeaderMap::new(), true).await else { continue };
            let is_understood = !matches!(reply.status.as_u16(), 400 | 404 | 405);
            if is_understood || found.is_none() {
                found = Some((opening, reply));
            }
            if is_understood {
                break;
            }
        }
        // A server with room for one client refuses any other, with or without credentials.
        let is_telling = |reply: &Reply| {
            !reply.is_inconclusive()
                && (!report.refuses_sessions || matches!(reply.status.as_u16(), 401 | 403))
        };
        let found = found.filter(|(_, reply)| is_telling(reply));
        if found.is_none() {
            report.skip("the sign-in challenge");
        }
        found.filter(|(_, reply)| !reply.is_served())
    }
}

fn judge_challenge(reply: &Reply, documents: &Documents) -> Option<Violation> {
    let is_bearer = reply.header("www-authenticate").to_lowercase().contains("bearer");
    let fault = match reply.status {
        StatusCode::UNAUTHORIZED if !is_bearer => "HTTP 401, but no `Bearer` challenge".to_owned(),
        StatusCode::UNAUTHORIZED if documents.are_absent() => {
            "a challenge, but no metadata names an authorization server".to_owned()
        }
        StatusCode::UNAUTHORIZED => return None,
        status => format!("HTTP {}, not 401", status.as_u16()),
    };
    Some(Violation::new(Rule::BAD_CHALLENGE, format!("A request with no credentials gets {fault}")))
}
