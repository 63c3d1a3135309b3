/** Proposes what a fixture should expect, from the answer that its call got. */

import type { Api } from "../../api/client";
import { asArray, asRecord } from "../../format";
import { readJson } from "../../json";
import { escapeValue, type Fixture } from "../connections/fixture-calls";

const MAX_EQUALS_LENGTH = 2000;
const MAX_CONTAINS_LENGTH = 120;

function textsOf({ result, error }: Api["Called"]): string[] {
  const { content, contents, messages } = asRecord(result);
  const blocks = [...asArray(content), ...asArray(contents), ...asArray(messages).map((one) => asRecord(one).content)];
  const texts = [asRecord(error).message, ...blocks.map((block) => asRecord(block).text)];
  return texts.filter((text) => typeof text === "string");
}

function parsed(text: string): unknown {
  try {
    return readJson(text);
  } catch {
    return text;
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return (Array.isArray(value) ? value : Object.values(asRecord(value))).flatMap(stringsIn);
}

/** Redacted text never matches the real answer, and a suite does not accept `${NAME}` in an expectation. */
const UNUSABLE = /\[redacted\]|\*\*\*|\$\{/;

export function proposeExpectation(response: Api["Called"]): Fixture["expect"] {
  const texts = textsOf(response);
  const body = asRecord(response.result).structuredContent ?? (texts.length ? parsed(texts.join("\n")) : undefined);
  const json = JSON.stringify(body ?? null);
  const isShort = json.length <= MAX_EQUALS_LENGTH;
  if (!response.isError && body != null && body !== "" && isShort && !UNUSABLE.test(json))
    return { equals: escapeValue(body) };
  const start = (text: string) => (text.trim().split("\n")[0]?.split(UNUSABLE)[0] ?? "").slice(0, MAX_CONTAINS_LENGTH);
  const contains = stringsIn(body)
    .map((text) => start(text).toWellFormed().replaceAll("\ufffd", "").trim())
    .find(Boolean);
  return contains ? { contains: escapeValue(contains) } : undefined;
}
