use toolvouch_browser::{Error, Form, FormSearch};
use toolvouch_testkit::site::Site;

use crate::support::{BRIEF, FORM, PATIENT, at, look, search};

fn visible() -> Form {
    Form::Visible { field: "Email".into(), submit: "Sign in".into() }
}

/// In the page, `FORM` stands for a form, and `FRAME` for the address of one at another site.
async fn check(page: &str, click: Option<&str>, selector: Option<&str>, expected: Form) {
    let provider = Site::showing(FORM);
    let shop =
        Site::showing(&page.replace("FORM", FORM).replace("FRAME", at("id", &provider).as_str()));
    let url = at("shop", &shop);
    let within = if expected == visible() { PATIENT } else { BRIEF };
    let sighting =
        look(&[&shop, &provider], FormSearch { click, selector, ..search(&url, within) })
            .await
            .unwrap();
    assert_eq!(sighting.form, expected, "{page}");
    assert!(sighting.screenshot.unwrap().starts_with("data:image/png;base64,iVBOR"), "{page}");
}

#[tokio::test]
async fn a_form_counts_in_frames_and_shadow_roots() {
    for page in [
        "<script>alert('Welcome')</script><div style='height: 3000px'></div><iframe src=FRAME></iframe>",
        "<p id=a></p><script>setTimeout(() => a.attachShadow({ mode: 'open' }).innerHTML = 'FORM', 500)</script>",
        "<iframe srcdoc='<div><template shadowrootmode=closed>FORM</template></div>'></iframe>",
        "<div><input placeholder=Email><button>Close</button></div><div role=button>Sign in</div>",
    ] {
        check(page, None, None, visible()).await;
    }
}

#[tokio::test]
async fn no_way_of_hiding_a_form_passes() {
    let page = "<div hidden>FORM</div><div style='visibility: hidden'>FORM</div><div style='opacity: 0'>FORM</div>
        <div style='position: absolute; left: -9999px'>FORM</div><div style='height: 0; overflow: hidden'>FORM</div>
        <div style='position: relative'>FORM<div style='position: absolute; inset: 0; background: white'></div></div>
        <iframe style='opacity: 0' src=FRAME></iframe><iframe width=0 height=0 src=FRAME></iframe>";
    check(page, None, None, Form::Hidden).await;
}

#[tokio::test]
async fn other_forms_and_half_a_form_do_not_count() {
    let others = "<form><input name=q><button>Go</button></form>
        <form><input type=email><button>Subscribe</button></form>
        <form><input type=email><textarea></textarea><button>Send</button></form>";
    check(others, None, None, Form::Absent).await;
    let half =
        "<form><input name=username><button hidden>Sign in</button><button>Cancel</button></form>";
    check(half, None, None, Form::NoWayToSubmit { field: "username".into() }).await;
}

#[tokio::test]
async fn click_opens_a_form_and_selector_names_one() {
    let closed = "<button id=opener onclick='chat.hidden = false'>Chat</button>
        <div id=chat hidden><iframe src=FRAME></iframe></div>";
    check(closed, Some("#opener"), Some("#chat"), visible()).await;
    check("<a href=FRAME target=_blank>Account</a>", Some("a"), None, visible()).await;
    check("FORM", Some("#opener"), None, Form::NothingToClick).await;
    check("FORM<div id=chat></div>", None, Some("#chat"), Form::OutsideSelector).await;

    let site = Site::showing(FORM);
    let url = at("shop", &site);
    let refused = look(&[&site], FormSearch { selector: Some("#"), ..search(&url, BRIEF) }).await;
    assert!(matches!(refused, Err(Error::Selector(_))));
}

#[tokio::test]
async fn the_screenshot_of_a_busy_page_is_bounded() {
    let noise = "<canvas id=c width=1200 height=700></canvas><script>
        const image = new ImageData(1200, 700);
        image.data.forEach((_, at) => image.data[at] = Math.random() * 256);
        c.getContext('2d').putImageData(image, 0, 0)</script>";
    let site = Site::showing(&format!("{FORM}{noise}"));
    let screenshot =
        look(&[&site], search(&at("shop", &site), PATIENT)).await.unwrap().screenshot.unwrap();
    assert!(
        screenshot.starts_with("data:image/jpeg;") && screenshot.len() < 201_000,
        "{}",
        screenshot.len()
    );
}
