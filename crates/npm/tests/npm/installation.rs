use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_npm::{Fault, LoadError, Package, Spec};

use crate::server::Server;
use crate::support::*;

async fn with_registry() -> (Machine, Server) {
    let registry = Server::start().await;
    (Machine::new().with("NPM_CONFIG_REGISTRY", &registry.url), registry)
}

fn publish(registry: &Server, name: &str, version: &str, dependencies: Value) {
    let manifest = json!({ "name": name, "version": version, "main": "index.mjs", "dependencies": dependencies });
    let imports: String =
        dependencies.as_object().unwrap().keys().map(|name| format!("import '{name}';")).collect();
    let code = format!(
        "{imports} export const version = {{ description: 'Tells it', execute: () => '{version}' }};"
    );
    registry.publish(&[("package.json", manifest.to_string()), ("index.mjs", code)]);
}

async fn load(machine: &Machine, spec: &str) -> Result<Package, LoadError> {
    machine.npm().load(&Spec::parse(spec, machine.folder.path()).unwrap()).await
}

async fn version(machine: &Machine, spec: &str) -> Value {
    value(&load(machine, spec).await.unwrap(), "version", json!({})).await
}

#[tokio::test]
async fn an_exact_version_is_fetched_once_and_a_range_is_resolved_again() {
    let (mut machine, registry) = with_registry().await;
    publish(&registry, "helper", "2.0.0", json!({}));
    publish(&registry, "@demo/tool", "1.0.0", json!({ "helper": "^2" }));
    let both =
        tokio::join!(version(&machine, "@demo/tool"), version(&machine, "@demo/tool@>=1 <2"));
    assert_eq!(both, (json!("1.0.0"), json!("1.0.0")));
    assert_eq!(
        registry
            .state()
            .requests
            .iter()
            .filter(|request| request.contains("tool-1.0.0.tgz"))
            .count(),
        1
    );

    publish(&registry, "@demo/tool", "1.1.0", json!({}));
    registry.state().requests.clear();
    assert_eq!(version(&machine, "@demo/tool").await, "1.0.0");
    machine.settings.resolve_again_after = Duration::ZERO;
    assert_eq!(version(&machine, "@demo/tool@1.0.0").await, "1.0.0");
    assert!(registry.state().requests.is_empty());
    assert_eq!(version(&machine, "@demo/tool").await, "1.1.0");
    registry.state().is_down = true;
    assert_eq!(version(&machine, "@demo/tool").await, "1.1.0");
}

#[tokio::test]
async fn a_missing_package_is_not_a_registry_that_is_down() {
    let (mut machine, registry) = with_registry().await;
    publish(&registry, "tool", "1.0.0", json!({}));
    publish(&registry, "orphan", "1.0.0", json!({ "gone": "1" }));
    for spec in ["absent", "absent@1.0.0", "tool@2.0.0", "tool@^2", "tool@next", "orphan"] {
        let error = load(&machine, spec).await.err();
        assert!(matches!(error, Some(LoadError::NotFound(_))), "{spec}: {error:?}");
    }
    machine.write("garbled/package.json", "{");
    for spec in ["./garbled", "./no-folder", "tool@>>1"] {
        let error = load(&machine, spec).await.err();
        assert!(matches!(error, Some(LoadError::Invalid(_))), "{spec}: {error:?}");
    }
    registry.state().is_down = true;
    assert!(matches!(load(&machine, "tool").await, Err(LoadError::Fault(Fault::Registry(_)))));

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    machine.settings.limits.install_time = Duration::from_secs(1);
    let machine =
        machine.with("NPM_CONFIG_REGISTRY", format!("http://{}", silent.local_addr().unwrap()));
    assert!(matches!(load(&machine, "tool").await, Err(LoadError::Fault(Fault::Registry(_)))));
}

