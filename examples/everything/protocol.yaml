# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# Sampling, roots, progress, completion and tasks, on the MCP project's reference server: `toolvouch check protocol.yaml`.
connectors:
  everything:
    command: npx -y @modelcontextprotocol/server-everything@2026.8.31 stdio
    roots: ["{{tmp}}"]
    fixtures:
      calls:
        - label: asks the model, and uses its answer
          tool: trigger-sampling-request
          args: { prompt: What is the capital of Norway? }
          sample: It is Oslo.
          expect: { contains: It is Oslo. }

        - label: sees the root
          tool: get-roots-list
          expect: { contains: [1 total, "{{tmp}}"] }

        - label: reports its progress
          tool: trigger-long-running-operation
          args: { duration: 0.3, steps: 3 }
          expect_notifications: { progress: 3 }
          expect: { contains: completed }

        - label: completes a department
          complete: { prompt: completable-prompt, argument: department, value: En }
          select: $.values
          expect: { equals: [Engineering] }

        - label: completes a name from that department
          complete: { prompt: completable-prompt, argument: name, value: A }
          args: { department: Engineering }
          select: $.values
          expect: { equals: [Alice] }

        - label: completes a template's argument
          complete: { resource: "demo://resource/dynamic/text/{resourceId}", argument: resourceId, value: "7" }
          select: $.values
          expect: { equals: ["7"] }

        - label: a task runs to its end
          tool: simulate-research-query
          args: { topic: tea }
          expect: { regex: "^# Research Report: tea" }
