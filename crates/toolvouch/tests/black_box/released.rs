//! What each released version made must still work. Nothing under `tests/released` is edited after
//! its release.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toolvouch_testkit::site::{Response, Site};
use toolvouch_testkit::{Api, Postgres, Server, root};

use crate::accounts::storefront::{PASSWORD, Storefront};
use crate::further::FORM;
use crate::harness::{Project, assert_says, column};
use crate::packages;
use crate::server::hosted::{Database, Hosted, text};

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(root().join("crates/toolvouch/tests/released")).unwrap();
    let folders: Vec<_> = folders.map(|folder| folder.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders
}

/// Fields may be added, and none may change or go.
#[track_caller]
pub fn assert_includes(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().for_each(|(key, then)| {
            let now = now.get(key).unwrap_or_else(|| panic!("{place}.{key} has gone"));
            assert_includes(now, then, &format!("{place}.{key}"));
        }),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_includes(now, then, &format!("{place}[]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

/// `put_in_place` turns the project's `toolvouch.db` into the server's database.
fn is_whole(release: &Path, database: Database, put_in_place: impl Fn(&Project, &Database)) {
    let kept: Value = fs::read_to_string(release.join("answers.json")).unwrap().parse().unwrap();
    // The server's clock starts a minute after the data was made, so nothing has expired or fallen
    // due.
    let made_at: jiff::Timestamp = text(&kept["madeAt"]).parse().unwrap();
    let offset = made_at.as_millisecond() + 60_000 - jiff::Timestamp::now().as_millisecond();
    let project = Project::new()
        .file("clock", offset.to_string())
        .file("toolvouch.db", fs::read(release.join("toolvouch.db")).unwrap())
        .file("data/secret.key", fs::read(release.join("secret.key")).unwrap());
    put_in_place(&project, &database);
    // A rotation decrypts all that is sealed.
    let server =
        Hosted::of(project, database, "--rotate-key --public-url https://tools.example.com");
    let admin = server.bearing(&text(&kept["token"]));

    for (path, then) in kept["answers"].as_object().unwrap() {
        assert_includes(&admin.get(path), then, path);
    }
    for (link, saying) in [("share", "Åse"), ("badge", "passed")] {
        assert_says(
            &Api::new(&server.base).send(&format!("GET {}", text(&kept[link])), Value::Null).text,
            &[saying],
        );
    }
    assert_eq!(
        admin.ok("POST /api/runs", json!({ "connectors": ["greeter"], "wait": true }))["verdict"],
        "passed"
    );
    assert_eq!(admin.ok("POST /api/connectors/greeter/activate", json!({}))["activeVersion"], 3);
    assert!(
        !server.project.read("server.log").contains("ERROR"),
        "{}",
        server.project.read("server.log")
    );
}

/// This also fails if a released migration is edited, as the next test shows.
#[test]
fn each_database_opens_whole() {
    for release in releases() {
        is_whole(&release, Database::Sqlite, |project, _| {
            fs::rename(project.path("toolvouch.db"), project.path("data/toolvouch.db")).unwrap();
        });
    }
}

#[test]
fn a_database_is_refused_if_a_migration_is_not_the_one_that_it_had() {
    let mut server = Hosted::new(Database::Sqlite, "");
    server.kill();
    server.execute("UPDATE _sqlx_migrations SET checksum = zeroblob(48) WHERE version = 1");
    server.project.run("serve --port 0 --data data").exits(3, &["modified"]);
}

#[test]
fn each_database_is_a_backup_that_restores_into_postgres() {
    for release in releases() {
        is_whole(&release, Database::Postgres(Postgres::start()), |project, database| {
            project.run(&format!("restore toolvouch.db {}", database.flags())).exits(0, &[]);
        });
    }
}

/// A page with a hidden sign-in form, and a chat whose bot answers each message.
fn chat_site() -> Site {
    let mut said = Vec::new();
    Site::new(move |request| {
        if request.path == "/page" {
            return Response::html(format!("<details><summary>Chat</summary>{FORM}</details>"));
        }
        if request.path.ends_with("/say") {
            said.push(json!({ "n": said.len(), "body": request.body }));
            said.push(json!({ "n": said.len(), "body": "pong" }));
        }
        Response::json(&json!({ "n": said.len().saturating_sub(2), "messages": said }))
    })
}

#[test]
fn each_suite_still_passes() {
    let shop = Storefront::start();
    let site = chat_site();
    let registry = packages::registry();
    let project = packages::using(&registry, Project::new());
    let certificate = project.path("ca.pem").display().to_string();
    let server = Server::faulty(&format!("--token the-shops-token --certificate {certificate}"));
    let variables = [
        ("SECURE_URL", format!("https://127.0.0.1:{}", server.port)),
        ("CA_FILE", certificate),
        ("SHOP_URL", shop.url.clone()),
        ("SHOP_PASSWORD", PASSWORD.to_owned()),
        ("SIGNING_KEY", shop.seen("privateKeys").remove(0)),
        ("ISSUER", shop.issuer.clone()),
        ("MINT_URL", shop.control.base.clone()),
        ("SITE_URL", site.url("")),
    ];
    let project = variables.iter().fold(project, |project, (name, value)| project.env(name, value));
    for release in releases() {
        let suites = release.join("suites");
        // Fixtures take no variables, so a page's port is put in here.
        let sign_in = fs::read_to_string(suites.join("sign-in.yaml")).unwrap();
        // The changelog's upgrade step for a `mint` with no `url` beside it.
        let sign_in = sign_in.replace(
            "test-customer-1 }\n      widgets",
            "test-customer-1, claims: { aud: shop } }\n      widgets",
        );
        fs::write(
            project.path("sign-in.yaml"),
            sign_in.replace("http://127.0.0.1:0", &site.url("")),
        )
        .unwrap();
        for suite in
            [suites.join("mcp.yaml"), suites.join("code.jsonc"), project.path("sign-in.yaml")]
        {
            project.check(&format!("'{}'", suite.display())).is("passed", 0);
        }
        project
            .run(&format!("diff '{}'", suites.join("locked").display()))
            .exits(0, &["No change"]);
        // These need services that are not here, so they must be read and then stop at their unset
        // variables.
        let elsewhere = project.check(&format!("'{}'", suites.join("elsewhere.yaml").display()));
        assert!(
            column(&elsewhere.report["connectors"], "verdict")
                .iter()
                .all(|verdict| *verdict == "could_not_run")
        );
        elsewhere.is("could_not_run", 3);
    }
}
