import type { Api } from "../../api/client";
import { escapeRegExp } from "../../format";

const MAX_WORDS = 20;
const PLACEHOLDER = /(<(?:id|path|url|value)>)/;

function patternForWord(word: string) {
  const parts = word.split(PLACEHOLDER);
  return parts
    .map((part, index) => (index % 2 === 0 ? escapeRegExp(part) : part === "<value>" ? ".+" : "\\S+"))
    .join("");
}

/** A pattern for the words that a group's errors share. The group's fingerprint marks the parts that differ. */
export function patternFor({ fingerprint, example }: Api["ErrorGroup"]) {
  // A fingerprint leaves out stack frames, so only its start may match the message.
  for (let words = fingerprint.split(" ").slice(0, MAX_WORDS); words.length > 0; words = words.slice(0, -1)) {
    const hasOwnWords = /\p{L}/u.test(words.join(" ").replace(new RegExp(PLACEHOLDER, "g"), ""));
    const pattern = words.map(patternForWord).join("\\s+");
    if (hasOwnWords && new RegExp(pattern).test(example)) return pattern;
  }
  return escapeRegExp(example.trim().split("\n")[0]?.slice(0, 120) ?? "");
}
