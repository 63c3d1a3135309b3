//! Real packages and small ones of our own, under the real Deno. All traffic goes to servers that a
//! test starts.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod confinement;
mod deno;
mod discovery;
mod execution;
mod installation;
mod network;
mod real;
mod server;
mod support;
