connectors:
  consent:
    url: ${UNSET}
    auth: { type: oauth, client_metadata_url: "${UNSET}", redirect_uri: "${UNSET}" }
  named_key:
    url: ${UNSET}
    auth: { type: client_credentials, client_id: signer, private_key: "${UNSET}", key_id: first }
  esm:
    npm: notes@1.0.0
    esm_host: ${UNSET}
  matrix:
    chat: { type: matrix, url: "${UNSET}", token: "${UNSET}" }
    fixtures: { channel: { chat_id: "!sandbox:example.com", echo: pong } }
  slack:
    chat: { type: slack, url: "${UNSET}", token: "${UNSET}" }
    fixtures: { channel: { chat_id: C1, echo: pong } }
