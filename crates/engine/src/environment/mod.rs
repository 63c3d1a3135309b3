//! What a run makes for one connector, and takes away at its end: `{{tmp}}`, `{{port}}`, the
//! upstreams, and the server of `start`.

mod started_server;
mod temporary_grants;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Mutex;

use tempfile::TempDir;
use toolvouch_core::suite::ConnectorConfig;
use toolvouch_core::suite::placeholders::{self, Values};
use toolvouch_core::suite::vars::{self, PORT, TMP, Var, Vars};
use toolvouch_net::MockServer;

use crate::{clock, lock};
use started_server::StartedServer;
pub use temporary_grants::TemporaryGrants;

#[derive(Default)]
pub struct Environment {
    /// The connector's own, and those that the run supplies.
    pub vars: Vars,
    pub upstreams: HashMap<String, MockServer>,
    /// It is ended before its folder is removed.
    pub server: StartedServer,
    /// Held until the connector opens, so that no other is given the same port.
    reserved_port: Mutex<Option<TcpListener>>,
    tmp: Option<(String, TempDir)>,
}

impl Environment {
    /// Makes only what the connector uses, and fills it into the connector's settings.
    pub fn new(connector: &mut ConnectorConfig) -> io::Result<Self> {
        let mut environment = Self::default();
        let is_used =
            |name| connector.placeholders.contains(name) && !connector.vars.contains_key(name);
        let mut supplied = Vec::new();
        if is_used(TMP) {
            let folder = tempfile::Builder::new().prefix("toolvouch-").tempdir()?;
            // Servers compare real paths, and the system's folder may be behind a link.
            let path = toolvouch_fs::canonicalize(folder.path())?.to_string_lossy().into_owned();
            supplied.push((TMP.to_owned(), path.as_str().into()));
            environment.tmp = Some((path, folder));
        }
        if is_used(PORT) {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            supplied.push((PORT.to_owned(), listener.local_addr()?.port().into()));
            environment.reserved_port = Mutex::new(Some(listener));
        }
        for upstream in &connector.upstreams {
            let server = MockServer::start(upstream.clone())?;
            supplied.push((upstream.placeholder(), format!("http://{}", server.address).into()));
            environment.upstreams.insert(upstream.name.clone(), server);
        }
        environment.vars =
            supplied.into_iter().map(|(name, value)| (name, Var::typed(value))).collect();
        add_vars(&mut environment.vars, &connector.vars);
        connector.fill_settings(&vars::values_of(&environment.vars));
        Ok(environment)
    }

    pub fn tmp(&self) -> Option<&str> {
        self.tmp.as_ref().map(|(path, _)| path.as_str())
    }

    pub fn release_port(&self) {
        lock(&self.reserved_port).take();
    }
}

/// A new `{{uuid}}` and `{{timestamp}}`.
pub fn built_in_values() -> Values {
    Values::from([
        (placeholders::UUID.to_owned(), uuid::Uuid::new_v4().to_string().into()),
        (placeholders::TIMESTAMP.to_owned(), clock::now().into()),
    ])
}

/// The placeholders in `added` are filled once, so a var with `{{uuid}}` keeps its value.
pub fn add_vars(known: &mut Vars, added: &Vars) {
    let mut values = Values::new();
    if added.values().any(Var::has_placeholders) {
        values = vars::values_of(known);
        values.extend(built_in_values());
    }
    known.extend(added.iter().map(|(name, var)| (name.clone(), var.filled(&values))));
}
