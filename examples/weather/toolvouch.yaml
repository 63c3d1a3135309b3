# yaml-language-server: $schema=../../schema/toolvouch.schema.json
#
# A JavaScript tool and a small MCP server. Nothing here needs a network or a download.
connectors:
  weather:
    code_file: weather.js
    description: Current weather for a city
    parameters: { type: object, required: [city], properties: { city: { type: string } } }
    secrets:
      # Sealed: the code sees a placeholder, and only this host would get the key.
      WEATHER_KEY: { value: "${WEATHER_KEY:-only-an-example}", hosts: [api.weather.example] }
    fixtures:
      calls:
        - label: a known city
          tool: weather
          args: { city: Oslo }
          mocks: [{ url: "https://api.weather.example/*city=Oslo", json: { temp: 4, sky: rain } }]
          test_file: tool.test.js

        - label: an unknown city
          tool: weather
          args: { city: Atlantis }
          mocks: [{ url: "https://api.weather.example/*", status: 404 }]
          expect_error: true
          expect: { contains: no city named Atlantis }

        - label: the service is down
          tool: weather
          args: { city: Oslo }
          mocks: [{ url: "https://api.weather.example/*", status: 500, body: Internal Server Error }]
          expect_error: true
          expect: { contains: failed with 500 }

        - label: the service hangs
          tool: weather
          args: { city: Oslo }
          mocks: [{ url: "https://api.weather.example/*", error: timeout }]
          expect_error: true
          expect: { contains: did not answer in time }

  guide:
    command: node guide.mjs
    fixtures:
      calls:
        - { prompt: what_to_wear, args: { city: Oslo }, test_file: prompt.test.js }
        - { resource: "guide://cities", test_file: resource.test.js }
