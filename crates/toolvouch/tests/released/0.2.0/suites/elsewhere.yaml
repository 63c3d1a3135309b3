models:
  default:
    provider: openai
    model: small
    base_url: ${UNSET}
    api_key: ${UNSET}
    temperature: 0
    max_tokens: 500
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
  audience:
    url: ${UNSET}
    auth: { type: client_credentials, client_id: robot, client_secret: "${UNSET}", extra_params: { audience: orders } }
  replayed:
    mock: absent.jsonl
  keyed:
    code: const execute = () => 1
    secrets: { KEY: "${UNSET}", OTHER: "${UNSET}" }
    fixtures: { calls: [{ tool: keyed, mock_keys: [KEY], mocks: [] }] }
  started:
    start: node server.mjs --port {{port}} --mail {{upstreams.mail}} --key ${UNSET}
    url: http://127.0.0.1:{{port}}/mcp
    identities:
      other: { headers: { Authorization: "Bearer ${UNSET}" } }
    upstreams:
      mail: [{ method: POST, url: /send, json: { queued: true } }]
    fixtures:
      calls:
        - { tool: list, all_pages: { next: $.next, arg: cursor, items: $.rows }, golden: { ignore: [$.at] } }
        - { tool: list, as: other, expect_status: 401 }
        - { tool: summarise, sample: It is short }
        - { together: [{ tool: send }, { tool: send }], successes: 1 }
        - { complete: { prompt: greet, argument: name, value: A } }
        - tool: send
          expect_requests: { mail: { count: 1 } }
          expect_notifications: { progress: 1, log: true, list_changed: [tools], resource_updated: ["shop://policy"] }
        - { tool: show, app: { steps: [{ fill: Amount, with: "20" }], expect_calls: [save] } }
      asks:
        - ask: Where is my order?
          system: Be brief
          expect_calls: [list]
          allow_calls: [send]
          never_calls: [remove]
          tries: 2
          min_pass_rate: 0.5
          max_turns: 4
