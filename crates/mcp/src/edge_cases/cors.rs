//! A server that allows a browser's origin must also allow all that an MCP client sends and reads.

use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::model::revision::Revision;
use toolvouch_core::words;
use toolvouch_net::header::{ACCESS_CONTROL_REQUEST_HEADERS, AUTHORIZATION};
use toolvouch_net::{HeaderMap, HeaderValue, Method, StatusCode};

use super::raw_http::{FOREIGN_ORIGIN, RawHttp, Reply, header};
use super::report::{EdgeReport, TRANSPORT};
use crate::transport::Transport;
use crate::{Client, HttpTarget};

/// The second is the MCP Inspector's.
const ORIGINS: [&str; 2] = [FOREIGN_ORIGIN, "http://localhost:6274"];

impl Client {
    pub(super) async fn try_cors(&self, has_credentials: bool, report: &mut EdgeReport) {
        let (Some(http), Transport::Streamable(_)) = (self.raw_http(), &*self.link.transport)
        else {
            return;
        };
        let mut seen = None;
        for origin in ORIGINS {
            let gaps = self.cors_gaps(&http, origin, has_credentials).await;
            if !gaps.is_empty() {
                let message =
                    format!("The server allows the origin {origin}, but {}", gaps.join(", and "));
                seen = Some(Violation::new(Rule::CORS_GAPS, message));
                break;
            }
        }
        report.add("CORS", TRANSPORT, seen);
    }

    async fn cors_gaps(
        &self,
        http: &RawHttp<'_>,
        origin: &'static str,
        has_credentials: bool,
    ) -> Vec<String> {
        let has_session = self.session_id().is_some();
        let sends_token = has_credentials && http.target.own_headers().contains_key(AUTHORIZATION);
        let needed = [
            ("content-type", true),
            ("authorization", sends_token),
            ("mcp-protocol-version", self.revision() >= Revision::V2025_06_18),
            ("mcp-session-id", has_session),
            ("mcp-method", self.revision().is_stateless()),
            ("mcp-name", self.revision().is_stateless()),
        ];
        let needed: Vec<_> =
            needed.into_iter().filter_map(|(name, is_sent)| is_sent.then_some(name)).collect();
        let Some(preflight) = preflight(http, origin, &needed).await else { return Vec::new() };
        let allows = |reply: &Reply| {
            let allowed = reply.header("access-control-allow-origin");
            allowed == "*" || allowed == origin
        };
        let visit = http.visit(self.opening(), header("Origin", origin), false).await;
        if visit.as_ref().is_some_and(|reply| reply.status == StatusCode::FORBIDDEN) {
            return Vec::new();
        }
        let served = visit.filter(Reply::is_served);
        if !allows(&preflight) && !served.as_ref().is_some_and(allows) {
            return Vec::new();
        }
        let mut gaps = Vec::new();
        if !preflight.status.is_success() {
            gaps.push(format!("its preflight request gets HTTP {}", preflight.status.as_u16()));
        } else if !allows(&preflight) {
            gaps.push("its preflight response has no `Access-Control-Allow-Origin`".to_owned());
        } else {
            let allowed = preflight.header("access-control-allow-headers");
            let missing: Vec<_> =
                needed.into_iter().filter(|name| !lists(&allowed, name)).collect();
            if !missing.is_empty() {
                gaps.push(format!(
                    "`Access-Control-Allow-Headers` lacks {}",
                    words::names(missing)
                ));
            }
        }
        match served {
            Some(reply) if !allows(&reply) => {
                gaps.push("its answer to `POST` has no `Access-Control-Allow-Origin`".to_owned());
            }
            Some(reply)
                if has_session
                    && !lists(&reply.header("access-control-expose-headers"), "mcp-session-id") =>
            {
                gaps.push("`Access-Control-Expose-Headers` lacks `mcp-session-id`".to_owned());
            }
            _ => {}
        }
        gaps
    }
}

/// A browser sends it with none of the page's own headers.
async fn preflight(http: &RawHttp<'_>, origin: &'static str, names: &[&str]) -> Option<Reply> {
    let target =
        HttpTarget { headers: HeaderMap::new(), authenticator: None, ..http.target.clone() };
    let mut headers = header("Origin", origin);
    headers.extend(header("Access-Control-Request-Method", "POST"));
    headers.insert(ACCESS_CONTROL_REQUEST_HEADERS, HeaderValue::try_from(names.join(",")).ok()?);
    let reply =
        RawHttp { target: &target, log: http.log }.send(Method::OPTIONS, headers, None).await;
    reply.filter(|reply| !reply.is_inconclusive())
}

/// In the Fetch standard, `*` does not cover `Authorization`.
fn lists(list: &str, name: &str) -> bool {
    let mut items = list.split(',').map(str::trim);
    items.any(|item| item.eq_ignore_ascii_case(name) || item == "*" && name != "authorization")
}
