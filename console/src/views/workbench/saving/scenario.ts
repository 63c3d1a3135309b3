/** Turns calls into the steps of a scenario. */

import { asRecord, asText, canonicalJson } from "../../../format";
import { escapeBraces, type Fixture } from "../../connections/fixture-calls";
import type { CompletedCall } from "../calls";
import { expandTemplate } from "../uri-template";
import { fieldName, freeName, mapLeaves, selectorOf, type Leaf } from "./body";
import { fixtureOf } from "./fixture";
import { inputsOf, isDistinctive, namesAnIdentifier, type Link } from "./links";
import type { Captured } from "./proposal";

interface Capture {
  from: number;
  name: string;
  source: NonNullable<Fixture["capture"]>[string];
  /** Known for a capture that a later step uses. */
  value?: unknown;
}

const gives = ({ from, source }: Capture, link: Link) =>
  from === link.from && canonicalJson(source) === canonicalJson(link.source);

function capturesOf(calls: CompletedCall[], links: Link[]) {
  const captures: Capture[] = [];
  function add(from: number, wanted: string, source: Capture["source"]) {
    const capture: Capture = {
      from,
      name: freeName(
        wanted,
        captures.map(({ name }) => name),
      ),
      source,
    };
    captures.push(capture);
    return capture;
  }
  calls.forEach(({ capture = {} }, from) =>
    Object.entries(capture).forEach(([name, source]) => add(from, name, source)),
  );
  for (const link of links) {
    const capture =
      captures.find((capture) => gives(capture, link)) ?? add(link.from, fieldName(link.argument), link.source);
    capture.value = link.value;
  }
  return captures;
}

/** A short value, such as 1, is taken for a capture only in a field that is named like an id, and only if one has it. */
function capturedAt(step: number, captures: Capture[]): Captured {
  const known = captures.filter(({ from, value }) => from <= step && value !== undefined);
  function nameOf({ path, value }: Leaf) {
    const [only, another] = known.filter((capture) => canonicalJson(capture.value) === canonicalJson(value));
    const isSure =
      only && !another && (isDistinctive(value) || (namesAnIdentifier(path) && only.name.endsWith(fieldName(path))));
    return isSure && only.from < step && typeof only.source === "string" ? only.name : undefined;
  }
  return { texts: known.map(({ value }) => asText(value)), nameOf };
}

function linkedUri(made: CompletedCall, nameAt: (leaf: Leaf) => string | undefined) {
  const inputs = asRecord(inputsOf(made));
  if (made.call.resource === made.name) return `{{${nameAt({ path: ["uri"], value: made.name })}}}`;
  // Expanding the template would encode the braces of a placeholder, but it leaves `~` as it is.
  const marked = mapLeaves(inputs, (leaf) => (nameAt(leaf) ? `~~${nameAt(leaf)}~~` : leaf.value));
  return escapeBraces(expandTemplate(made.name, asRecord(marked))).replace(/~~(\w+)~~/g, "{{$1}}");
}

export function stepsOf(calls: CompletedCall[], links: Link[], scriptOf: (made: CompletedCall) => string): Fixture[] {
  const captures = capturesOf(calls, links);
  return calls.map((made, step) => {
    const own = links.filter(({ to }) => to === step);
    function nameAt({ path }: Leaf) {
      const link = own.find(({ argument }) => selectorOf(argument) === selectorOf(path));
      return link && captures.find((capture) => gives(capture, link))?.name;
    }
    const capture = Object.fromEntries(
      captures.filter(({ from }) => from === step).map(({ name, source }) => [name, source]),
    );
    const fixture = fixtureOf({ ...made, capture }, scriptOf(made), undefined, capturedAt(step, captures));
    if (own.length === 0) return fixture;
    if (made.kind === "resource") return { ...fixture, resource: linkedUri(made, nameAt) };
    return {
      ...fixture,
      args: asRecord(mapLeaves(fixture.args, (leaf) => (nameAt(leaf) ? `{{${nameAt(leaf)}}}` : leaf.value))),
    };
  });
}
