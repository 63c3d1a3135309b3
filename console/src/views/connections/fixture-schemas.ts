/** The forms for the keys that most fixtures have. Any other key gets a JSON field. */

import type { Schema } from "../../form/schema";

const string = (description?: string) => ({ type: "string", description });
const object = (properties: Schema, rest?: Schema) => ({ type: "object", properties, ...rest });

const call = (kind: string) =>
  object(
    {
      [kind]: string(),
      label: string(),
      args: { type: "object" },
      expect: object({
        contains: { anyOf: [string(), { type: "array", items: string() }] },
        equals: {},
        min_items: { type: "integer" },
      }),
      expect_error: { anyOf: [{ type: "boolean" }, string()] },
      test: { ...string("A Chai script."), contentMediaType: "text/javascript" },
    },
    { title: kind, required: [kind] },
  );

export const CALL_SCHEMA = {
  anyOf: [...["tool", "prompt", "resource"].map(call), { type: "object", title: "other step" }],
};

export const OTHER_CHECKS_SCHEMA = object({
  identity: object(
    { subject: string() },
    { description: "The subject for which the identity provider must issue a token." },
  ),
  widgets: object(
    { sign_in_form: { anyOf: [{ type: "boolean" }, { type: "object" }] } },
    { description: "Whether a visitor is shown a sign-in form." },
  ),
  channel: object(
    { chat_id: string(), echo: string(), send: string() },
    { required: ["chat_id", "echo"], description: "Whether a message to the sandbox chat gets a reply." },
  ),
});
