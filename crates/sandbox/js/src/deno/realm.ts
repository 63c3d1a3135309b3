// The tool's own global object. It has ECMAScript and `Intl`, and nothing of Deno's.
import { platform } from "./platform";

const vm = platform.process.getBuiltinModule("node:vm");
// Code that `eval` makes in a promise job belongs to no script, so Deno would serve its `import()`.
const codeGeneration = { strings: false, wasm: false };
const realm = vm.createContext(vm.constants.DONT_CONTEXTIFY, { codeGeneration });
// Taken before guest code can replace them.
const { Uint8Array: GuestBytes, ReferenceError: GuestReferenceError } = realm;

function importModuleDynamically(): never {
  throw new GuestReferenceError("There are no modules to import: use the globals");
}

export function evaluate(source: string, filename: string): unknown {
  return vm.runInContext(source, realm, { filename, importModuleDynamically });
}

/** A copy that is an instance of the tool's `Uint8Array`. */
export function toGuestBytes(bytes: Uint8Array): Uint8Array {
  return new GuestBytes(bytes);
}
