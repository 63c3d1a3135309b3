use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use toolvouch_browser::{Browser, Error, FormSearch, FormSearchResult};
use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_net::{Guard, Lookup, Resolver};
use toolvouch_testkit::site::Site;
use url::Url;

pub const FORM: &str =
    "<form><label>Email <input name=email></label><button>Sign in</button></form>";
/// For what must happen: only a fault takes this long.
pub const PATIENT: Duration = Duration::from_secs(60);
/// For what must not.
pub const BRIEF: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct TestNames {
    pub others: Mutex<Vec<String>>,
}

impl Resolver for TestNames {
    fn resolve<'a>(&'a self, name: &'a str) -> Lookup<'a> {
        Box::pin(async move {
            if name.ends_with(".test") {
                return Ok(vec![Ipv4Addr::LOCALHOST.into()]);
            }
            self.others.lock().unwrap().push(name.to_owned());
            Err(io::ErrorKind::NotFound.into())
        })
    }
}

/// A browser to which only these sites are open.
pub async fn browser(open: &[&Site], names: Arc<TestNames>) -> Browser {
    let opened =
        open.iter().map(|site| Destination::parse(&format!("127.0.0.1:{}", site.port)).unwrap());
    Browser::start(Some(Arc::new(Guard::with_resolver(opened.collect(), names)))).await.unwrap()
}

/// Each name is a site of its own to the browser.
pub fn at(name: &str, site: &Site) -> Url {
    format!("http://{name}.test:{}/", site.port).parse().unwrap()
}

pub fn search(url: &Url, within: Duration) -> FormSearch<'_> {
    static REDACTOR: LazyLock<Redactor> = LazyLock::new(Redactor::default);
    FormSearch { url, click: None, selector: None, within, redactor: &REDACTOR }
}

pub async fn look(open: &[&Site], search: FormSearch<'_>) -> Result<FormSearchResult, Error> {
    browser(open, Arc::default()).await.look_for_form(&search).await
}
