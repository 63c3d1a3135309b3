connectors:
  workflows:
    command: faulty-mcp
    env_file: workflows.env
    roots: ["{{tmp}}"]
    env: { SHOP_KEY: "${SHOP_KEY:-only-for-tests-77}" }
    vars: { order: AB-77 }
    fixtures:
      setup:
        - { run: [node, --version], capture: { major: { regex: '^v(\d+)' } } }
      calls:
        - { tool: env, select: $.CITY, expect: { one_of: [Bergen, Oslo], exists: true } }
        - { tool: echo, args: { message: "{{word}}" }, expect: { contains: "{{word}}" }, each: { csv: "word\ntea\ncake" } }
        - { tool: echo, args: { message: a, token: b }, unknown_args: true, not_secret: [token], tags: [odd] }
        - { tool: echo, skip: It needs a message }
      scenarios:
        - name: an order ships
          isolated: true
          steps:
            - tool: get_order_status
              args: { order_number: "{{order}}" }
              until: { every: 100ms, for: 30s, repeatable: true, fail_if: { contains: lost } }
              expect: { regex: shipped, no_secrets: true }
              checks:
                - { select: $.order, expect: { schema: { type: object } } }
            - restart: true
            - together:
                - { tool: list_orders, expect: { max_items: 100 } }
                - { tool: list_orders }
          cleanup:
            - { tool: echo, args: { message: "{{major}}" } }
  typed:
    code: "const execute = () => ({ total: 12, unit: 'cups' })"
    runtime: quickjs
    read_only: true
    fixtures:
      calls:
        - { tool: typed, select: $.total, expect: { at_least: 10, at_most: 20 } }
        - { tool: typed, expect: { subset: { unit: cups } } }
