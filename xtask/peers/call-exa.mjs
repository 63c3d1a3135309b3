import { webSearch } from "@exalabs/ai-sdk";

try {
  await webSearch().execute({ query: "test" }, {});
} catch (error) {
  console.log(error.message);
}
