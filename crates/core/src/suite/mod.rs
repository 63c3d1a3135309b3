//! A suite: connectors and their fixtures, as written.

mod account;
mod account_keys;
mod call_request;
mod channel;
mod chat;
mod client_config;
mod code;
mod command_line;
mod config_type;
mod connector;
mod connector_reader;
mod definition;
mod extra_checks;
mod fixtures;
mod http;
mod identities;
mod identity;
mod include;
mod inline_credentials;
mod keys;
mod mock;
mod model_keys;
mod models;
mod monitor;
mod npm;
pub(crate) mod path_syntax;
pub mod placeholders;
mod profile_reader;
pub mod profiles;
mod reader;
pub mod schedule;
mod schema;
mod section;
mod selector;
mod setting_placeholders;
mod source;
mod suite_reader;
mod template;
pub mod vars;
mod widget;

use crate::document::SourceFile;
pub use account::{Account, Auth, GrantType, check_account_name};
pub use call_request::{CallRequest, Completion, Responses};
pub use channel::Channel;
pub use chat::{Chat, ChatKind, ChatRequest, HttpChat};
pub use client_config::{ClientServer, read_client_config};
pub use code::{Code, CodeSource, Runtime, SecretSetting};
pub use config_type::ConfigType;
pub use connector::{ConnectorConfig, DEFAULT_CONNECT_TIMEOUT};
pub use definition::{
    escape_call, identity_accounts, read_account, read_call, read_definition, read_mocks_value,
    step_pointers,
};
pub use extra_checks::{ExtraCheck, ExtraCheckKind};
pub use fixtures::app::{AppCheck, AppStep};
pub use fixtures::ask::Ask;
pub use fixtures::assertion::{Assertion, Expect};
pub use fixtures::capture::{Capture, CaptureSource};
pub use fixtures::expected_call::ExpectedCall;
pub use fixtures::filter::{Filter, Selection};
pub use fixtures::fixture::{Action, ExpectError, Fixture};
pub use fixtures::golden::Golden;
pub use fixtures::paging::Paging;
pub use fixtures::plan::{Plan, PlannedScenario, PlannedStep, Scenario};
pub use fixtures::side_effects::{ExpectedNotifications, ExpectedRequests};
pub use fixtures::table::Row;
pub use fixtures::test_case::TestCase;
pub use fixtures::until::Until;
pub use http::{is_header_name, parse_url};
pub use identities::{ANONYMOUS, OtherIdentity};
pub use identity::{ExpectedIdentity, Mint};
pub use inline_credentials::take_out_credentials;
pub use mock::{Mock, MockAnswer, MockUse, Upstream, fits_request};
pub use models::{DEFAULT_MODEL, Model, Provider, choose_model};
pub use monitor::{Monitor, read_monitor};
pub use npm::NpmSource;
pub use placeholders::UnusableCapture;
use reader::Reader;
pub use reader::{Files, Inputs, Read, parse_duration};
pub use schema::{account_schema, connector_schema, fixtures_schema, json_schema, mocks_schema};
pub use selector::Selector;
pub use source::{CommandSource, Source, Transport, UrlSource};
pub use suite_reader::{Suite, read_suite};
pub use template::{Template, Variables, is_variable_name};
pub use widget::SignInForm;

/// Gives the connector the fixtures of a file that holds nothing else: `{"calls": [...]}`.
pub fn read_fixtures(
    file: &SourceFile,
    inputs: Inputs<'_>,
    connector: &mut ConnectorConfig,
) -> Read<()> {
    Reader::read_with(file, inputs, |reader, root| {
        connector.vars.extend(vars::read(reader, None, &[]));
        fixtures::plan_reader::read_into(reader, root, connector);
    })
}

/// A file that holds a list of mocks, alone or under `mocks`.
pub fn read_mocks(file: &SourceFile) -> Read<Vec<Mock>> {
    Reader::read(file, |reader, root| mock::read_all(reader, root.get("mocks").unwrap_or(root)))
}
