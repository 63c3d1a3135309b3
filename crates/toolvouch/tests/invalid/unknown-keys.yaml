connectors:
  sound:
    command: faulty-mcp --pids pids
  shop:
    ulr: https://shop.example/mcp
    header:
      X-Key: hunter2hunter2
    auht: customer
    fixtures:
      calls:
        - tool: get_order_status
          expect: { contain: shipped }
        - { tool: list_orders, contains: AB-77 }
