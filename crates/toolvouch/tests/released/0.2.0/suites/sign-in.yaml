accounts:
  customer:
    type: password
    grant: password
    client_id: direct
    username: test-customer-1
    password: ${SHOP_PASSWORD}
    scopes: [orders.read]
    issuer: ${ISSUER}
    resource: ${SHOP_URL}
    origins: ["${SHOP_URL}"]
connectors:
  customer:
    url: ${SHOP_URL}
    auth: customer
    fixtures:
      calls: [{ tool: list_orders, expect: { min_items: 1 } }]
      identity: { subject: test-customer-1, claims: { client_id: direct } }
  robot:
    url: ${SHOP_URL}
    auth: { type: client_credentials, client_id: robot, client_secret: robot-secret+/=, token_url: "${ISSUER}/token" }
    fixtures: { calls: [{ tool: list_orders }] }
  signer:
    url: ${SHOP_URL}
    auth: { type: client_credentials, client_id: signer, private_key: "${SIGNING_KEY}" }
    fixtures: { calls: [{ tool: list_orders }] }
  site:
    mint:
      url: ${MINT_URL}/mint
      headers: { X-Api-Key: mint-key-123 }
      body: { user: { id: test-customer-1 } }
      token_path: $.data.jwt
      jwks_url: ${MINT_URL}/keys
    chat:
      type: http
      send: { url: "${SITE_URL}/{{chat_id}}/say", method: PUT, headers: { X-From: checker }, body: "{{text}}", id: $.n }
      read: { url: "${SITE_URL}/{{chat_id}}", method: POST, body: { all: true }, messages: $.messages, text: $.body, id: $.n }
    fixtures:
      identity: { subject: test-customer-1, claims: { aud: shop } }
      widgets: { sign_in_form: { url: "http://127.0.0.1:0/page", click: summary, selector: form, within: 60s } }
      channel: { chat_id: sandbox, send: ping, echo: pong, within: 60s }
