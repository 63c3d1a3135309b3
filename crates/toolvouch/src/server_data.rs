//! Opens a server's data, for the commands that use it directly.

use std::path::Path;

use secrecy::SecretString;
use toolvouch_engine::files::suite_file;
use toolvouch_service::accounts::local_grants::LocalData;
use toolvouch_service::admin::data::Data;

use crate::cli::Storage;
use crate::error::Error;
use crate::variables;

pub fn local_data() -> LocalData {
    LocalData {
        folder: variables::get("TOOLVOUCH_DATA")
            .map(Into::into)
            .or_else(|| Some(dirs::data_dir()?.join("toolvouch"))),
        key: variables::get("TOOLVOUCH_SECRET_KEY").map(|key| key.trim().into()),
    }
}

pub fn data(storage: &Storage) -> Result<Data, Error> {
    let LocalData { folder, key } = local_data();
    let folder = storage.data.clone().or(folder);
    let folder = folder.ok_or_else(|| {
        Error::usage("This user has no data folder", "Name one with `--data DIR`.")
    })?;
    let old_keys = variables::get("TOOLVOUCH_OLD_SECRET_KEYS").unwrap_or_default();
    Ok(Data {
        database: storage.database.as_deref().filter(|url| !url.is_empty()).map(Into::into),
        key,
        old_keys: old_keys.split(',').map(|key| SecretString::from(key.trim())).collect(),
        ..Data::in_folder(folder)
    })
}

/// A suite that is wrong from the start gets all of its errors, and no server.
pub(crate) fn require_valid(suite: Option<&Path>) -> Result<(), Error> {
    suite.map(|path| suite_file::read(path, &|_| {})).transpose()?;
    Ok(())
}

pub(crate) fn log_to_standard_error(as_json: bool) {
    let log = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    if as_json { log.json().flatten_event(true).init() } else { log.init() }
}
