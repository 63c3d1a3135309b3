use std::net::{TcpListener, UdpSocket};
use std::sync::Arc;

use toolvouch_browser::{Error, Form};
use toolvouch_testkit::site::{Response, Site};

use crate::support::{BRIEF, FORM, PATIENT, TestNames, at, browser, look, search};

#[tokio::test]
async fn nothing_goes_round_the_guard_and_the_browser_asks_for_nothing_itself() {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let closed = tcp.local_addr().unwrap();
    let stun = udp.local_addr().unwrap();
    let port = closed.port();
    // The form appears once every try has ended.
    let site = Site::showing(&format!(
        "<img src=http://{closed}/><iframe src=http://inner.test:{port}/></iframe><script src=https://{closed}/></script>
        <p id=late></p><script>
        const peer = new RTCPeerConnection({{ iceServers: [
          {{ urls: 'stun:{stun}' }}, {{ urls: 'turn:{closed}?transport=tcp', username: 'u', credential: 'c' }}] }});
        peer.createDataChannel('d');
        Promise.allSettled([
          fetch('http://{closed}/'),
          new Promise((done) => new WebSocket('ws://{closed}/').onerror = done),
          peer.setLocalDescription().then(() => new Promise((done) => setTimeout(done, 4000))),
        ]).then(() => late.innerHTML = '{FORM}')</script>"
    ));
    let names = Arc::new(TestNames::default());
    let url = at("shop", &site);
    let sighting =
        browser(&[&site], names.clone()).await.look_for_form(&search(&url, PATIENT)).await.unwrap();
    assert!(matches!(sighting.form, Form::Visible { .. }), "{:?}", sighting.form);
    assert!(sighting.page.refusal.unwrap().contains("loopback"));

    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0; 1]).is_err());
    assert_eq!(*names.others.lock().unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_closed_address_and_a_file_are_refused_at_the_start_and_after_a_redirect() {
    let closed = Site::showing(FORM);
    let file = tempfile::Builder::new().suffix(".html").tempfile().unwrap();
    std::fs::write(&file, FORM).unwrap();
    for target in [closed.url("/"), format!("file://{}", file.path().display())] {
        let direct = look(&[], search(&target.parse().unwrap(), BRIEF)).await;
        assert!(matches!(direct, Err(Error::Refused(_))), "{target}");

        let site = Site::new(move |_| Response::redirect(302, &target));
        match look(&[&site], search(&at("shop", &site), BRIEF)).await {
            Ok(sighting) => {
                assert!(sighting.form == Form::Absent && sighting.page.refusal.is_some())
            }
            Err(error) => assert!(error.to_string().contains("ERR_UNSAFE_REDIRECT"), "{error}"),
        }
    }
    assert!(closed.requests().is_empty());
}
