async function execute(params, config) {
  const headers = { Authorization: `Bearer ${config.KEY}` };
  const response = await fetch(`https://shop.example/orders/${params.id}`, { headers });
  if (!response.ok) return { success: false, error: await response.text() };
  return { order: await response.json(), region: response.headers.get("region") };
}
