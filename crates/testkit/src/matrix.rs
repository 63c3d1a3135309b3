//! A real Matrix server, which talks to no other.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Api, Server, program, root};

pub struct Synapse {
    pub server: Server,
    _folder: TempDir,
}

#[derive(Clone)]
pub struct User {
    pub token: String,
    /// Its paths start after `/_matrix/client/v3`.
    pub api: Api,
}

impl Synapse {
    pub fn start() -> Self {
        let python = root().join(".tools/synapse/bin/python");
        assert!(python.exists(), "Synapse is missing: run `cargo xtask setup`");
        let folder = TempDir::new().expect("there is a temporary folder");
        let server = Server::on_a_free_port(|port| {
            let config = folder.path().join("homeserver.yaml");
            std::fs::write(&config, settings(port).to_string()).expect("the folder can be written");
            let mut command = program(&python.to_string_lossy());
            command
                .args(["-m", "synapse.app.homeserver", "--config-path"])
                .arg(config)
                .current_dir(&folder);
            command
        });
        Self { server, _folder: folder }
    }

    pub fn register(&self, name: &str) -> User {
        let api = Api::new(&self.server.url("/_matrix/client/v3"));
        let account = json!({ "username": name, "password": "only-for-this-test", "auth": { "type": "m.login.dummy" } });
        let token = api.ok("POST /register", account)["access_token"]
            .as_str()
            .expect("it is text")
            .to_owned();
        User { api: api.bearing(&token), token }
    }
}

fn settings(port: &str) -> Value {
    let unlimited = json!({ "per_second": 1000, "burst_count": 1000 });
    json!({
        "server_name": "chat.test",
        "listeners": [{
            "port": port.parse::<u16>().expect("it is a port"),
            "bind_addresses": ["127.0.0.1"],
            "type": "http",
            "resources": [{ "names": ["client"] }],
        }],
        "report_stats": false,
        "federation_domain_whitelist": [],
        "trusted_key_servers": [],
        "database": { "name": "sqlite3", "args": { "database": ":memory:" } },
        "signing_key": format!("ed25519 a_test {}", "A".repeat(43)),
        "macaroon_secret_key": "only-for-this-test",
        "enable_registration": true,
        "enable_registration_without_verification": true,
        "bcrypt_rounds": 4,
        "rc_message": unlimited,
        "rc_registration": unlimited,
    })
}
