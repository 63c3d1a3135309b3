//! A suite: connectors and their fixtures, as written.

mod account;
mod account_keys;
mod call_request;
mod channel;
mod chat;
mod client_config;
mod code;
mod config_type;
mod connector;
mod connector_reader;
mod definition;
mod expectation;
mod extra_checks;
mod filter;
mod fixture;
mod fixture_credentials;
mod fixture_mistakes;
mod fixture_reader;
mod http;
mod identity;
mod inline_credentials;
mod keys;
mod mock;
mod monitor;
mod npm;
pub(crate) mod path_syntax;
pub mod placeholders;
mod reader;
mod references;
pub mod schedule;
mod schema;
mod section;
mod selector;
mod source;
mod substitution;
mod template;
mod widget;

use std::path::Path;

use crate::document::SourceFile;
pub use account::{Account, Auth, GrantType, check_account_name};
pub use call_request::{CallRequest, Responses};
pub use channel::Channel;
pub use chat::{Chat, ChatKind, ChatRequest, HttpChat};
pub use client_config::{ClientServer, read_client_config};
pub use code::{Code, CodeSource, Runtime, SecretSetting};
pub use config_type::ConfigType;
pub use connector::{ConnectorConfig, DEFAULT_CONNECT_TIMEOUT};
pub use definition::{
    accounts_in, definitions_in, escape_call, read_account, read_call, read_definition,
    read_mocks_value,
};
pub use extra_checks::{ExtraCheck, ExtraCheckKind};
pub use filter::keep_matching;
pub use fixture::{Expect, ExpectError, Fixture};
pub use http::{is_header_name, parse_url};
pub use identity::{ExpectedIdentity, Mint};
pub use inline_credentials::take_out_credentials;
pub use mock::{Mock, MockAnswer, MockUse};
pub use monitor::{Monitor, read_monitor};
pub use npm::NpmSource;
pub use placeholders::UnusableCapture;
use reader::Reader;
pub use reader::{Read, parse_duration};
pub use references::link_scripts;
pub use schema::{account_schema, connector_schema, fixtures_schema, json_schema, mocks_schema};
pub use selector::Selector;
pub use source::{CommandSource, Source, Transport, UrlSource};
pub use template::{Template, Variables, is_variable_name};
pub use widget::SignInForm;

/// Relative paths in the suite start at `folder`.
pub fn read_suite(file: &SourceFile, folder: &Path) -> Read<Vec<ConnectorConfig>> {
    Reader::read(file, |reader, root| connector_reader::read_all(reader, root, folder))
}

/// A file that holds a fixtures object alone: `{"calls": [...]}`.
pub fn read_fixtures(
    file: &SourceFile,
    is_for_code: bool,
) -> Read<(Vec<Fixture>, Vec<ExtraCheck>)> {
    Reader::read(file, |reader, root| {
        (fixture_reader::read_all(reader, root, is_for_code), extra_checks::read_all(reader, root))
    })
}

/// A file that holds a list of mocks, alone or under `mocks`.
pub fn read_mocks(file: &SourceFile) -> Read<Vec<Mock>> {
    Reader::read(file, |reader, root| mock::read_all(reader, root.get("mocks").unwrap_or(root)))
}
