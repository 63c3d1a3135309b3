import { useEffect, useState } from "react";
import { pretty } from "../format";
import { isExact } from "../json";
import { Copy } from "./controls";
import { Block } from "./value";

/** As a suite file would have it. The library is loaded at the first use. */
async function asYaml(value: unknown) {
  const { stringify } = await import("yaml");
  return stringify(value, (_, inner: unknown) => (isExact(inner) ? BigInt(inner.rawJSON) : inner));
}

export const CopyYaml = ({ value }: { value: unknown }) => <Copy label="Copy as YAML" value={() => asYaml(value)} />;

export function Yaml({ value }: { value: unknown }) {
  const [source, setSource] = useState("");
  // JSON is YAML too, for when the library cannot be loaded.
  useEffect(() => void asYaml(value).then(setSource, () => setSource(pretty(value))), [pretty(value)]);
  return <Block>{source}</Block>;
}
