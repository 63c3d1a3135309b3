connectors:
  both: { url: "http://127.0.0.1/mcp", command: faulty-mcp }
  neither: { timeout: 5s }
  settings:
    url: shop.example/mcp
    env: { A: b }
    timeout: 30
    concurrency: 0
    protocol: 2025-01-01
    allow_findings: [stdout-nois]
  shell:
    command: cd server && node index.js
    env: { A: "${UNCLOSED" }
    env: {}
    fixtures:
      calls:
        - { tool: a, prompt: b }
        - { label: no target }
        - { resource: "shop://policy", args: { a: 1 } }
        - { tool: a, select: orders, expect_error: yes }
        - { tool: a, args: { id: "{{id}}" }, capture: { id: $.id } }
