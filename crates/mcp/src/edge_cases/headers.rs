//! A request with one wrong header must be refused.

use serde_json::json;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::revision::Revision;
use toolvouch_net::StatusCode;

use super::raw_http::{FOREIGN_ORIGIN, UNKNOWN_SESSION, header};
use super::report::{EdgeReport, TRANSPORT};
use crate::Client;
use crate::transport::Transport;

/// The case's name, the header's name and wrong value, and the rule that serving it breaks.
type Case = (&'static str, &'static str, &'static str, Rule);

impl Client {
    pub(super) async fn try_headers(&self, has_credentials: bool, report: &mut EdgeReport) {
        let Some(target) = self.link.transport.http_target() else { return };
        let is_exposed = toolvouch_net::is_loopback(&target.url) && !has_credentials;
        let origin_rule = if is_exposed { Rule::FOREIGN_ORIGIN } else { Rule::ANY_ORIGIN };
        let mut cases: Vec<Case> =
            vec![("an untrusted `Origin`", "Origin", FOREIGN_ORIGIN, origin_rule)];
        if is_exposed {
            cases.push(("an untrusted `Host`", "Host", "toolvouch.invalid", Rule::FOREIGN_HOST));
        }
        if matches!(*self.link.transport, Transport::Streamable(_)) {
            // This opens a new session if the second client has ended the first.
            self.ask(self.harmless_method(), json!({})).await;
            self.try_unknown_session(report).await;
            // A page cannot add a token to such a request.
            if !has_credentials {
                let rule = Rule::UNCHECKED_CONTENT_TYPE;
                cases.push(("a wrong `Content-Type`", "Content-Type", "text/plain", rule));
            }
            if self.revision() >= Revision::V2025_06_18 {
                let rule = Rule::UNCHECKED_VERSION;
                cases.push(("a wrong version header", "MCP-Protocol-Version", "1999-01-01", rule));
            }
            if self.revision().is_stateless() {
                let rule = Rule::UNCHECKED_METHOD_HEADER;
                cases.push(("a wrong `Mcp-Method`", "Mcp-Method", "prompts/list", rule));
            }
        }
        for (case, name, value, rule) in cases {
            let Some(reply) = self.send_with(header(name, value)).await else {
                report.skip(case);
                continue;
            };
            let message = format!("The server serves a request with `{name}: {value}`");
            report.add(case, TRANSPORT, reply.is_served().then(|| Violation::new(rule, message)));
        }
    }

    async fn try_unknown_session(&self, report: &mut EdgeReport) {
        const CASE: &str = "an unknown session";
        if self.session_id().is_none() {
            return;
        }
        let Some(reply) = self.send_with(header("Mcp-Session-Id", UNKNOWN_SESSION)).await else {
            return report.skip(CASE);
        };
        let seen = (reply.status != StatusCode::NOT_FOUND).then(|| {
            let status = reply.status.as_u16();
            let message =
                format!("The server answers an unknown session with HTTP {status}, not 404");
            let quote = Some(reply.body).filter(|_| !reply.status.is_success());
            Violation { quote, ..Violation::new(Rule::UNKNOWN_SESSION, message) }
        });
        // A server that is wrong about an ended session too has one fault, not two.
        if seen.is_some() {
            report.violations.retain(|earlier| earlier.rule != Rule::UNKNOWN_SESSION);
        }
        report.add(CASE, TRANSPORT, seen);
    }
}
