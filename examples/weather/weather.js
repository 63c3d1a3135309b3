/// <reference path="../../types/tool.d.ts" />

async function execute(params, config) {
  if (!config.WEATHER_KEY) return { success: false, error: "WEATHER_KEY is not set" };

  const url = new URL("https://api.weather.example/v1/current");
  url.searchParams.set("city", params.city);

  let response;
  try {
    response = await fetch(url, {
      headers: { Authorization: `Bearer ${config.WEATHER_KEY}` },
      signal: AbortSignal.timeout(5000),
    });
  } catch (error) {
    if (error.name !== "TimeoutError") throw error;
    return { success: false, error: "The weather service did not answer in time" };
  }

  if (response.status === 404) return { success: false, error: `There is no city named ${params.city}` };
  if (!response.ok) return { success: false, error: `The weather service failed with ${response.status}` };

  const { temp, sky } = await response.json().catch(() => ({}));
  if (temp === undefined) return { success: false, error: "The weather service sent no temperature" };

  console.log("Looked up", params.city);
  return { success: true, data: { city: params.city, celsius: temp, sky } };
}
