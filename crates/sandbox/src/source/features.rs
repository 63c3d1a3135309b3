//! The features that a tool may not use, and what to use instead.

pub const IMPORT: &str = "import";
pub const REQUIRE: &str = "require";

const NO_MODULES: &str =
    "A tool is one file with no modules: put its helpers in that file, and use the globals";
const NO_FILES: &str = "A tool has no files: pass the data in `params`, or get it with `fetch`";
const NO_DYNAMIC_CODE: &str = "Write the code directly, and read data with `JSON.parse`";
const NO_PROCESS: &str =
    "Read settings and secrets from `config`, the second argument of `execute`";
const NO_PROGRAMS: &str = "A tool cannot start programs or threads: call a service with `fetch`";
const NO_EXPORTS: &str = "Define `execute` at the top level: it needs no export";
const USE_FETCH: &str = "Use `fetch` for HTTP requests";

/// Each feature's name, how a message writes it, and the suggestion.
const FEATURES: [(&str, &str, &str); 16] = [
    (REQUIRE, "require()", NO_MODULES),
    (IMPORT, "import", NO_MODULES),
    ("importScripts", "importScripts()", NO_MODULES),
    ("module", "module", NO_EXPORTS),
    ("exports", "exports", NO_EXPORTS),
    ("eval", "eval()", NO_DYNAMIC_CODE),
    ("Function", "Function()", NO_DYNAMIC_CODE),
    ("WebAssembly", "WebAssembly", "Write the computation in JavaScript"),
    ("process", "process", NO_PROCESS),
    ("Deno", "Deno", NO_PROCESS),
    ("Bun", "Bun", NO_PROCESS),
    ("__dirname", "__dirname", NO_FILES),
    ("__filename", "__filename", NO_FILES),
    ("Worker", "Worker", NO_PROGRAMS),
    ("XMLHttpRequest", "XMLHttpRequest", USE_FETCH),
    ("WebSocket", "WebSocket", USE_FETCH),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Feature {
    pub name: &'static str,
    pub written: &'static str,
    pub suggestion: &'static str,
}

pub fn blocked(name: &str) -> Option<Feature> {
    let &(name, written, suggestion) = FEATURES.iter().find(|(known, ..)| *known == name)?;
    Some(Feature { name, written, suggestion })
}

pub fn module_replacement(module: &str) -> Option<&'static str> {
    let module = module.strip_prefix("node:").unwrap_or(module);
    Some(match module.split('/').next()? {
        "http" | "https" | "http2" | "net" | "tls" | "axios" | "got" | "node-fetch" | "request"
        | "undici" => USE_FETCH,
        "fs" | "path" => NO_FILES,
        "child_process" | "cluster" | "worker_threads" => NO_PROGRAMS,
        "process" | "os" | "dotenv" => NO_PROCESS,
        "vm" => NO_DYNAMIC_CODE,
        "crypto" | "uuid" => {
            "Use the global `crypto`: `randomUUID`, `getRandomValues` and `subtle`"
        }
        "url" | "querystring" => "Use the globals `URL` and `URLSearchParams`",
        "buffer" => "Use the global `Buffer`",
        "timers" => "Use the global `setTimeout`",
        _ => return None,
    })
}
