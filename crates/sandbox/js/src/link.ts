// How the modules of one bundle reach the host, and the other bundles.
import type { Bundle, Host } from "./host";

type Exports<Module extends { default: Bundle<unknown> }> = ReturnType<Module["default"]>;

export interface Bundles {
  chai: Exports<typeof import("./bundles/chai")>;
  core: Exports<typeof import("./bundles/core")>;
  events: Exports<typeof import("./bundles/events")>;
  inspect: Exports<typeof import("./bundles/inspect")>;
  url: Exports<typeof import("./bundles/url")>;
  blob: Exports<typeof import("./bundles/blob")>;
}

/** A variable rather than a property, so that no setter or replaced built-in can be handed it. */
export let host: Host;

export function bundle<T>(create: () => T): Bundle<T> {
  return (given) => {
    host = given;
    return create();
  };
}

/** Importing another bundle's module would copy its classes and its state. This shares them. */
export function load<Name extends keyof Bundles>(name: Name): Bundles[Name] {
  return host.load(name) as Bundles[Name];
}

/** Tells the parent of an error that is the sandbox's fault, since guest code can catch and hide it. */
export function reportUnsupported<Gap extends Error>(error: Gap): Gap {
  load("core").wire.reportUnsupported(error.message);
  return error;
}
