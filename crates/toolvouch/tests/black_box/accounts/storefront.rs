use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use toolvouch_browser::{Browser, Login};
use toolvouch_core::json::{items, to_text};
use toolvouch_testkit::{Api, Reply, Server, program, root};
use url::{Position, Url};

use crate::harness::{Project, SHIPPED};

pub const CUSTOMER: &str = "test-customer-1";
pub const PASSWORD: &str = "open-sesame";
/// A token this short is never taken from the store, so each run refreshes.
pub const ALWAYS_REFRESH: u32 = 10;

pub struct Storefront {
    pub url: String,
    pub issuer: String,
    pub decoy: String,
    pub control: Api,
    _server: Server,
    _folder: TempDir,
}

impl Storefront {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let example = std::fs::read_dir(root().join("examples/storefront"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let wrapper = root().join("crates/toolvouch/tests/clients/storefront-under-test.mjs");
        for file in example.filter(|path| path.is_file()).chain([wrapper]) {
            std::fs::copy(&file, folder.path().join(file.file_name().unwrap())).unwrap();
        }
        std::os::unix::fs::symlink(
            root().join(".tools/node/node_modules"),
            folder.path().join("node_modules"),
        )
        .unwrap();
        // The provider prints notices about its defaults, and only the port may be on standard
        // output.
        let server = Server::printing_its_port(
            program("node")
                .args([
                    "--import",
                    "data:text/javascript,console.info=console.warn=()=>{}",
                    "storefront-under-test.mjs",
                ])
                .current_dir(&folder),
        );
        let control = Api::new(&server.url(""));
        let [shop, issuer, decoy] =
            ["shopUrl", "issuer", "decoyUrl"].map(|key| to_text(&control.get("/")[key]));
        Self {
            url: format!("{shop}/mcp"),
            issuer,
            decoy,
            control,
            _server: server,
            _folder: folder,
        }
    }

    pub fn set(&self, settings: Value) {
        self.control.ok("POST /settings", settings);
    }

    pub fn revoke(&self) {
        self.control.ok("POST /revoke", json!({}));
    }

    /// `issued`, `grants`, `refreshTokensSent`, `decoy` or `privateKeys`.
    pub fn seen(&self, what: &str) -> Vec<String> {
        items(&self.control.get("/")[what]).iter().map(to_text).collect()
    }

    /// How many refreshes there were, none of them with a token that had been sent before.
    #[track_caller]
    pub fn refreshes(&self) -> usize {
        let sent = self.seen("refreshTokensSent");
        assert_eq!(
            sent.iter().collect::<HashSet<_>>().len(),
            sent.len(),
            "a refresh token was replayed"
        );
        sent.len()
    }

    pub fn wait_until_tokens_expire(&self) {
        let tokens = self.seen("issued");
        let is_refused = |token: &String| {
            Api::new(&self.url).bearing(token).send("GET ", Value::Null).status == 401
        };
        toolvouch_testkit::wait_until("the tokens expire", || tokens.iter().all(is_refused));
    }

    /// A suite whose one connector has this account inline, and one fixture.
    pub fn project(&self, account: &str) -> Project {
        Project::with_shop(&format!("url: '{}', auth: {account}", self.url), &[SHIPPED])
    }

    /// Signs in and consents in a real browser, and gives the callback's address.
    pub fn consent_in_a_browser(&self, page: &str) -> String {
        let query =
            Url::parse(page).unwrap().query_pairs().into_owned().collect::<BTreeMap<_, _>>();
        fill_forms(page, PASSWORD, &query["redirect_uri"])
    }

    /// The same with plain requests, which is quicker.
    pub fn consent(&self, page: &str) -> String {
        let mut next = Url::parse(page).unwrap();
        let mut cookies = BTreeMap::new();
        while next.as_str().starts_with(&self.issuer) {
            let method = if next.path().starts_with("/interaction") { "POST" } else { "GET" };
            let api = Api::new(&self.issuer)
                .with("cookie", &cookies.values().cloned().collect::<Vec<_>>().join("; "));
            let form = format!("username={CUSTOMER}&password={PASSWORD}");
            let reply = api
                .try_send(&format!("{method} {}", &next[Position::BeforePath..]), form.as_bytes())
                .unwrap();
            for cookie in reply.headers.get_all("set-cookie") {
                let pair = cookie.to_str().unwrap().split(';').next().unwrap();
                cookies.insert(pair.split('=').next().unwrap().to_owned(), pair.to_owned());
            }
            assert_eq!(reply.status, 303, "{next}: {}", reply.text);
            next = next.join(reply.header("location")).unwrap();
        }
        next.into()
    }
}

/// Takes a real browser from `page` until it is sent to `until`.
pub fn fill_forms(page: &str, password: &str, until: &str) -> String {
    let url = &Url::parse(page).unwrap();
    let redirect_uri = &Url::parse(until).unwrap();
    let password = &password.into();
    let origin = &url.origin();
    let within = Duration::from_secs(90);
    let login = Login { url, username: CUSTOMER, password, origin, redirect_uri, within };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { Browser::start(None).await?.log_in(&login).await }).unwrap().into()
}

pub fn visit(url: &str) -> Reply {
    Api::new(url).send("GET ", Value::Null)
}

/// Runs `toolvouch login`. `consent` turns the page that it prints into the callback. Gives the
/// exit code and the page that the person ends at.
pub fn log_in(
    project: &Project,
    name: &str,
    consent: impl FnOnce(&str) -> String,
) -> (i32, String) {
    let mut command = project.command(&format!("login {name}"));
    let mut login = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(login.stdout.take().unwrap()).lines();
    let page = lines.nth(1).expect("it prints the provider's page").unwrap();
    let ended =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| visit(&consent(&page)).text));
    let ended = ended.unwrap_or_else(|_| login.kill().map(|()| String::new()).unwrap());
    (login.wait().unwrap().code().unwrap(), ended)
}

#[track_caller]
pub fn assert_holds_none(text: &str, secrets: &[String]) {
    assert!(!secrets.is_empty() && !text.is_empty());
    for secret in secrets {
        assert!(
            !text.contains(secret),
            "{secret} is in:\n{}",
            text.chars().take(5_000).collect::<String>()
        );
    }
}
