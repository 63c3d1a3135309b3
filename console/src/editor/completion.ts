import { snippetCompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";

const RES = {
  body: "structured content, or else the text as JSON, or else the text",
  "getText()": "all text",
  isError: "the tool refused",
  content: "a tool's content blocks",
  messages: "a prompt's messages",
  contents: "a resource's contents",
  raw: "the result as it was sent",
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
    const options = Object.entries(RES).map(([label, detail]) => ({ label, detail, type: "property" }));
    return { from: member.from + "res.".length, options, validFor: /^\w*$/ };
  }
  const word = context.matchBefore(/[\w.]+/);
  return word && !word.text.includes(".") ? { from: word.from, options: GLOBALS } : null;
}
