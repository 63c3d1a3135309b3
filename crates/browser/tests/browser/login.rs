use std::sync::Arc;
use std::time::Duration;

use toolvouch_browser::{Error, Login, LoginBlocker};
use toolvouch_testkit::site::{Response, Site};
use url::Url;

use crate::support::{PATIENT, at, browser};

const BACK: &str = "http://client.test:9999/callback";
const ONE_PAGE: &str =
    "<form method=post action=/password><input name=login><input type=password name=password>
    <button type=button>Show</button><button>Sign-in</button></form>";
const FIRST_OF_TWO: &str = "<form method=post action=/username><input type=email name=login>
    <button formaction=/elsewhere>Continue with a passkey</button><button>Next</button></form>";
const SECOND_OF_TWO: &str = "<form method=post action=/password><input type=hidden name=login value=tester@shop.test>
    <input type=password name=password oninput='go.disabled = false'><button id=go disabled>Sign in</button></form>";
const CONSENT: &str = "<form method=post action=/consent><button name=answer value=no>Deny</button>
    <button name=answer value=yes>Allow</button></form>";

fn provider(first_page: &str) -> Site {
    let first_page = first_page.to_owned();
    Site::new(move |request| match (request.path.as_str(), request.body.as_str()) {
        ("/username", "login=tester%40shop.test") => Response::html(SECOND_OF_TWO),
        ("/password", "login=tester%40shop.test&password=right+%26+true") => {
            Response::html(CONSENT)
        }
        ("/password", _) => Response::html(format!("<p>That password is wrong</p>{ONE_PAGE}")),
        ("/consent", "answer=yes") => Response::redirect(303, format!("{BACK}?code=c1&state=s1")),
        _ => Response::html(&first_page),
    })
}

/// The first site is the provider.
async fn log_in(sites: &[&Site], password: &str) -> Result<Url, Error> {
    log_in_within(sites, password, PATIENT).await
}

async fn log_in_within(sites: &[&Site], password: &str, within: Duration) -> Result<Url, Error> {
    let url = at("id", sites[0]);
    let login = Login {
        url: &url,
        username: "tester@shop.test",
        password: &password.into(),
        origin: &url.origin(),
        redirect_uri: &BACK.parse().unwrap(),
        within,
    };
    browser(sites, Arc::default()).await.log_in(&login).await
}

#[tokio::test]
async fn one_page_and_two_step_forms_lead_back_with_the_code() {
    for first_page in [ONE_PAGE, FIRST_OF_TWO] {
        let back = log_in(&[&provider(first_page)], "right & true").await.unwrap();
        assert_eq!(back.as_str(), format!("{BACK}?code=c1&state=s1"));
    }
}

#[tokio::test]
async fn a_wrong_password_is_tried_once_and_the_page_is_quoted() {
    let site = provider(ONE_PAGE);
    let error = log_in(&[&site], "mistaken").await.unwrap_err();
    assert!(matches!(error, Error::LoginBlocker { why: LoginBlocker::Rejected, .. }), "{error}");
    assert!(
        error.to_string().contains("/password")
            && error.quote().unwrap().contains("That password is wrong")
    );
    assert_eq!(
        site.requests().iter().filter(|request| request.body.contains("mistaken")).count(),
        1
    );
}

#[tokio::test]
async fn the_password_reaches_no_other_origin() {
    let other = provider(ONE_PAGE);
    let there = at("other", &other);
    let posting_there = provider(&ONE_PAGE.replace("/password", there.as_str()));
    let sending_there = Site::new({
        let there = there.clone();
        move |_| Response::redirect(302, there.as_str())
    });
    let passing_on = Site::new(move |request| match request.method.as_str() {
        "POST" => Response::redirect(307, there.as_str()),
        _ => Response::html(ONE_PAGE),
    });
    for site in [posting_there, sending_there, passing_on] {
        let error = log_in(&[&site, &other], "right & true").await.unwrap_err();
        assert!(
            matches!(error, Error::LoginBlocker { why: LoginBlocker::OtherOrigin(_), .. }),
            "{error}"
        );
    }
    assert!(
        other.requests().iter().all(|request| request.method == "GET" && request.query.is_empty())
    );
}

#[tokio::test]
async fn a_second_factor_is_left_alone_and_quoted() {
    let site = provider(
        "<form method=post>Enter the code from your app <input name=code><button>Continue</button></form>",
    );
    let error = log_in_within(&[&site], "right & true", Duration::from_secs(3)).await.unwrap_err();
    assert!(matches!(error, Error::LoginBlocker { why: LoginBlocker::NoWayOn, .. }), "{error}");
    assert!(error.quote().unwrap().contains("Enter the code"));
    assert!(site.requests().iter().all(|request| request.method == "GET"));
}
