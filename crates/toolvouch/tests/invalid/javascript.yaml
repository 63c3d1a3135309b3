connectors:
  server:
    command: faulty-mcp
    secrets: { KEY: hunter2hunter2 }
    fixtures:
      calls:
        - { tool: a, mocks: [] }
        - { tool: a, test: x, test_file: y.js }
  tool:
    code_file: tool.js
    parameters: { city: { type: string } }
    allow_net: ["http://db.internal"]
    secrets:
      SEALED: { value: hunter2hunter2, hosts: [] }
    fixtures:
      calls:
        - tool: tool
          capture: { id: $.id }
          mocks:
            - { url: "*", statos: 404 }
            - { url: "*", error: network, status: 500 }
        - { tool: tool, expect: { not_contains: "{{idd}}" } }
