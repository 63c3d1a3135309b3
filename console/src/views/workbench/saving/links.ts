/** Finds the arguments of a call that an earlier answer gave. */

import { asRecord, asText, canonicalJson } from "../../../format";
import { isRawJson } from "../../../json";
import type { JsonPath } from "../../../ui/data-display";
import { escapeValue } from "../../connections/fixture-calls";
import type { CompletedCall } from "../calls";
import { bodyOf, fieldName, leavesOf, regexFor, selectorOf, UNUSABLE, wholeWord, type Leaf } from "./body";

/** An argument, and the part of an earlier answer that has the same value. */
export interface Link {
  id: string;
  /** The index of the call that answered, and of the call that sent the value. */
  from: number;
  to: number;
  argument: JsonPath;
  value: unknown;
  source: string | { regex: string };
  /** Otherwise, the values may be the same by chance. */
  isLikely: boolean;
}

const IDENTIFIER = /^(id|uuid|key|slug|cursor|token|number|ref|reference|handle|uri|url|sku)$/;
const VERB = /^(get|list|create|add|new|update|set|delete|remove|find|search|read|by|in|to)$/;

/** In lower case, and in the singular. */
const wordsOf = (name: string) =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase().replace(/(?<=..)s$/, ""));

const pathWords = (path: JsonPath) => wordsOf(path.filter((key) => typeof key === "string").join(" "));
const nounsOf = ({ name }: CompletedCall) => wordsOf(name).filter((word) => !VERB.test(word));

export const namesAnIdentifier = (path: JsonPath) => IDENTIFIER.test(pathWords(path).at(-1) ?? "");

/** Too long and too irregular to be in two places by chance. A date is long, but it is typed as often as copied. */
export function isDistinctive(value: unknown) {
  const text = asText(value);
  if (/\s|^\d{4}-\d\d-\d\d|^[\d.-]*0000$/.test(text)) return false;
  return text.length >= 20 || (text.length >= 8 && /\d/.test(text));
}

/** The values that were typed for a call. Those of a resource are its template's variables, or else its URI. */
export function inputsOf({ kind, name, call, values }: CompletedCall): unknown {
  if (kind !== "resource") return call.args ?? {};
  return call.resource === name ? { uri: name } : values;
}

/** `note_id` fits the `id` that `create_note` gave, but not the one that `create_user` gave. */
function fitsByName(argument: JsonPath, target: CompletedCall, field: string[], source: CompletedCall) {
  const words = pathWords(argument);
  if (!namesAnIdentifier(argument) || !IDENTIFIER.test(field.at(-1) ?? "")) return false;
  const named = wordsOf(fieldName(argument)).slice(0, -1);
  const wanted = named.length > 0 ? named : [...words.slice(0, -1), ...nounsOf(target)];
  const qualifiers = field.slice(0, -1).filter((word) => !/^(data|item|result|row|next)$/.test(word));
  const offered = qualifiers.length > 0 ? qualifiers : nounsOf(source);
  return wanted.length === 0 || offered.length === 0 || wanted.some((word) => offered.includes(word));
}

interface Place {
  source: Link["source"];
  words: string[];
}

function placesOf(value: unknown, leaves: Leaf[], needsType: boolean): Place[] {
  const text = asText(value);
  return leaves.flatMap((leaf): Place[] => {
    const isSame = asText(leaf.value) === text && (!needsType || typeof leaf.value === typeof value);
    if (isSame) return [{ source: escapeValue(selectorOf(leaf.path)), words: pathWords(leaf.path) }];
    const prose = leaf.path.length === 0 && typeof leaf.value === "string" ? leaf.value : "";
    const regex = prose.includes(text) && regexFor(prose, text);
    if (!regex) return [];
    const before = prose.slice(0, prose.search(wholeWord(text))).replace(/#$/, " number");
    return [{ source: { regex }, words: wordsOf(before.slice(-80)).slice(-1) }];
  });
}

const isLinkable = (value: unknown) =>
  (typeof value === "string" && value !== "" && !UNUSABLE.test(value)) || typeof value === "number" || isRawJson(value);

export function findLinks(calls: CompletedCall[]): Link[] {
  const answers = calls.map(({ response }) => (response.isError ? [] : leavesOf(bodyOf(response))));
  const inputs = calls.map((made) => leavesOf(inputsOf(made)));

  function bestLink(target: CompletedCall, to: number, { path, value }: Leaf) {
    const text = asText(value);
    const isTemplate = target.kind === "resource" && target.call.resource !== target.name;
    // A capture is put into a URI as it is, with no encoding.
    if (!isLinkable(value) || (isTemplate && encodeURIComponent(text) !== text)) return [];
    const isOwn = (input: Leaf) =>
      asText(input.value) === text && (isDistinctive(value) || fieldName(input.path) === fieldName(path));
    const candidates = calls.slice(0, to).flatMap((source, from) => {
      // An answer that repeats what was sent did not make that value.
      if (
        inputs
          .slice(isDistinctive(value) ? 0 : from, from + 1)
          .flat()
          .some(isOwn)
      )
        return [];
      const isPicked = (place: Place) =>
        Object.entries(asRecord(source.capture)).some(
          ([name, picked]) =>
            canonicalJson(picked) === canonicalJson(place.source) &&
            (name === fieldName(path) || namesAnIdentifier(path)),
        );
      return placesOf(value, answers[from] ?? [], target.kind === "tool").map((place) => {
        const rank = 2 * Number(isPicked(place)) + Number(fitsByName(path, target, place.words, source));
        const id = `${target.id} ${selectorOf(path)}`;
        const isLikely = rank > 0 || isDistinctive(value);
        return { rank, link: { id, from, to, argument: path, value, source: place.source, isLikely } };
      });
    });
    // Of equal candidates, the first is the call that made the value.
    return candidates
      .toSorted((a, b) => b.rank - a.rank)
      .slice(0, 1)
      .map(({ link }) => link);
  }
  return calls.flatMap((target, to) => (inputs[to] ?? []).flatMap((input) => bestLink(target, to, input)));
}
