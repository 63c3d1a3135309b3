include: [workflows.yaml]
connectors:
  stdio:
    command: [faulty-mcp, banner]
    cwd: package
    env: { CITY: "${CITY:-Tromsø}" }
    protocol: 2025-11-25
    timeout: 60s
    connect_timeout: 2m
    concurrency: 2
    retries: 1
    allow_findings: [stdout-noise]
    publish: true
    monitor: { auto_check: true, schedule: "0 9 * * MON-FRI", timezone: Europe/Oslo, alerts: [ops], also: [lint] }
    fixtures:
      calls:
        - &shipped
          label: AB-77 has shipped
          tool: get_order_status
          args: { order_number: AB-77 }
          expect: { contains: [AB-77, shipped], not_contains: lost }
          capture: { id: $.order.id }
          max_time: 1m
          timeout: 1m
        - { tool: echo, args: { message: "{{id}} {{uuid}} {{timestamp}}" }, expect: { contains: "{{id}}" } }
        - { tool: list_orders, expect: { min_items: 2 } }
        - { tool: env, select: $.CITY, expect: { equals: Tromsø } }
        - { tool: get_order_status, args: { order_number: "" }, expect_error: true, expect: { contains: No such order } }
        - { tool: confirm, respond: { sure: true }, expect: { contains: accept } }
        - { prompt: greet, args: { name: Ada }, test_file: greet.test.js }
        - { resource: "shop://policy", test: "test('refunds', () => expect(res.getText()).to.contain('refund'))" }
  http:
    url: ${SECURE_URL}/mcp
    ca_file: ${CA_FILE}
    transport: http
    headers: { Authorization: Bearer the-shops-token }
    fixtures: { calls: [*shipped] }
  sse:
    url: ${SECURE_URL}/sse
    ca_file: ${CA_FILE}
    transport: sse
    auth: { type: bearer, token: the-shops-token }
    fixtures: { calls: [*shipped] }
