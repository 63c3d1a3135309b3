//! `toolvouch mcp`: the same service as a server's, on data that lasts as long as the process.

use std::path::Path;
use std::time::Duration;

use toolvouch_service::admin::data::Data;
use toolvouch_service::{Config, Service};

use crate::cli::Mcp;
use crate::error::Error;
use crate::{targets, variables};

pub async fn run(arguments: Mcp) -> Result<u8, Error> {
    let suite = match arguments.file.or(arguments.suite) {
        Some(named) => Some(targets::suite_path(&named.to_string_lossy())?),
        None => Some(targets::default_suite(Path::new(""))?).filter(|path| path.exists()),
    };
    crate::server_data::require_valid(suite.as_deref())?;
    crate::server_data::log_to_standard_error(false);
    let folder = tempfile::Builder::new().prefix("toolvouch").tempdir().map_err(Error::System)?;
    let config = Config {
        suite,
        allow_net: arguments.allow_net,
        limits: variables::limits()?,
        local_data: Some(crate::server_data::local_data()),
        has_timers: false,
        ..Config::default()
    };
    let service = Service::open(&Data::in_folder(folder.path().to_owned()), config).await?;
    service.begin_work(None).await?;
    // An output that is closed means that the client has gone, which is how this ends.
    let _ = toolvouch_server::mcp::serve_stdio(service.operator("local", "local")).await;
    service.stop(Duration::ZERO).await;
    Ok(0)
}
