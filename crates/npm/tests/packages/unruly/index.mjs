const tool = (execute) => ({ description: "Is hard on its runner", execute });

export const prints = tool(() => {
  process.stdout.write('{"attempt":{"json":"1","hasNext":false}}\nhalf a line');
  Deno.stderr.writeSync(new Uint8Array([255, 10]));
  return "real";
});
export const exits = tool(() => process.exit(3));
export const closesOutput = tool(() => Deno.stdout.close());
export const throwsLater = tool(() => new Promise(() => setTimeout(() => JSON.parse("{"))));
export const throwsText = tool(() => Promise.reject("only text"));
export const chatters = tool(() => {
  for (let line = 0; line < 5000; line++) console.info("line");
});
export const floods = tool(() => {
  for (const block = new Uint8Array(1 << 20); ; ) Deno.stdout.writeSync(block);
});
export const streams = tool(async function* () {
  yield "first";
  yield { last: 1n, half: "\ud83d" };
});
export const returnsText = tool(({ length }) => "é".repeat(length));
export const returnsNesting = tool(() => JSON.parse("[".repeat(500) + "]".repeat(500)));
export const fillsHeap = tool(() => {
  for (const kept = []; ; ) kept.push(new Array(100_000).fill(0.5));
});
export const fillsBuffers = tool(() => Array.from({ length: 30 }, () => new Uint8Array(100 << 20)).length);
