const inputSchema = { type: "object", properties: {} };
const tool = (description, execute) => ({ description, inputSchema, execute });

async function ask(key) {
  return fetch("https://rates.example/latest", { headers: { authorization: `Bearer ${key}` } });
}

function requireKey() {
  if (!process.env.RATES_API_KEY) throw new Error("RATES_API_KEY is not set");
  return process.env.RATES_API_KEY;
}

async function read(response) {
  if (!response.ok) throw new Error(`The service answered ${response.status}`);
  return response.json().catch(() => ({ error: "The service sent no JSON" }));
}

export const ignoresStatus = tool("false-success", async () => {
  const response = await ask(requireKey());
  return response.ok ? read(response) : { rates: [] };
});

export const leaksKey = tool("leaked-secret", async () => {
  const response = await ask(requireKey());
  if (response.status === 401) throw new Error(`The key ${process.env.RATES_API_KEY} was refused`);
  return read(response);
});

export const twin = tool("", async () => read(await ask(requireKey())));
