connectors:
  files:
    command: [mcp-server-filesystem, ./data]
    fixtures:
      calls:
        - { tool: read_text_file, args: { path: hello.txt }, expect: { contains: Hello there } }
        - { tool: write_file, args: { path: new.txt, content: Fresh } }
        - { tool: list_directory, args: { path: . }, expect: { contains: [hello.txt, new.txt] } }
        - { tool: read_text_file, args: { path: ../toolvouch.yaml }, expect_error: true, expect: { contains: Access denied } }
