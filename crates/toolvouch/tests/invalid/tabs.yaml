connectors:
  shop:
	command: faulty-mcp
