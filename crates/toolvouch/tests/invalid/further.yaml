connectors:
  empty:
    fixtures: { widgets: {}, channel: { chat_id: sandbox, echo: "" } }
  page:
    headers: { X-Trace: on }
    fixtures:
      widgets:
        sign_in_form:
          url: https://shop.example/chat?token=hunter2
  matrix:
    chat: { type: matrix, token: hunter2 }
    fixtures: { channel: { echo: pong }, widgets: { sign_in_form: false } }
  plain:
    chat:
      type: http
      send: { url: "https://chat.example/{{chat}}" }
      read: { url: chat.example }
    fixtures: { channel: { chat_id: sandbox, echo: pong } }
