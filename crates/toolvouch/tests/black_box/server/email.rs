use serde_json::{Value, json};
use toolvouch_testkit::{Server, program, root, wait_until};

use super::hosted::{Database, Hosted, code, text};
use crate::harness::{Project, assert_says};

/// aiosmtpd, with TLS and AUTH required.
struct MailServer {
    server: Server,
    folder: Project,
    security: &'static str,
}

impl MailServer {
    fn start(security: &'static str) -> Self {
        let folder = Project::new().file("received.jsonl", "").file("sign-ins", "");
        let mut python = program("python");
        python.arg(root().join("crates/toolvouch/tests/clients/mail_server.py")).arg(security);
        python.current_dir(folder.path("")).stderr(std::process::Stdio::null());
        Self { server: Server::printing_its_port(&mut python), folder, security }
    }

    fn trusted_by_a_server(&self, flags: &str) -> Hosted {
        let project =
            Project::new().env("SSL_CERT_FILE", self.folder.path("ca.pem").to_str().unwrap());
        Hosted::of(project, Database::Sqlite, &format!("--allow-net 127.0.0.1 {flags}"))
    }

    fn channel(&self, to: &[&str]) -> Value {
        let smtp = json!({
            "host": "localhost", "port": self.server.port, "security": self.security,
            "username": "alerts", "password": "mail-password",
        });
        json!({ "type": "email", "smtp": smtp, "from": "alerts@sender.example", "to": to, "default": true })
    }

    fn received(&self) -> Vec<Value> {
        self.folder.read("received.jsonl").lines().flat_map(str::parse).collect()
    }
}

fn send_a_test(server: &Hosted, channel: Value) -> Value {
    server.ok("PUT /api/alert-channels/mail", channel);
    server.ok("POST /api/alert-channels/mail/test", json!({}))
}

#[test]
fn mail_goes_over_tls_with_a_sign_in_and_a_real_host_name() {
    let cases = [
        ("starttls", "--public-url https://tools.example.com", "tools.example.com"),
        ("tls", "", "sender.example"),
    ];
    for (security, flags, greeting) in cases {
        let mail = MailServer::start(security);
        let server = mail.trusted_by_a_server(flags);
        let mut channel = mail.channel(&["ops@example.com"]);
        assert_eq!(
            send_a_test(&server, channel.clone()),
            json!({ "delivered": true, "error": null })
        );
        channel["smtp"]["password"] = "another-password".into();
        assert_says(&text(&send_a_test(&server, channel)["error"]), &["535"]);
        assert_eq!(
            mail.received(),
            [
                json!({ "to": ["ops@example.com"], "greeting": greeting, "signedIn": true, "encrypted": true })
            ]
        );
    }
}

#[test]
fn the_password_never_goes_to_a_certificate_that_is_not_trusted_or_not_the_hosts() {
    for security in ["starttls", "tls"] {
        let mail = MailServer::start(security);
        let mut channel = mail.channel(&["ops@example.com"]);
        let untrusting = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
        assert_says(
            &text(&send_a_test(&untrusting, channel.clone())["error"]),
            &["certificate", "UnknownIssuer"],
        );
        channel["smtp"]["host"] = "127.0.0.1".into();
        assert_says(
            &text(&send_a_test(&mail.trusted_by_a_server(""), channel)["error"]),
            &["not valid for name"],
        );
        assert_eq!(mail.folder.read("sign-ins"), "");
    }
}

#[test]
fn a_refused_recipient_keeps_an_alert_from_nobody_else() {
    let mail = MailServer::start("starttls");
    let server = mail.trusted_by_a_server("");
    server.ok(
        "PUT /api/alert-channels/mail",
        mail.channel(&["gone@example.com", "full@example.com", "ops@example.com"]),
    );
    server.ok("PUT /api/connectors/js", code("js", "return null.orders", "a"));
    server.ok("POST /api/connectors/js/call", json!({ "tool": "js" }));
    wait_until("the alert is done", || server.all("alerts")[0]["status"] != "pending");

    let recipients: Vec<_> =
        mail.received().into_iter().map(|mut message| message["to"].take()).collect();
    assert_eq!(recipients, [json!(["ops@example.com"]), json!(["full@example.com"])]);
    let alert = server.all("alerts").remove(0);
    assert_eq!(alert["status"], "partly_delivered");
    assert_says(&text(&alert["lastError"]), &["Recipient 1 of 3", "550"]);
    let tested = server.ok("POST /api/alert-channels/mail/test", json!({}));
    assert_eq!((&tested["delivered"], mail.received().len()), (&json!(false), 3));
}
