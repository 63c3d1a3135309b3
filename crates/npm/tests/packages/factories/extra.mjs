export { later } from "./index.mjs";

export const deep = { description: "Is on a subpath", execute: () => "deep" };
export const plain = { description: "Has a name that the main module took", execute: () => "the other plain" };
