// Globals that Node has and the sandbox lacks. Using one says so, where a ReferenceError would not.
import { bundle } from "../link";
import { nameClass, notSupported } from "../web/webidl";

function unsupportedClass(name: string, advice: string): object {
  function refuse(): never {
    throw notSupported(name, advice);
  }
  nameClass(refuse, name);
  return refuse;
}

const STREAMS = [
  "ReadableStream",
  "WritableStream",
  "TransformStream",
  "TextEncoderStream",
  "TextDecoderStream",
  "CompressionStream",
  "DecompressionStream",
];

export default bundle(() => ({
  ...Object.fromEntries(STREAMS.map((name) => [name, unsupportedClass(name, "work with whole bodies")])),
  WebSocket: unsupportedClass("WebSocket", "use fetch"),
}));
