use toolvouch_core::analysis::classify::fingerprint;

#[test]
fn errors_that_differ_in_particulars_share_a_fingerprint() {
    for (one, other) in [
        ("Order AB-77 not found", "Order 3f2b8c1e-5a4d-4e6f-9b7a-000000000001  not found"),
        ("Timed out after 300ms.", "Timed out after 1.5s."),
        ("No results for 'green tea'", "No results for \"coffee\""),
        ("Can't open /srv/a.txt: gone", "Can't open C:\\b\\c.txt: gone"),
        ("GET https://example.com/a?b=c failed", "GET http://example.org failed"),
        (r#"{"error":"No order 12","id":"abc"}"#, r#"{"error":"No order 345","id":"xyz"}"#),
        (
            "Error: lost\n    at brew (a.js:1:2)",
            "Error: lost\n    at pour (b.js:3:4)\n    at main (c.js:5:6)",
        ),
    ] {
        assert_eq!(fingerprint(one), fingerprint(other));
    }
    assert_eq!(
        fingerprint("No order 12 for 'Ada' in /srv/orders"),
        "No order <id> for <value> in <path>"
    );
}

#[test]
fn different_errors_do_not() {
    for (one, other) in [
        ("Order 1 not found", "Order 1 is locked"),
        ("It can't brew and won't pour", "It can't boil and won't pour"),
        (r#"{"error":"Out of tea"}"#, r#"{"error":"Out of water"}"#),
    ] {
        assert_ne!(fingerprint(one), fingerprint(other));
    }
}
