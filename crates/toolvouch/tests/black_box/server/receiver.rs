use serde_json::{Value, json};
use toolvouch_testkit::{Api, Server, program, root, wait_until};

use super::hosted::code;
use crate::harness::Project;

const SECRET: &str = "whsec_c2lnbnMgdGhlIHRlc3RzJyB3ZWJob29rcw==";

/// It takes a webhook only if the Standard Webhooks library accepts its signature.
pub struct Receiver {
    server: Server,
    folder: Project,
}

impl Receiver {
    pub fn start() -> Self {
        let folder = Project::new().file("received.jsonl", "");
        let mut python = program("python");
        python
            .arg(root().join("crates/toolvouch/tests/clients/receiver.py"))
            .arg(SECRET)
            .current_dir(folder.path(""))
            .stderr(std::process::Stdio::null());
        Self { server: Server::printing_its_port(&mut python), folder }
    }

    /// Sets up the channel `hook`, `slack` or `mail`.
    pub fn add_channel(&self, api: &Api, name: &str) {
        let smtp = json!({ "host": "localhost", "port": self.folder.read("smtp-port").parse::<u16>().unwrap(), "security": "none", "username": "alerts", "password": "mail-password" });
        let settings = match name {
            "hook" => {
                json!({ "type": "webhook", "url": self.server.url("/hook"), "secret": SECRET, "default": true })
            }
            "slack" => json!({ "type": "slack", "url": self.server.url("/slack") }),
            _ => {
                json!({ "type": "email", "smtp": smtp, "from": "toolvouch <alerts@example.com>", "to": ["ops@example.com"] })
            }
        };
        api.ok(&format!("PUT /api/alert-channels/{name}"), settings);
    }

    /// A connector whose tool works at each `P` of the letters, and crashes at each `F`.
    pub fn connector(&self, name: &str, letters: &str, monitor: Value) -> Value {
        self.play(name, letters);
        let body = format!(
            "if (await (await fetch('{}')).text() === 'F') throw new TypeError('<!channel> is not a function'); return 'fine'",
            self.server.url(&format!("/{name}"))
        );
        let mut connector = code(name, &body, "fine");
        connector["monitor"] = monitor;
        connector
    }

    pub fn play(&self, name: &str, letters: &str) {
        std::fs::write(self.folder.path("next"), letters).unwrap();
        std::fs::rename(self.folder.path("next"), self.folder.path(name)).unwrap();
    }

    pub fn wait_for_the_last_letter(&self, name: &str) {
        wait_until("the letters are played", || self.folder.read(name).len() == 1);
    }

    pub fn set_down(&self, is_down: bool) {
        if is_down {
            std::fs::write(self.folder.path("down"), "")
        } else {
            std::fs::remove_file(self.folder.path("down"))
        }
        .unwrap();
    }

    pub fn received(&self, by: &str) -> Vec<Value> {
        self.folder
            .read("received.jsonl")
            .lines()
            .flat_map(str::parse::<Value>)
            .filter(|entry| entry["by"] == by)
            .collect()
    }

    pub fn wait_for(&self, by: &str, count: usize) -> Vec<Value> {
        wait_until(&format!("{count} have come by {by}"), || self.received(by).len() >= count);
        self.received(by)
    }
}
