connectors:
  shop:
    command: faulty-mcp
    fixtures:
      calls:
        - { tool: a, expect: {} }
        - { tool: a, expect: { contains: "" } }
        - { tool: a, expect: { not_contains: [] } }
        - { tool: a, expect: { min_items: 0 } }
        - { tool: a, select: "$.orders[*]" }
        - tool: a
          expect:
            equals:
            contains: #42
