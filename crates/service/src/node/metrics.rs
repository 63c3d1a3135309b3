//! `/metrics`, in Prometheus's text format. Its labels are workspace names and fixed words, which
//! need no escaping.

use std::fmt::Write;

use toolvouch_store::metrics::{Count, Sample};

use crate::auth::access::Operate;
use crate::{Access, Nothing, Result, Time};

pub struct Metrics(pub String);

#[rustfmt::skip]
const METRICS: &[(Count, &str, &[&str], &str)] = &[
    (Count::Executions, "executions_total", &["workspace"], "Calls, from any source"),
    (Count::ExecutionErrors, "execution_errors_total", &["workspace"], "Calls that failed or timed out"),
    (Count::ExecutionMillis, "execution_seconds_total", &["workspace"], "Time spent in calls"),
    (Count::RunsOfTheLastDay, "runs_last_day", &["workspace", "verdict"], "Runs of the last 24 hours"),
    (Count::Tools, "tools", &["workspace", "health"], "Tools, by the worse of their import and execution health"),
    (Count::OpenIncidents, "incidents_open", &["workspace"], "Open incidents"),
    (Count::PendingAlerts, "alerts_pending", &["workspace"], "Alerts that have not been delivered yet"),
    (Count::Jobs, "jobs", &["state"], "Jobs that are due or running"),
    (Count::MillisOverdue, "job_delay_seconds", &[], "How long the oldest due job has waited"),
];

pub async fn get(access: Access<Operate>, _: Nothing) -> Result<Metrics> {
    let mut sql = access.read().await?;
    let mut text = String::new();
    for (count, name, labels, help) in METRICS {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP toolvouch_{name} {help}\n# TYPE toolvouch_{name} {kind}");
        for Sample { first, second, value } in sql.count(*count, Time::now().0).await? {
            let labels: Vec<_> = labels
                .iter()
                .zip([first, second])
                .map(|(label, value)| format!("{label}=\"{value}\""))
                .collect();
            let labels =
                if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
            let _ = writeln!(
                text,
                "toolvouch_{name}{labels} {}",
                value as f64 / if name.contains("_seconds") { 1000.0 } else { 1.0 }
            );
        }
    }
    Ok(Metrics(text))
}
