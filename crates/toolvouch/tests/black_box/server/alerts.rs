use serde_json::{Value, json};
use toolvouch_testkit::wait_until;

use super::hosted::{Database, Hosted, text};
use super::receiver::Receiver;
use crate::harness::{Project, assert_says};
use crate::packages::{registry, using};

const OPEN_LOOPBACK: &str = "--allow-net 127.0.0.1";

on_both_databases!(a_break_gives_one_alert_on_each_channel_and_its_recovery_one_more);

fn titles(server: &Hosted) -> Vec<String> {
    server.all("alerts").iter().map(|alert| text(&alert["title"])).collect()
}

fn wait_for_more_runs(server: &Hosted, count: usize) {
    let ended = || server.all("runs").iter().filter(|run| run["verdict"].is_string()).count();
    let target = ended() + count;
    wait_until("more runs have ended", || ended() >= target);
}

fn a_break_gives_one_alert_on_each_channel_and_its_recovery_one_more(database: Database) {
    let server = Hosted::new(database, OPEN_LOOPBACK);
    let receiver = Receiver::start();
    let channels = ["hook", "slack", "mail"];
    let saved = server.ok(
        "PUT /api/connectors/shop",
        receiver.connector("shop", "P", json!({ "schedule": "every 1s", "alerts": channels })),
    );
    assert_eq!(saved["missingChannels"], json!(channels));
    channels.iter().for_each(|name| receiver.add_channel(&server, name));
    receiver.play("shop", "F");

    let hook = receiver.wait_for("webhook", 1)[0]["body"].clone();
    assert_eq!(
        json!([hook["type"], hook["title"], hook["data"]["step"]]),
        json!(["incident.opened", "shop failed at smoke_call", "smoke_call"])
    );
    assert_says(&text(&hook["data"]["fix"]), &["a bug in the tool"]);
    assert_eq!(
        server
            .send(
                &format!("GET {}", text(&hook["data"]["link"]).strip_prefix(&server.base).unwrap()),
                Value::Null
            )
            .status,
        200
    );
    assert_says(
        &text(&receiver.wait_for("slack", 1)[0]["body"]["text"]),
        &["Step: smoke_call", "&lt;!channel&gt;", "Fix: "],
    );
    let mail = receiver.wait_for("email", 1).remove(0);
    assert_eq!(
        json!([mail["to"], mail["subject"], mail["signedIn"]]),
        json!([["ops@example.com"], "[toolvouch] shop failed at smoke_call", true])
    );
    wait_for_more_runs(&server, 2);
    assert_eq!(
        (
            server.all("incidents?open=true").len(),
            server.all("tools")[0]["executionHealth"].clone()
        ),
        (1, json!("BROKEN"))
    );

    receiver.play("shop", "P");
    assert_eq!(receiver.wait_for("webhook", 2)[1]["body"]["type"], "incident.ended");
    wait_for_more_runs(&server, 2);
    assert_eq!(["webhook", "slack", "email"].map(|by| receiver.wait_for(by, 2).len()), [2, 2, 2]);
    assert_eq!((server.all("incidents?open=true").len(), server.all("alerts").len()), (0, 6));
    let kept = server.everything_kept() + &server.get("/api/alert-channels").to_string();
    assert!(["mail-password", "/slack", "c2lnbnMg"].iter().all(|secret| !kept.contains(secret)));
}

#[test]
fn a_blip_gives_no_alert_and_alternating_gives_one() {
    let server = Hosted::new(Database::Sqlite, OPEN_LOOPBACK);
    let receiver = Receiver::start();
    receiver.add_channel(&server, "hook");
    for (name, letters) in [("blip", "PFPPP"), ("turns", "FPFPFPFPPFPFF")] {
        server.ok(
            &format!("PUT /api/connectors/{name}"),
            receiver.connector(name, letters, json!({ "schedule": "every 1s" })),
        );
    }
    receiver.wait_for_the_last_letter("turns");
    assert_eq!(titles(&server), ["turns is flapping between passing and failing at smoke_call"]);
}

