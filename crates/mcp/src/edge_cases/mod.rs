//! Requests that an ordinary client seldom sends, and that a server must still answer rightly. None
//! calls a tool.

mod ask;
mod capabilities;
mod cors;
mod headers;
mod http_methods;
mod messages;
mod paging;
mod process;
mod raw_http;
mod report;
mod sessions;
mod sign_in;

use std::time::Duration;

use toolvouch_core::model::catalog::Catalog;

use crate::Client;
pub use report::EdgeReport;
pub use sign_in::SignInReview;

pub struct EdgeOptions<'a> {
    pub catalog: &'a Catalog,
    pub has_credentials: bool,
    pub connect_timeout: Duration,
    /// The cases that do not depend on the revision are tried only once.
    pub is_first_revision: bool,
}

impl Client {
    /// It leaves a process without its input, so the connection is of no more use.
    pub async fn try_edges(&self, options: &EdgeOptions<'_>) -> EdgeReport {
        let mut report = EdgeReport::default();
        self.try_paging(&mut report).await;
        self.try_ping(&mut report).await;
        self.try_capabilities(options.catalog, &mut report).await;
        self.try_notifications(&mut report).await;
        self.try_unknown_revision(&mut report).await;
        if self.try_unknown_method(&mut report).await {
            self.try_undeclared_capabilities(&mut report).await;
        }
        let is_over_http = self.link.transport.http_target().is_some();
        let has_sessions = is_over_http && !self.revision().is_stateless();
        if has_sessions || !is_over_http && options.is_first_revision {
            self.try_second_client(options.connect_timeout, &mut report).await;
        }
        self.try_headers(options.has_credentials, &mut report).await;
        self.try_cors(options.has_credentials, &mut report).await;
        self.try_http_methods(&mut report).await;
        if self.is_usable() {
            self.try_closed_input(&mut report).await;
        } else if !is_over_http {
            report.notes.push("The server ended, so the remaining cases were not tried".to_owned());
        }
        report
    }
}
