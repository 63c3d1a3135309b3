//! Tests through the real binary, each in a folder of its own with a clean environment.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod absences;
mod accounts;
mod call_and_list;
mod call_policy;
mod cancellation;
mod classification;
mod client_capabilities;
mod client_configs;
mod command_line;
mod deno_runtime;
mod detection;
mod docs;
mod endings;
mod expectations;
mod explore;
mod faults;
mod further;
mod harness;
mod installation;
mod javascript;
mod javascript_outcomes;
mod known_good;
mod limits;
mod mutations;
mod node_parity;
mod packages;
mod placeholders;
mod processes;
mod protocol;
mod published_packages;
mod python_sdk;
mod real_servers;
mod refusals;
mod released;
mod reports;
mod saved_files;
mod scripted;
mod scripts;
mod secret_parts;
mod server;
mod sign_in;
mod suite_files;
mod tool_network;
mod unknown_arguments;
