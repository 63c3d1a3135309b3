import { useEffect, useState } from "react";
import { prettyJson } from "../format";
import { isRawJson } from "../json";
import { CopyButton } from "./controls";
import { CodeBlock } from "./data-display";

/** Formats a value for a suite file. The library is loaded on first use. */
async function toYaml(value: unknown) {
  const { stringify } = await import("yaml");
  return stringify(value, (_, inner: unknown) => (isRawJson(inner) ? BigInt(inner.rawJSON) : inner));
}

export const CopyYamlButton = ({ value }: { value: unknown }) => (
  <CopyButton label="Copy as YAML" value={() => toYaml(value)} />
);

export function YamlBlock({ value }: { value: unknown }) {
  const [source, setSource] = useState("");
  // If the library fails to load, show JSON, which is also valid YAML.
  useEffect(() => void toYaml(value).then(setSource, () => setSource(prettyJson(value))), [prettyJson(value)]);
  return <CodeBlock>{source}</CodeBlock>;
}
