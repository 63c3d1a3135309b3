//! Answers a package's `fetch` from mocks.

use serde_json::{Value, json};
use toolvouch_core::suite::{Mock, MockAnswer, MockUse};
use toolvouch_core::words;
use toolvouch_net::Exchange;
use url::Url;

/// The runner's `Mocked`, and the record of the request.
pub fn answer(
    mocks: &[Mock],
    mock_use: &mut MockUse,
    method: &str,
    url: &Url,
) -> (Value, Exchange) {
    let exchange = Exchange::new(method, url);
    let mock = match mock_use.answer(mocks, method, url.as_str()) {
        Ok(mock) => mock,
        Err(refusal) => {
            return (
                json!({ "refused": refusal }),
                Exchange { refused: Some(refusal), ..exchange },
            );
        }
    };
    let mut answer = mock.written();
    answer["delayMs"] = words::millis(mock.delay).into();
    match mock.answer {
        MockAnswer::Response { status, .. } => {
            (answer, Exchange { status: Some(status), ..exchange })
        }
        _ => (answer, Exchange { failed: Some("A mock gave no response".to_owned()), ..exchange }),
    }
}
