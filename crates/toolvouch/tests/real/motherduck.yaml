connectors:
  stdio: &stdio
    command: [mcp-server-motherduck, --db-path, ":memory:", --read-write]
    env: { FASTMCP_CHECK_FOR_UPDATES: off }
    fixtures: &queries
      calls:
        - { tool: execute_query, args: { sql: select 40 + 2 as answer }, expect: { contains: [answer, 42] } }
        - { tool: list_databases, expect: { contains: memory } }
        - { tool: execute_query, args: { sql: select nothing }, expect_error: true }
  stdio-pinned: { <<: *stdio, protocol: 2025-11-25 }
  http: { url: "${HTTP_URL}", fixtures: *queries }
  http-pinned: { url: "${SECOND_URL}", protocol: 2025-11-25, fixtures: *queries }
