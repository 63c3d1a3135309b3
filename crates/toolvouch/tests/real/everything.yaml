connectors:
  stdio:
    command: mcp-server-everything stdio
    fixtures: &latest
      calls:
        - &sum { tool: get-sum, args: { a: 2, b: 3 }, expect: { equals: The sum of 2 and 3 is 5. } }
        - &refusal { tool: get-sum, args: { a: two }, expect_error: true }
        - &image { tool: get-tiny-image, expect: { contains: MCP logo } }
        - &prompt { prompt: args-prompt, args: { city: Oslo }, expect: { contains: Oslo } }
        - &resource { resource: "demo://resource/dynamic/text/1", expect: { contains: Resource 1 } }
        - { resource: "demo://resource/dynamic/blob/1", expect: { equals: null } }
        - { prompt: resource-prompt, args: { resourceType: Text, resourceId: 1 }, expect: { contains: "id: 1" } }
        - { tool: get-structured-content, args: { location: Chicago }, select: $.temperature, expect: { equals: 36 } }
        - { tool: get-resource-links, args: { count: 2 }, expect: { contains: 2 resource links } }
        - { tool: get-annotated-message, args: { messageType: success, includeImage: true }, expect: { contains: success } }
        - { tool: trigger-long-running-operation, args: { duration: 0.2, steps: 2 }, expect: { contains: completed } }
        - { tool: trigger-elicitation-request, respond: { name: Ada }, expect: { contains: "Name: Ada" } }
        - { tool: trigger-elicitation-request, expect: { contains: declined } }
        - label: a task that asks for input
          tool: simulate-research-query
          args: { topic: python, ambiguous: true }
          respond: { interpretation: snake }
          expect: { contains: [Research Report, snake] }
  http: { url: "${HTTP_URL}", fixtures: *latest }
  sse: { url: "${SSE_URL}", fixtures: *latest }
  first:
    url: ${SSE_URL}
    protocol: 2024-11-05
    fixtures: &older
      calls: [*sum, *refusal, *image, *prompt, *resource]
  second: { url: "${HTTP_URL}", protocol: 2025-03-26, fixtures: *older }
  third: { url: "${HTTP_URL}", protocol: 2025-06-18, fixtures: *older }
