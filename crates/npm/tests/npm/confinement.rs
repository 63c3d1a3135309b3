//! With namespaces and without, on files that the tests make.

use serde_json::json;
use toolvouch_npm::Call;

use crate::support::*;

#[tokio::test]
async fn a_package_reads_only_its_own_files() {
    for machine in Machine::both() {
        let outside = machine.write("outside.json", r#""private""#);
        let folder = machine.copy("curious");
        machine.write("curious/.npmrc", "private");
        std::os::unix::fs::symlink(&outside, folder.join("link.json")).unwrap();
        let package = machine.load(&folder).await;
        assert!(
            value(&package, "read", json!({ "path": "package.json" }))
                .await
                .to_string()
                .contains("curious")
        );
        for path in
            [json!(outside), json!(folder.join(".npmrc")), json!("../../state/location_data")]
        {
            assert_eq!(
                failure(&package, "read", json!({ "path": path })).await.error.kind,
                "NotCapable",
                "{path}"
            );
        }
        for path in [".npmrc", "link.json"] {
            assert!(
                failure(&package, "read", json!({ "path": path }))
                    .await
                    .error
                    .message
                    .contains("ENOENT")
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn landlock_stops_a_static_import() {
    for machine in Machine::both() {
        let outside = machine.write("outside.json", r#""private""#);
        machine.write("direct/package.json", r#"{ "main": "index.mjs" }"#);
        let code = format!("export {{ default }} from {} with {{ type: 'json' }};", json!(outside));
        let direct = machine.load(machine.write("direct/index.mjs", &code).parent().unwrap()).await;
        let message = describe(&direct, &[]).await.import_error.unwrap().message;
        assert!(message.contains("outside.json"), "{message}");

        let execution = run(
            &machine.load(&source("curious")).await,
            "importStatically",
            json!({ "path": outside }),
        )
        .await;
        assert!(execution.result.unwrap_err().error.message.contains("outside.json"));
        assert!(execution.isolation.landlock, "this test needs Linux 5.13 or later, with Landlock");
        assert!(machine.settings.uses_namespaces || execution.isolation.name() == "landlock");
    }
}

#[tokio::test]
async fn a_package_writes_and_starts_nothing() {
    for machine in Machine::both() {
        let package = machine.load(&source("curious")).await;
        let target = machine.folder.path().join("made");
        for (tool, path) in
            [("write", json!(target)), ("write", json!("index.mjs")), ("start", json!(target))]
        {
            let message = failure(&package, tool, json!({ "path": path })).await.error.message;
            assert!(message.contains("Requires"), "{tool}: {message}");
        }
        for tool in ["store", "startByNode"] {
            assert!(run(&package, tool, json!({ "path": target })).await.result.is_err(), "{tool}");
        }
        assert!(!target.exists());
    }
}

#[tokio::test]
async fn a_package_sees_only_its_env_and_cannot_configure_deno_with_it() {
    for machine in Machine::both() {
        let machine = machine.with("NPM_CONFIG_TOKEN", "private");
        let package = machine.load(&source("curious")).await;
        let env = env(&[("KEY", "given"), ("DENO_V8_FLAGS", "--help")]);
        let params = json!({});
        let mut seen = package
            .execute(Call { env: &env, ..call("variables", &params) })
            .await
            .unwrap()
            .result
            .unwrap();
        seen.as_object_mut().unwrap().retain(|name, _| !name.ends_with("_PROXY"));
        assert_eq!(
            seen,
            json!({ "HOME": "/nonexistent", "KEY": "given", "DENO_V8_FLAGS": "--help" })
        );
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[expect(clippy::disallowed_methods, reason = "it ends at once, and starts nothing that lasts")]
async fn namespaces_are_used_wherever_the_system_allows_them() {
    let probe = std::process::Command::new("unshare")
        .args(["--map-root-user", "--net", "true"])
        .output()
        .unwrap();
    let machine = Machine::new();
    let execution = run(&machine.load(&source("notes")).await, "unlisted", json!({})).await;
    assert_eq!(execution.isolation.namespaces, probe.status.success());
}
