# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# Checks the MCP project's reference server. The first run downloads it with npx.
connectors:
  everything:
    command: npx -y @modelcontextprotocol/server-everything@2026.8.31 stdio
    fixtures:
      calls:
        - label: adds two numbers
          tool: get-sum
          args: { a: 2, b: 3 }
          expect: { contains: is 5 }

        - label: refuses text for a number
          tool: get-sum
          args: { a: two, b: 3 }
          expect_error: true

        - label: reports the weather as data
          tool: get-structured-content
          args: { location: Chicago }
          select: $.temperature
          expect: { equals: 36 }
          capture: { conditions: $.conditions }

        - label: echoes what it said before
          tool: echo
          args: { message: "{{conditions}}" }
          expect: { equals: "Echo: {{conditions}}" }

        - label: asks for a name, and uses it
          tool: trigger-elicitation-request
          respond: { name: Ada }
          expect: { contains: "Name: Ada" }

        - prompt: args-prompt
          args: { city: Oslo }
          expect: { contains: Oslo }

        - resource: demo://resource/static/document/architecture.md
          expect: { contains: Architecture }
