# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# With Node 22: `npm install`, and then `toolvouch check`. toolvouch starts and stops the server.
# `toolvouch check --var bug=NAME` switches on one bug. Each scenario names the bug that it catches.
connectors:
  invoices:
    start: node server.mjs --port {{port}} --mail-url {{upstreams.mail}} --bug {{bug}}
    url: http://127.0.0.1:{{port}}/mcp
    vars: { bug: none }
    headers: { Authorization: "Bearer ${ACME_TOKEN:-acme-example-token}" }
    identities:
      globex: { headers: { Authorization: "Bearer ${GLOBEX_TOKEN:-globex-example-token}" } }
      stranger: { headers: { Authorization: "Bearer ${UNKNOWN_TOKEN:-never-issued-1234}" } }
    upstreams:
      mail: [{ method: POST, url: /send, json: { queued: true } }]
    fixtures:
      scenarios:
        # wrong-total
        - name: "{{quantity}} at {{price}} cents, {{discount}}% off"
          each: totals.csv
          steps:
            - tool: create_invoice
              args:
                recipient: ada@example.com
                item: Teapot
                quantity: "{{quantity}}"
                unit_price_cents: "{{price}}"
                discount_percent: "{{discount}}"
              capture: { id: $.id }
              select: $.total_cents
              expect: { equals: "{{total}}" }
          cleanup: &delete
            - { tool: delete_invoice, args: { id: "{{id}}" } }

        # crash
        - name: an unknown id is refused
          steps:
            - { tool: get_invoice, args: { id: INV-0 }, expect_error: true, expect: { contains: not found } }

        # skipped-row
        - name: paging gives every invoice
          steps:
            - tool: list_invoices
              args: { status: paid, limit: 2 }
              all_pages: { next: $.next_cursor, arg: cursor, items: $.invoices }
              select: $[*].id
              expect: { equals: [INV-1001, INV-1002, INV-1003, INV-1004, INV-1005] }

        # double-send
        - name: an invoice is emailed once
          steps:
            - &create
              tool: create_invoice
              args: { recipient: ada@example.com, item: Teapot, quantity: 2, unit_price_cents: 1500 }
              capture: { id: $.id }
            - label: send it twice at once
              together:
                - { tool: send_invoice, args: { id: "{{id}}" } }
                - { tool: send_invoice, args: { id: "{{id}}" } }
              successes: 1
              expect_requests:
                mail: { count: 1, expect: { subset: { subject: "Invoice {{id}}", total_cents: 3000 } } }
            - { tool: get_invoice, args: { id: "{{id}}" }, expect: { subset: { status: sent } } }
          cleanup: *delete

        # endless-job
        - name: an export finishes
          steps:
            - *create
            - { tool: export_invoice, args: { id: "{{id}}" }, capture: { job: $.id } }
            - tool: get_job
              args: { id: "{{job}}" }
              until: { every: 100ms, for: 3s, fail_if: { select: $.status, expect: { equals: failed } } }
              checks:
                - { select: $.status, expect: { equals: done } }
                - { select: $.file, expect: { equals: "{{id}}.pdf" } }
          cleanup: *delete

        # no-delete
        - name: a deleted invoice is gone
          steps:
            - *create
            - { tool: delete_invoice, args: { id: "{{id}}" } }
            - tool: list_invoices
              args: { status: draft }
              all_pages: { next: $.next_cursor, arg: cursor, items: $.invoices }
              expect: { not_contains: "{{id}}" }
          cleanup: *delete

        # leak
        - name: customers are kept apart
          tags: [access]
          steps:
            - *create
            - label: globex cannot read it
              as: globex
              tool: get_invoice
              args: { id: "{{id}}" }
              expect_error: true
              expect: { contains: not found }
            - label: globex cannot delete it
              as: globex
              tool: delete_invoice
              args: { id: "{{id}}" }
              expect_error: true
              expect: { contains: not found }
            - label: globex lists only its own
              as: globex
              tool: list_invoices
              select: $.invoices[*].customer
              expect: { one_of: [globex] }
            - { label: acme still has it, tool: get_invoice, args: { id: "{{id}}" }, expect: { subset: { customer: acme } } }
          cleanup: *delete

        # any-token
        - name: a valid token is required
          tags: [access]
          steps:
            - { label: no token, as: anonymous, tool: list_invoices, expect_status: 401 }
            - { label: an unknown token, as: stranger, tool: list_invoices, expect_status: 401 }
