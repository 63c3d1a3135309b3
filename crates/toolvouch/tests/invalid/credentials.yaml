connectors:
  shop:
    command: faulty-mcp
    fixtures:
      calls:
        - { tool: a, args: { user: { apiKey: hunter2 hunter2 } }, lable: on the same line }
        - { tool: a, args: { notes: [eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.hunter2] } }
        - { tool: a, respond: { password: hunter2 } }
        - { tool: a, args: { token: "{{never_captured}}" } }
        - { tool: a, capture: { id: $.id } }
        - { tool: a, args: { session_id: "{{id}}", authorization: "Bearer {{id}}" } }
