// A sound JavaScript tool. Each `// finds RULE: CODE` is a planted bug: that code, in the place of the next line.

async function execute(params, config) {
  // finds tool-crash: const key = config.API_KEY.trim();
  const key = config.API_KEY;
  // finds unnamed-secret: if (!key) return { error: "Something went wrong" };
  if (!key) return { error: "API_KEY is missing" };
  // finds tool-crash: const city = decodeURIComponent(params.city);
  const city = encodeURIComponent(params.city.slice(0, 100));
  // finds no-request-timeout: const options = {};
  const options = { signal: AbortSignal.timeout(5000) };
  // finds leaked-secret: console.log("Asking", `https://weather.example/${city}?key=${key}`.slice(-60));
  console.log("Asking");

  let response;
  try {
    response = await fetch(`https://weather.example/now?city=${city}`, { ...options, headers: { "x-key": key } });
  } catch (error) {
    // finds false-success: if (error.name === "TimeoutError") return { celsius: 0 };
    if (error.name === "TimeoutError") return { error: "The weather service is slow" };
    // finds tool-crash: return { error: error.response.status };
    return { error: `The weather service cannot be reached: ${error.message}` };
  }
  // finds leaked-secret: if (response.status === 401) return { error: `The key ${key} was refused` };
  if (response.status === 401) return { error: "API_KEY was refused" };
  // finds false-success: if (response.status === 404) return { celsius: null };
  if (response.status === 404) return { error: "No such city" };
  // finds tool-crash: if (response.status === 429) return { error: response.headers.get("retry-after").trim() };
  if (response.status === 429) return { error: "Too many requests" };
  // finds false-success: if (!response.ok) return { success: true, data: await response.json() };
  if (!response.ok) return { error: `The weather service answered ${response.status}` };
  // finds tool-crash: const body = await response.json();
  const body = await response.json().catch(() => null);
  return body ? { celsius: body.celsius } : { error: "The weather service sent no JSON" };
}
