//! A screenshot is the same whatever private text the page holds.

use serde_json::json;
use toolvouch_testkit::site::Site;

use super::{PATIENT, suite};

/// Each place where a page can draw text.
fn private_parts(name: &str, key: &str) -> String {
    format!(
        r#"<meta charset=utf-8><style>#styled::after {{ content: "{name}@shop.test" }}</style>
        <p>Write to <b>{name}</b>@shop.test, with {key}.</p>
        <input value="{name}"><textarea>{name}</textarea><input placeholder="{name}@shop.test">
        <select><option>{name}@shop.test</select><span contenteditable>{name}</span>
        <table><tr><td>Password:<td>{name}</table><p id=styled></p><p id=host></p><p id=live></p>
        <script>
            host.attachShadow({{ mode: "closed" }}).innerHTML = "<i>{name}@shop.test</i> <input value={name}>";
            const write = () => {{ live.textContent = "{name}@shop.test" }};
            write();
            setInterval(write, 5);
        </script>"#
    )
}

fn screenshot(heading: &str, name: &str, key: &str) -> String {
    let parts = private_parts(name, key);
    let framed = Site::showing(&parts);
    // Another host name makes it another site, which has a process of its own.
    let frame = framed.url("/").replace("127.0.0.1", "localhost");
    let site = Site::showing(&format!(
        "<h1>{heading}</h1><form><label>Email <input name=email value='{name}@shop.test'></label><button>Sign in</button></form>
        {parts}<iframe src='{frame}' width=700 height=260></iframe>"
    ));
    let widgets = json!({ "sign_in_form": { "url": site.url("/"), "within": PATIENT } });
    let connector = json!({ "command": "faulty-mcp", "env": { "SHOP_TOKEN": "${KEY}" }, "fixtures": { "widgets": widgets } });
    let checked = suite(connector).env("KEY", key).check("");
    let step = checked.step("sign_in_widget");
    assert_eq!(step["status"], "passed", "{step:#}");
    step["screenshot"].as_str().expect("the page could be masked").to_owned()
}

#[test]
fn fields_and_redacted_text_are_masked_in_frames_and_shadow_roots() {
    let first = screenshot("Shop", "ada", "first-secret-value");
    assert!(
        first == screenshot("Shop", "grace", "another-key-2"),
        "the picture shows private text"
    );
    assert!(first != screenshot("Store", "ada", "first-secret-value"), "the picture shows nothing");
}
