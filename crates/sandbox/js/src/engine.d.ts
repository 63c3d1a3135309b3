// What QuickJS-ng has beyond ECMAScript.

declare class DOMException extends Error {
  constructor(message?: string, name?: string);
  readonly code: number;
}
