//! Where Deno comes from.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use toolvouch_npm::{DenoRelease, Fault, LoadError, Spec};

use crate::server::Server;
use crate::support::*;

async fn why_not(machine: &Machine) -> String {
    match machine.npm().load(&Spec::parse(".", &source("notes")).unwrap()).await.err() {
        Some(LoadError::Fault(fault @ Fault::NoDeno(_)))
            if fault.fix().contains("TOOLVOUCH_DENO") =>
        {
            fault.to_string()
        }
        other => panic!("{other:?}"),
    }
}

async fn assert_runs(machine: &Machine) {
    assert_eq!(value(&machine.load(&source("notes")).await, "unlisted", json!({})).await, "here");
}

#[tokio::test]
async fn it_is_found_on_the_path_and_a_wrong_setting_is_named() {
    assert_runs(&Machine::new().with("TOOLVOUCH_DENO", "").with("PATH", deno().parent().unwrap()))
        .await;
    assert!(
        why_not(&Machine::new().with("TOOLVOUCH_DENO", "/no/such/deno"))
            .await
            .contains("no such program")
    );
    assert!(
        why_not(&Machine::new().with("TOOLVOUCH_DENO", "/usr/bin/true"))
            .await
            .contains("is not Deno")
    );
}

#[tokio::test]
async fn it_is_fetched_once_and_only_with_the_pinned_hash() {
    let registry = Server::start().await;
    let mut machine =
        Machine::new().with("TOOLVOUCH_DENO", "").with("NPM_CONFIG_REGISTRY", &registry.url);
    assert!(why_not(&machine).await.contains("the registry does not have it"));

    // A launcher stands in for the 90 MB of the binary.
    let pinned = DenoRelease::pinned().unwrap();
    let manifest = json!({ "name": pinned.package, "version": pinned.version }).to_string();
    let launcher = format!("#!/bin/sh\nexec '{}' \"$@\"\n", deno().display());
    let integrity = registry.publish(&[("package.json", manifest), ("deno", launcher)]);
    assert!(why_not(&machine).await.contains("pinned hash"));

    machine.settings.deno_release = Some(DenoRelease { integrity, ..pinned });
    assert_runs(&machine).await;
    registry.state().is_down = true;
    assert_runs(&machine).await;
}

#[tokio::test]
async fn a_deno_that_does_not_start_is_our_fault() {
    let machine = Machine::new();
    let answer = json!({ "program": "/usr/bin/false", "version": "2.9.6" });
    let launcher = machine.write("deno", &format!("#!/bin/sh\necho '{answer}'\n"));
    std::fs::set_permissions(&launcher, PermissionsExt::from_mode(0o755)).unwrap();
    let machine = machine.with("TOOLVOUCH_DENO", launcher);
    let package = machine.load(&source("notes")).await;
    assert!(matches!(package.execute(call("unlisted", &json!({}))).await, Err(Fault::Start(_))));
}