#[tokio::test]
async fn a_project_around_the_cache_plays_no_part() {
    let (machine, registry) = with_registry().await;
    publish(&registry, "tool", "1.0.0", json!({}));
    machine.write("package.json", r#"{ "workspaces": ["**"], "dependencies": { "absent": "1" } }"#);
    machine
        .write("deno.json", r#"{ "allowScripts": true, "imports": { "tool": "npm:absent@1" } }"#);
    machine.write(".npmrc", "registry=none");
    assert_eq!(version(&machine, "tool").await, "1.0.0");
    assert!(!machine.folder.path().join("node_modules").exists());
}

#[tokio::test]
async fn a_dependency_cannot_be_a_folder_or_a_url() {
    let (machine, registry) = with_registry().await;
    let other = Server::start().await;
    let places =
        [format!("file:{}", machine.copy("notes").display()), format!("{}/notes.tgz", other.url)];
    for (name, place) in ["by-folder", "by-url"].into_iter().zip(places) {
        publish(&registry, name, "1.0.0", json!({ "notes": place }));
        match load(&machine, name).await {
            Ok(package) => {
                assert!(
                    describe(&package, &[]).await.import_error.unwrap().message.contains("notes")
                )
            }
            Err(error) => assert!(matches!(error, LoadError::Invalid(_)), "{name}: {error:?}"),
        }
    }
    assert_eq!(other.state().connections, 0);
}

#[tokio::test]
async fn install_scripts_do_not_run() {
    let (machine, registry) = with_registry().await;
    registry.publish(&files_of("install-script"));
    for spec in ["install-script", source("install-script").to_str().unwrap()] {
        let package = load(&machine, spec).await.unwrap();
        assert_eq!(value(&package, "files", json!({})).await, json!(["index.mjs", "package.json"]));
    }
}

#[tokio::test]
async fn the_npmrc_is_honoured_and_leaves_no_trace_in_the_cache() {
    let (machine, public) = with_registry().await;
    let mut private = Server::start().await;
    let authority = machine.write("ca.pem", &private.secure().await);
    publish(&private, "@own/tool", "1.0.0", json!({}));
    let url = &private.url;
    let place = private.url.trim_start_matches("https:");
    let npmrc = format!(
        "@own:registry={url}\n{place}/:_authToken=${{TOKEN}}\ncafile={}\n",
        authority.display()
    );
    let home = machine.write("home/.npmrc", &npmrc).with_file_name("");
    let machine = machine.with("HOME", home).with("TOKEN", "private-token");
    assert_eq!(version(&machine, "@own/tool").await, "1.0.0");
    assert!(
        private.state().requests.iter().all(|request| request.contains("Bearer private-token"))
    );
    assert_eq!(public.state().connections, 0);
    for entry in walkdir::WalkDir::new(&machine.settings.cache) {
        let bytes = fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("private-token"));
    }
}

#[tokio::test]
async fn a_folder_gets_its_dependencies_and_is_left_as_it_was() {
    let (machine, registry) = with_registry().await;
    publish(&registry, "helper", "2.0.0", json!({}));
    machine.write("sibling/package.json", r#"{ "main": "index.mjs" }"#);
    let sibling = machine.write("sibling/index.mjs", "").with_file_name("");
    machine.write("node_modules/.keep", "");
    std::os::unix::fs::symlink(sibling, machine.folder.path().join("node_modules/sibling"))
        .unwrap();
    let manifest = json!({ "main": "index.mjs", "dependencies": { "helper": "^2", "sibling": "workspace:*" } });
    machine.write("mine/package.json", &manifest.to_string());
    machine.write("mine/index.mjs", "import 'sibling'; export { version } from 'helper';");
    assert_eq!(version(&machine, "./mine").await, "2.0.0");
    registry.state().is_down = true;
    machine.write(
        "mine/index.mjs",
        "export const version = { description: '', execute: () => 'edited' };",
    );
    assert_eq!(version(&machine, "./mine").await, "edited");
    assert_eq!(fs::read_dir(machine.folder.path().join("mine")).unwrap().count(), 2);
}

#[tokio::test]
async fn a_module_host_takes_the_registrys_place() {
    let (machine, registry) = with_registry().await;
    let host = Server::start().await;
    let exports = json!({ ".": "./a.js", "./more": "./b.js", "./gone": "./c.js" });
    let manifest = json!({ "version": "1.2.3", "exports": exports, "dependencies": { "zod": "4" }, "tpmjs": { "category": "web" } });
    host.page("/@demo/tool@1.2.3/package.json", 200, "application/json", manifest.to_string());
    host.redirect("/@demo/tool@latest/package.json", "/@demo/tool@1.2.3/package.json");
    let script = |path, code| host.page(path, 200, "application/javascript", code);
    script("/@demo/tool@1.2.3", "export * from '/built/tool.mjs';");
    script(
        "/built/tool.mjs",
        "import 'node:path'; export const one = { description: 'One', execute: () => 1 };",
    );
    script(
        "/@demo/tool@1.2.3/more",
        "export const two = { description: 'Two', execute: () => 2 };",
    );
    let load = async |name| {
        machine.npm().load(&Spec::published(name).unwrap().from_esm_host(&host.url).unwrap()).await
    };

    assert!(matches!(load("absent").await, Err(LoadError::NotFound(_))));
    load("@demo/tool").await.unwrap();
    host.state().is_down = true;
    let package = load("@demo/tool@1.2.3").await.unwrap();
    assert_eq!(package.manifest().category.as_deref(), Some("web"));
    assert_eq!(names(&describe(&package, &[]).await), "one two");
    assert_eq!(value(&package, "two", json!({})).await, 2);
    assert!(matches!(load("other").await, Err(LoadError::Fault(Fault::Registry(_)))));
    assert_eq!(registry.state().connections, 0);
}
