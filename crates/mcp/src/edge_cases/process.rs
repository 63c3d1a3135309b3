//! A process ends when its input is closed, and so does all that it has started.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_core::words;

use super::report::{EdgeReport, TRANSPORT};
use crate::Client;
use crate::transport::{Stdio, Transport};

const EXIT_WITHIN: Duration = Duration::from_secs(5);
/// A child often ends by itself, when it finds that its pipes are closed.
const CHILDREN_EXIT_WITHIN: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

impl Client {
    pub(super) async fn try_closed_input(&self, report: &mut EdgeReport) {
        let Transport::Stdio(stdio) = &*self.link.transport else { return };
        let message = format!(
            "The server is still running {} after its input was closed",
            words::duration(EXIT_WITHIN)
        );
        let lingers = !stdio.exits_without_input(EXIT_WITHIN).await;
        report.add(
            "closed input",
            TRANSPORT,
            lingers.then(|| Violation::new(Rule::LINGERS, message)),
        );
        if stdio.descendants().is_none() {
            report.note("Could not look for leftover processes on this system".to_owned());
        } else if !lingers || stdio.exits_when_terminated().await {
            report.add("leftover processes", TRANSPORT, leftovers(stdio).await);
        }
    }

    /// Lets a process end by itself, and observes what it leaves running. Closing the client then
    /// ends that.
    pub async fn observe_leftovers(&self) {
        let Transport::Stdio(stdio) = &*self.link.transport else { return };
        if stdio.descendants().is_some_and(|commands| !commands.is_empty())
            && (stdio.exits_without_input(EXIT_WITHIN).await || stdio.exits_when_terminated().await)
            && let Some(seen) = leftovers(stdio).await
        {
            self.connection_log().observe(seen.at(TRANSPORT));
        }
    }
}

async fn leftovers(stdio: &Stdio) -> Option<Violation> {
    let deadline = Instant::now() + CHILDREN_EXIT_WITHIN;
    let running = || stdio.descendants().filter(|commands| !commands.is_empty());
    let mut commands = running()?;
    while Instant::now() < deadline {
        sleep(POLL_INTERVAL).await;
        commands = running()?;
    }
    let message = match commands.len() {
        1 => "The server ended and left a process running, which toolvouch then ended".to_owned(),
        count => format!(
            "The server ended and left {count} processes running, which toolvouch then ended"
        ),
    };
    commands.sort();
    commands.dedup();
    Some(Violation::new(Rule::LEFTOVER_PROCESS, message).quoting(commands.join("; ")))
}
