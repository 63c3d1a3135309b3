//! Steps, their statuses, and the one function that turns them into a verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Severity};
use crate::run::StepReport;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Config,
    Reachable,
    Auth,
    ToolsList,
    SmokeCall,
    FixtureCall,
    IdentitySubject,
    SignInWidget,
    ChannelEcho,
    /// Of `lint`.
    ProtocolEdges,
    /// Of `lint`.
    Definitions,
    Probe,
    Diff,
}

impl Step {
    /// The six that every report has. The further ones appear only where they are declared.
    pub const ALL: [Self; 6] =
        [Self::Config, Self::Reachable, Self::Auth, Self::ToolsList, Self::SmokeCall, Self::FixtureCall];

    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Reachable => "reachable",
            Self::Auth => "auth",
            Self::ToolsList => "tools_list",
            Self::SmokeCall => "smoke_call",
            Self::FixtureCall => "fixture_call",
            Self::IdentitySubject => "identity_subject",
            Self::SignInWidget => "sign_in_widget",
            Self::ChannelEcho => "channel_echo",
            Self::ProtocolEdges => "protocol_edges",
            Self::Definitions => "definitions",
            Self::Probe => "probe",
            Self::Diff => "diff",
        }
    }

    pub fn is_further(self) -> bool {
        matches!(self, Self::IdentitySubject | Self::SignInWidget | Self::ChannelEcho)
    }

    /// Whether it is what `lint`, `probe` or `diff` is run for, and so stands in the place of fixtures.
    pub fn is_exploring(self) -> bool {
        matches!(self, Self::Definitions | Self::Probe | Self::Diff)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    /// The checker's side: an unset variable, a missing program.
    CouldNotRun,
    /// Something earlier prevents it.
    NotRun,
    /// Nothing was declared.
    NotApplicable,
}

impl Status {
    /// Whether a verdict can point at this as its cause.
    pub fn is_problem(self) -> bool {
        matches!(self, Self::Failed | Self::CouldNotRun)
    }
}

/// Ordered from best to worst, so the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    ReachableOnly,
    NothingChecked,
    CouldNotRun,
    Failed,
}

/// Whether a connector has any tool, prompt or resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offers {
    Something,
    Nothing,
}

impl Verdict {
    /// Reads checks and findings as well as steps, so a step that forgot one cannot turn it green.
    pub(crate) fn of(steps: &[StepReport], findings: &[Finding], offers: Offers) -> Self {
        let any = |wanted: Status| {
            steps
                .iter()
                .any(|step| step.status == wanted || step.checks.iter().any(|check| check.status == wanted))
        };
        let passed =
            |wanted: Step| steps.iter().find(|step| step.step == wanted && step.status == Status::Passed);
        let has_passed_check =
            |step: &StepReport| step.checks.iter().any(|check| check.status == Status::Passed);

        if any(Status::Failed) || findings.iter().any(|finding| finding.severity == Severity::Error) {
            Self::Failed
        } else if any(Status::CouldNotRun) || any(Status::NotRun) {
            Self::CouldNotRun
        } else if let Some(explored) = steps.iter().find(|step| step.step.is_exploring()) {
            if explored.status == Status::Passed { Self::Passed } else { Self::NothingChecked }
        } else if passed(Step::FixtureCall).is_some_and(has_passed_check)
            || steps.iter().any(|step| step.step.is_further() && step.status == Status::Passed)
        {
            Self::Passed
        } else if passed(Step::Reachable).is_some() && offers == Offers::Something {
            Self::ReachableOnly
        } else {
            Self::NothingChecked
        }
    }

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed | Self::ReachableOnly => 0,
            Self::Failed => 1,
            Self::CouldNotRun => 3,
            Self::NothingChecked => 4,
        }
    }
}