#[test]
fn a_receiver_that_is_down_gets_its_alerts_later_and_in_order() {
    let mut server = Hosted::new(Database::Sqlite, OPEN_LOOPBACK);
    let receiver = Receiver::start();
    receiver.add_channel(&server, "hook");
    receiver.set_down(true);
    assert_eq!(
        server.ok("POST /api/alert-channels/hook/test", json!({}))["error"],
        "The destination answered HTTP 503 Service Unavailable"
    );
    server.ok(
        "PUT /api/connectors/shop",
        receiver.connector("shop", "FFP", json!({ "schedule": "every 1s" })),
    );
    wait_until("both alerts wait", || {
        server.all("alerts").len() == 2 && server.all("alerts")[0]["attempts"].as_u64() > Some(0)
    });
    server.restart(OPEN_LOOPBACK);
    receiver.set_down(false);
    let received = receiver.wait_for("webhook", 2);
    assert_eq!(
        received.iter().map(|alert| text(&alert["body"]["title"])).collect::<Vec<_>>(),
        ["shop failed at smoke_call", "shop has recovered"]
    );
    assert_eq!(received[0]["id"], server.all("alerts")[0]["id"]);
}

#[test]
fn a_nightly_failure_is_confirmed_promptly_and_could_not_run_has_its_own_words() {
    let server = Hosted::new(Database::Sqlite, OPEN_LOOPBACK);
    let receiver = Receiver::start();
    receiver.add_channel(&server, "hook");
    server.ok(
        "PUT /api/connectors/unset",
        json!({ "url": "${NOWHERE}", "monitor": { "auto_check": true } }),
    );
    server.ok(
        "PUT /api/connectors/muted",
        receiver.connector("muted", "F", json!({ "auto_check": true })),
    );
    server.ok("POST /api/connectors/muted/mute", json!({ "for": "1h" }));
    let alert = receiver.wait_for("webhook", 1)[0]["body"].clone();
    assert_eq!(
        json!([alert["title"], alert["data"]["kind"]]),
        json!(["unset could not be checked: the run stopped at config", "could_not_run"])
    );
    assert_eq!(
        server
            .all("runs?connector=unset")
            .iter()
            .map(|run| text(&run["source"]))
            .collect::<Vec<_>>(),
        ["change", "confirmation"]
    );
    wait_until("the muted one is recorded", || {
        server.all("alerts").iter().any(|alert| alert["status"] == "muted")
    });
    assert_eq!(receiver.received("webhook").len(), 1);
}

#[test]
fn a_channels_address_passes_the_guard() {
    let server = Hosted::new(Database::Sqlite, "");
    let receiver = Receiver::start();
    for name in ["hook", "slack", "mail"] {
        receiver.add_channel(&server, name);
        assert_says(
            &text(&server.ok(&format!("POST /api/alert-channels/{name}/test"), json!({}))["error"]),
            &["loopback"],
        );
    }
    let generated = server.ok(
        "PUT /api/alert-channels/new",
        json!({ "type": "webhook", "url": "http://127.0.0.1:1/private-path" }),
    );
    assert!(text(&generated["secret"]).starts_with("whsec_"));
    assert_eq!(
        server.ok("PUT /api/alert-channels/new", json!({ "muted": true })),
        json!({ "name": "new", "type": "webhook", "host": "127.0.0.1", "default": false, "muted": true })
    );
}

#[test]
fn a_tool_that_turns_broken_alerts_once_and_its_maintainers_only_if_the_operator_says() {
    let registry = registry();
    let receiver = Receiver::start();
    let server = Hosted::of(using(&registry, Project::new()), Database::Sqlite, OPEN_LOOPBACK);
    ["hook", "mail"].iter().for_each(|name| receiver.add_channel(&server, name));
    let crash =
        |connector: &str| {
            server.ok(&format!("PUT /api/connectors/{connector}"), json!({ "npm": "crash" }));
            (0..2).for_each(|_| {
                drop(server.ok(
                    &format!("POST /api/connectors/{connector}/call"),
                    json!({ "tool": "crash" }),
                ))
            });
        };
    crash("first");
    assert_eq!(titles(&server), ["The tool crash is broken"]);
    server
        .as_role("admin")
        .send("PUT /api/settings", json!({ "maintainer_channel": "mail" }))
        .is_refused(403, "operator");
    server.ok("PUT /api/settings", json!({ "maintainer_channel": "mail" }));
    crash("second");
    let mail = receiver.wait_for("email", 1);
    assert!(
        mail.len() == 1
            && mail[0]["to"] == json!(["crash@example.com"])
            && !text(&mail[0]["text"]).contains(&server.base),
        "{mail:?}"
    );
    server.ok(
        "POST /api/tools/report-health",
        json!({ "packageName": "crash", "name": "crash", "success": true }),
    );
    assert_eq!(
        receiver
            .wait_for("webhook", 4)
            .iter()
            .filter(|alert| alert["body"]["type"] == "incident.ended")
            .count(),
        2
    );
}
