# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# Checks the MCP project's memory server with a temporary file. The first run downloads it with npx.
connectors:
  memory:
    command: npx -y @modelcontextprotocol/server-memory@2026.8.31
    env: { MEMORY_FILE_PATH: "{{tmp}}/memory.jsonl" }
    fixtures:
      scenarios:
        - name: a person is remembered, changed and forgotten
          steps:
            - tool: create_entities
              args: { entities: [{ name: "Ada {{uuid}}", entityType: person, observations: [Drinks tea] }] }
              capture: { name: "$.entities[0].name" }
              expect_notifications: { resource_updated: "memory://knowledge-graph" }
            - tool: open_nodes
              args: { names: ["{{name}}"] }
              expect: { subset: { entities: [{ name: "{{name}}", observations: [Drinks tea] }] } }
            - tool: add_observations
              args: { observations: [{ entityName: "{{name}}", contents: [Lives in Oslo] }] }
            - restart: true
            - label: the change survives a restart
              tool: open_nodes
              args: { names: ["{{name}}"] }
              select: $.entities[0].observations
              expect: { equals: [Drinks tea, Lives in Oslo] }
            - { tool: delete_entities, args: { entityNames: ["{{name}}"] } }
            - { tool: search_nodes, args: { query: "{{name}}" }, select: $.entities, expect: { max_items: 0 } }
          cleanup:
            - { tool: delete_entities, args: { entityNames: ["{{name}}"] } }
