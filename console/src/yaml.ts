import { isExact } from "./json";

/** As a suite file would have it. The library is loaded at the first use. */
export async function asYaml(value: unknown) {
  const { stringify } = await import("yaml");
  return stringify(value, (_, inner: unknown) => (isExact(inner) ? BigInt(inner.rawJSON) : inner));
}
