//! Gives a job its test account.

use std::sync::Arc;

use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::suite::{self, Auth, Variables};
use toolvouch_engine::SetupError;
use toolvouch_engine::accounts::AccountContext;

use super::grants::DatabaseGrantStore;
use crate::connectors::suite_state::LoadedSuite;
use crate::secrets::vault::ConnectorVariables;
use crate::{Caller, Error};

/// Fills `auth` in, if it only names a saved account. `variables` are the connector's.
pub fn supply(
    caller: &Caller,
    suite: &LoadedSuite,
    variables: &ConnectorVariables,
    auth: &mut Auth,
    inline_owner: Option<String>,
) -> Result<AccountContext, SetupError> {
    let name = &auth.name;
    let vault = &variables.vault;
    let service = &caller.service;
    if let Some(data) = &service.local_data {
        return Ok(
            data.account_context(name, service.suite.as_ref().map(|suite| suite.path.as_path()))
        );
    }
    let saved = vault.accounts.get(name);
    // The suite's accounts read the server's own environment, so they are for its own connectors.
    if suite.accounts.contains_key(name) && variables.local.is_none() {
        return Err(SetupError::new(
            format!(
                "The account `{name}` belongs to the server's suite file, and this connector does not"
            ),
            "Put the connector in that file, or use an account with a different name.",
        ));
    }
    if auth.account.is_some() && saved.is_some() {
        return Err(SetupError::new(
            format!(
                "The connector declares an account `{name}`, and a saved account has the same name"
            ),
            "Rename one of them, or delete the saved one.",
        ));
    }
    let mut owner = inline_owner;
    if let Some(definition) = saved {
        let definition = json::read_own(definition).unwrap_or(Value::Bool(false));
        auth.account = suite::read_account(name, &definition).map_err(|problems| {
            SetupError::new(
                format!("The account `{name}` is no longer valid. {}", Error::from(problems)),
                "Save it again.",
            )
        })?;
        owner = Some(super::view::as_owner(name));
    }
    let own_variables =
        Some(Arc::new(ConnectorVariables { account: owner, ..variables.clone() })
            as Arc<dyn Variables>);
    let grants = DatabaseGrantStore {
        service: service.clone(),
        workspace: caller.workspace.clone(),
        account: name.clone(),
        connector: variables.connector.clone(),
    };
    let generated = vault
        .logins
        .get(name)
        .cloned()
        .ok_or_else(|| format!("Ask an admin to generate one with `POST /api/test-accounts/{name}/password`, and set it at the service."));
    Ok(AccountContext { grants: Arc::new(grants), variables: own_variables, generated })
}
