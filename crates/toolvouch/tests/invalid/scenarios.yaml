connectors:
  shop:
    url: http://127.0.0.1:{{prot}}/mcp
    start: faulty-mcp --pids pids --mail {{upstreams.email}}
    vars: { api_key: hunter2, empty: , base: "${BASE}" }
    identities:
      anonymous: { headers: { X-Team: a } }
      same: {}
    upstreams:
      mail: [{ url: "https://mail.example/send" }]
    fixtures:
      calls:
        - { tool: a, as: othr }
        - { tool: a, skip: true }
        - { tool: a, args: { id: "{{id}}" } }
        - { tool: a, each: [] }
        - { tool: a, each: [{ unused: 1 }] }
        - { tool: a, expect: { regex: ".*" } }
        - { tool: a, expect: { regex: "(" } }
        - { tool: a, expect: { at_least: many } }
        - { tool: a, expect: { one_of: [] } }
        - { tool: a, expect: { subset: {} } }
        - { tool: a, expect: { exists: true } }
        - { tool: a, expect: { schema: {} } }
        - { tool: a, expect: { schema: { requried: [id] } } }
        - { tool: a, checks: [] }
        - { tool: a, golden: { ignore: [$] } }
        - { tool: a, until: { every: 1m } }
        - { tool: a, all_pages: { next: $.next, items: $.rows } }
        - { tool: a, expect_status: 404 }
        - { tool: a, expect_notifications: {} }
        - { tool: a, expect_requests: { mial: 1 } }
        - { tool: a, expect_requests: { mail: { url: /sned, count: 0 } } }
        - { together: [{ tool: a }] }
        - { together: [{ tool: a }, { tool: a }], successes: 2 }
        - { run: "a && b" }
        - { restart: true, args: {} }
      scenarios:
        - { name: one, steps: [{ tool: a, capture: { id: $.id } }] }
        - { name: one, steps: [{ tool: a, tags: x }] }
        - { name: empty, steps: [] }
        - { steps: [{ tool: a }] }
