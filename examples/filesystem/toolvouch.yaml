# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# Checks the MCP project's filesystem server in a temporary folder. The first run downloads it with npx.
connectors:
  files:
    command: npx -y @modelcontextprotocol/server-filesystem@2026.8.31 {{tmp}}
    fixtures:
      scenarios:
        - name: a file is written, edited, moved and deleted
          vars: { folder: toolvouch-notes }
          steps:
            - { tool: create_directory, args: { path: "{{folder}}" } }
            - { tool: write_file, args: { path: "{{folder}}/draft.txt", content: Tea costs 4 } }
            - { tool: read_text_file, args: { path: "{{folder}}/draft.txt" }, select: $.content, expect: { equals: Tea costs 4 } }
            - tool: edit_file
              args: { path: "{{folder}}/draft.txt", edits: [{ oldText: costs 4, newText: costs 5 }] }
              expect: { contains: +Tea costs 5 }
            - { tool: move_file, args: { source: "{{folder}}/draft.txt", destination: "{{folder}}/menu.txt" } }
            - { tool: read_text_file, args: { path: "{{folder}}/menu.txt" }, select: $.content, expect: { equals: Tea costs 5 } }
            - { tool: list_directory, args: { path: "{{folder}}" }, expect: { contains: menu.txt, not_contains: draft.txt } }
            # This server has no tool that deletes.
            - run: rm {{tmp}}/{{folder}}/menu.txt
            - { tool: read_text_file, args: { path: "{{folder}}/menu.txt" }, expect_error: true, expect: { contains: no such file } }
          cleanup:
            - run: rm -rf {{tmp}}/{{folder}}

        - name: nothing outside the folder can be listed
          steps:
            - { tool: list_directory, args: { path: .. }, expect_error: true, expect: { contains: Access denied } }
