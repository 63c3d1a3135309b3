// Lines of JSON to and from the parent. Ours start with a mark, which tells them from what a package prints.

// Taken before any package can replace them.
const write = Deno.stdout.writeSync.bind(Deno.stdout);
const read = Deno.stdin.readSync.bind(Deno.stdin);
const { parse, stringify } = JSON;
const encoder = new TextEncoder();

/** The parent sends a line only when one is awaited, so a read never takes in the start of the next. */
export function receive() {
  const [decoder, buffer] = [new TextDecoder(), new Uint8Array(65536)];
  let line = "";
  for (let length = read(buffer); length !== null; length = read(buffer)) {
    line += decoder.decode(buffer.subarray(0, length), { stream: true });
    if (buffer[length - 1] === 10) return line;
  }
  return Deno.exit(0);
}

/** @type {Job} */
export const job = parse(receive());

/** @param {string} type @param {unknown} [body] */
export function send(type, body = null) {
  let bytes = encoder.encode(`\n${job.mark}${stringify({ [type]: body })}\n`);
  while (bytes.length > 0) bytes = bytes.subarray(write(bytes));
}

/** @param {unknown} thrown @returns {Thrown} */
export function explain(thrown) {
  try {
    const { name, message, stack, cause } = Object(thrown);
    if (typeof message !== "string") {
      return { type: "Error", message: cut(typeof thrown === "string" ? thrown : (stringify(thrown) ?? String(thrown))) };
    }
    const reason = typeof cause?.message === "string" && !message.includes(cause.message) ? `: ${cause.message}` : "";
    return {
      type: typeof name === "string" ? cut(name) : "Error",
      // Deno advises a flag that a user of ours cannot pass.
      message: cut(message + reason).replace(/, run again with the --allow-\w+ flag/, ", which toolvouch does not allow for any package"),
      stack: typeof stack === "string" ? cut(stack) : undefined,
    };
  } catch {
    return { type: "Error", message: "The package threw a value that cannot be read" };
  }
}

/** @param {string} text */
const cut = (text) => text.slice(0, 65536);
