accounts:
  untyped: { scopes: [orders.read] }
  robot: { type: client_credentials, client_secret: hunter2-hunter2, username: robot }
  fixed: { type: bearer }
  "no name": { type: oauth, issuer: login.example.com }
  twice: { type: oauth }
connectors:
  shop:
    url: https://shop.example.com/mcp
    headers: { Authorization: "Bearer ${TOKEN}" }
    auth: robbot
  twice:
    command: server
    auth: { type: oauth }
    mint: { token_path: "$[" }
    fixtures:
      identity: { claims: { password: hunter2-hunter2 } }
