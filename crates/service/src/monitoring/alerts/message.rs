//! What an alert says. Its JSON is a webhook's body.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Time;
use crate::monitoring::incident::{Incident, Kind};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    #[serde(rename = "incident.opened")]
    Opened,
    #[serde(rename = "incident.ended")]
    Ended,
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    #[serde(rename = "type")]
    pub event: Event,
    pub timestamp: Time,
    pub title: String,
    pub data: Incident,
}

/// A message in the forms that the channels take.
pub struct AlertContent {
    pub title: String,
    pub text: String,
    pub json: Value,
}

impl Message {
    pub fn new(event: Event, incident: &Incident) -> Self {
        let subject = &incident.trouble.subject;
        let step =
            incident.trouble.step.map(|step| format!(" at {}", step.name())).unwrap_or_default();
        let title = match (event, incident.trouble.kind) {
            (Event::Ended, Kind::CouldNotRun) => {
                format!("{subject} can be checked again, and passes")
            }
            (Event::Ended, Kind::Drift) => format!("{subject} matches its accepted snapshot again"),
            (Event::Ended, _) => format!("{subject} has recovered"),
            (_, Kind::Failed) => format!("{subject} failed{step}"),
            (_, Kind::CouldNotRun) => {
                format!("{subject} could not be checked: the run stopped{step}")
            }
            (_, Kind::NothingChecked) => format!("{subject} has nothing to check"),
            (_, Kind::Alternating) => {
                format!("{subject} is flapping between passing and failing{step}")
            }
            (_, Kind::ToolBroken) => format!("The tool {subject} is broken"),
            (_, Kind::Drift) => format!("{subject} has changed its capabilities"),
        };
        Self {
            event,
            timestamp: Time::now(),
            title: title.replace(char::is_control, " "),
            data: incident.clone(),
        }
    }

    /// A package's maintainers get no link, which only the workspace's own people could open.
    pub fn content(&self, is_for_maintainers: bool) -> AlertContent {
        let Incident { trouble, workspace, opened_at, .. } = &self.data;
        let mut lines = Vec::new();
        if self.event == Event::Ended {
            lines.push(format!(
                "The incident that began at {opened_at} is resolved. The problem was:"
            ));
        }
        lines.extend(trouble.step.map(|step| format!("Step: {}", step.name())));
        lines.extend([format!("Cause: {}", trouble.message), format!("Fix: {}", trouble.fix)]);
        match is_for_maintainers {
            true => lines.push("You received this because the package names you as a maintainer. Reply to unsubscribe.".to_owned()),
            false => lines.extend([format!("Workspace: {workspace}"), trouble.link.clone()]),
        }
        AlertContent { title: self.title.clone(), text: lines.join("\n"), json: json!(self) }
    }
}

impl AlertContent {
    pub fn for_a_test(channel: &str) -> Self {
        let title = "A test message from toolvouch".to_owned();
        let text = format!("The alert channel {channel} works.");
        Self {
            json: json!({ "type": "test", "timestamp": Time::now(), "title": title, "data": { "channel": channel } }),
            title,
            text,
        }
    }
}
