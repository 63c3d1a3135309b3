//! Gathers the evidence for each host, and records the step.

use std::time::Instant;

use toolvouch_core::analysis::hosts::{HostEvidence, HostFindings, HostListing, add_findings};
use toolvouch_core::model::finding::Rule;
use toolvouch_core::model::host_profile::HostClient;
use toolvouch_core::model::host_report::{HostReport, HostStatus};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::{ConnectorConfig, Source};
use toolvouch_core::{egress, words};

use super::listing::list_as;
use crate::recorder::Recorder;
use crate::session::Session;
use crate::sign_in;

/// Keeps what [`check`] needs of the first session. Gives the name under which a user would add the
/// server, if it is an MCP server that has listed everything.
pub fn observe(recorder: &mut Recorder, session: &Session) -> Option<String> {
    let connector = &session.job.connector;
    let info = session.connector.mcp_client()?.server_info();
    (!connector.hosts.is_empty() && session.catalog.is_complete()).then_some(())?;
    recorder.observed.catalog = Some(session.catalog.clone());
    let own_name = info["name"].as_str().filter(|_| connector.location.is_none());
    Some(own_name.unwrap_or(&connector.name).to_owned())
}

pub async fn check(recorder: &mut Recorder, server_name: Option<String>) {
    let job = recorder.job.clone();
    let connector = &job.connector;
    if connector.hosts.is_empty() {
        return;
    }
    recorder.begin(Step::Hosts);
    let started = Instant::now();
    recorder.observed.sign_in = sign_in::discover(recorder).await;
    let mut listings: Vec<(&HostClient, HostListing)> = Vec::new();
    let mut found = HostFindings::default();
    for host in &connector.hosts {
        let known = listings.iter().position(|(client, _)| **client == host.client);
        if known.is_none() {
            recorder.progress(host.title.clone());
            listings.push((
                &host.client,
                match server_name {
                    Some(_) => list_as(recorder, &host.client).await,
                    None => HostListing::NotTried(obstacle(connector).to_owned()),
                },
            ));
        }
        let evidence = HostEvidence {
            server_name: server_name.as_deref().unwrap_or(&connector.name),
            transport: recorder.identity.transport.as_deref().filter(|_| is_server(connector)),
            url: recorder.http_server.as_ref().map(|(target, _)| &target.url),
            capabilities_used: &job.capabilities_used,
            sign_in: &recorder.observed.sign_in,
            catalog: recorder.observed.catalog.as_ref(),
            listing: &listings[known.unwrap_or(listings.len() - 1)].1,
            calls: &recorder.observed.calls,
        };
        add_findings(&mut found, host, &evidence, &|seen| recorder.finding(Step::Hosts, seen));
    }
    let HostFindings { mut hosts, mut findings } = found;
    let mut step = summarise(&hosts).taking(started.elapsed());
    if server_name.is_none() {
        hosts.iter_mut().for_each(|host| host.reason = Some(obstacle(connector).to_owned()));
        step.message = obstacle(connector).to_owned();
        match is_server(connector) {
            true => step = StepReport { status: Status::NotRun, fix: None, ..step },
            false => step = step.with_fix("Give `--host` and `hosts` only to MCP servers."),
        }
    }
    if recorder.http_server.as_ref().is_some_and(|(target, _)| egress::is_loopback(&target.url)) {
        let note =
            "The address is on this machine, so the hosts' rules about `https` were left out";
        step.notes.push(note.to_owned());
    }
    findings.sort_by_key(|finding| finding.rule.id);
    // Each host that minds has reported it in its own words.
    recorder.forget_findings_of(&[Rule::ARRAY_WITHOUT_ITEMS]);
    // The first session has reported these.
    recorder.connection_log.take_observations();
    recorder.explored.hosts = hosts;
    recorder.conclude_with(step, findings);
}

fn is_server(connector: &ConnectorConfig) -> bool {
    !matches!(connector.source, Some(Source::Code(_) | Source::Npm(_)) | None)
}

fn obstacle(connector: &ConnectorConfig) -> &'static str {
    match is_server(connector) {
        true => "The server did not list its definitions",
        false => "A host connects only to an MCP server",
    }
}

/// An incompatible host has an error among its findings, which fails the step.
fn summarise(hosts: &[HostReport]) -> StepReport {
    if let Some((host, reason)) = hosts.iter().find_map(|one| Some((one, one.reason.as_ref()?))) {
        let message = format!("A rule of `{}` could not be tried. {reason}", host.host);
        return StepReport::new(Step::Hosts, Status::CouldNotRun, message)
            .with_fix("Remove that cause, and run it again.");
    }
    let degraded = hosts.iter().filter(|host| host.status == HostStatus::Degraded).count();
    let all = words::count(hosts.len(), "profile");
    let message = match degraded {
        0 => format!("No known rule is broken in {all}"),
        _ => format!("Degraded in {degraded} of {all}"),
    };
    StepReport::new(Step::Hosts, Status::Passed, format!("{message}. No real host was run"))
}
