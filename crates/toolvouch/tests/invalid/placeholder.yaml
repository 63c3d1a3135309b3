connectors:
  shop:
    fixtures:
      calls:
        - tool: a
          args:
            id: {{id}}
