import { snippetCompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";

const RES_MEMBERS = {
  body: "structured content, or the parsed JSON text, or the plain text",
  "getText()": "all text",
  isError: "whether the tool returned an error",
  content: "a tool's content blocks",
  messages: "a prompt's messages",
  contents: "a resource's contents",
  raw: "the raw result",
  responseTime: "milliseconds",
  "getSize()": "{ body, total } in bytes",
  "getBody()": "body",
  "getIsError()": "isError",
  "getContent()": "content",
  "getMessages()": "messages",
  "getContents()": "contents",
  "getRaw()": "raw",
  "getResponseTime()": "responseTime",
};

const GLOBALS = [
  snippetCompletion('test("${name}", () => {\n\t${}\n});', { label: "test", type: "function" }),
  ...["res", "expect", "assert"].map((label) => ({ label, type: "variable" })),
];

export function completeScript(context: CompletionContext): CompletionResult | null {
  const member = context.matchBefore(/\bres\.\w*/);
  if (member) {
    const options = Object.entries(RES_MEMBERS).map(([label, detail]) => ({ label, detail, type: "property" }));
    return { from: member.from + "res.".length, options, validFor: /^\w*$/ };
  }
  const word = context.matchBefore(/[\w.]+/);
  return word && !word.text.includes(".") ? { from: word.from, options: GLOBALS } : null;
}
