//! The connectors of `--suite`, which follow their file. They run as the file has them. The store
//! gets a copy of each change, with no credentials, so that they have versions and logs like any
//! other.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use toolvouch_core::analysis::drift::LOCK_FILE;
use toolvouch_core::suite::{self, ConnectorConfig};
use toolvouch_engine::files::lock_file;
use toolvouch_engine::files::suite_file::{self, SuiteError, SuiteFile};
use toolvouch_engine::files::variables::{ENV_FILE, LocalVariables};

use super::origin::Origin;
use super::suite_state::{LoadedSuite, Stamp};
use super::version_store::{self, NewVersion, Placement};
use crate::admin::workspaces::DEFAULT;
use crate::inspect::project::{Loaded, Project};
use crate::{Caller, Result, Service, Time};

fn stamp(path: &Path) -> Stamp {
    (
        path.to_owned(),
        path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len()))),
    )
}

/// With each connector's definition.
type Read = std::result::Result<(LoadedSuite, Vec<(ConnectorConfig, Value)>), String>;

fn load(path: &Path, on_read: &dyn Fn(&Path)) -> Read {
    let SuiteFile { connectors, accounts, folder, variables: used } =
        suite_file::read(path, on_read).map_err(|error| error.to_string())?;
    let mut variables = LocalVariables::default();
    if !used.is_empty() {
        let env_file = folder.join(ENV_FILE);
        on_read(&env_file);
        variables = variables
            .with_env_file_in(&folder, &used)
            .map_err(|error| SuiteError::Unreadable(env_file, error).to_string())?;
    }
    on_read(&path.with_file_name(LOCK_FILE));
    let lock = lock_file::beside(path).map_err(|error| error.to_string())?;
    let loaded = LoadedSuite {
        baselines: lock.connectors.into_iter().map(|(name, it)| (name, it.into())).collect(),
        accounts: accounts.into_iter().collect(),
        variables,
        ..LoadedSuite::default()
    };
    Ok((loaded, connectors))
}

fn load_project(project: &dyn Project, on_read: &dyn Fn(&Path)) -> Read {
    let Loaded { connectors, accounts } = project.load(on_read).map_err(|error| error.message)?;
    let jobs = connectors.iter().map(|(job, _)| (job.connector.name.clone(), job.clone()));
    let loaded = LoadedSuite {
        jobs: jobs.collect(),
        accounts: accounts.into_iter().collect(),
        ..LoadedSuite::default()
    };
    Ok((loaded, connectors.into_iter().map(|(job, written)| (job.connector, written)).collect()))
}

impl Service {
    /// Reads the file again if it has changed. It writes, so the caller must hold no transaction.
    pub(crate) async fn current_suite(self: &Arc<Self>) -> Result<Arc<LoadedSuite>> {
        let Some(followed) = &self.suite else { return Ok(Arc::default()) };
        let mut state = followed.state.lock().await;
        let (stamps, current) = &*state;
        if !stamps.is_empty() && stamps.iter().all(|old| stamp(&old.0) == *old) {
            return Ok(current.clone());
        }
        let (read, stamps) = {
            let stamps = RefCell::new(vec![stamp(&followed.path)]);
            let on_read = |path: &Path| stamps.borrow_mut().push(stamp(path));
            let read = match &self.inspection {
                Some(inspection) => load_project(&*inspection.project, &on_read),
                None => load(&followed.path, &on_read),
            };
            (read, stamps.into_inner())
        };
        let loaded = match read {
            Ok((loaded, connectors)) => {
                let has_changed = |(name, new): &(&String, &Value)| {
                    current.accounts.get(*name).is_some_and(|old| old != *new)
                };
                let changed: Vec<_> = loaded
                    .accounts
                    .iter()
                    .filter(has_changed)
                    .map(|(name, _)| name.as_str())
                    .collect();
                self.store_suite(&connectors, &changed).await?;
                let by_name = connectors.into_iter().map(|(it, _)| (it.name.clone(), it));
                LoadedSuite { connectors: by_name.collect(), ..loaded }
            }
            Err(error) => {
                tracing::warn!("The suite cannot be used. {error}");
                LoadedSuite { problem: Some(error), ..LoadedSuite::clone(current) }
            }
        };
        *state = (stamps, Arc::new(loaded));
        Ok(state.1.clone())
    }

    /// Makes the next use read it again.
    pub(crate) async fn forget_suite(&self) {
        if let Some(followed) = &self.suite {
            followed.state.lock().await.0.clear();
        }
    }

    /// Brings the store into line with `--suite`, or with its absence where no other node could
    /// have one.
    pub(crate) async fn follow_suite(self: &Arc<Self>, is_server: bool) -> Result<()> {
        match self.suite {
            None if is_server && !self.store.is_shared() => self.store_suite(&[], &[]).await,
            _ => self.current_suite().await.map(drop),
        }
    }

    async fn store_suite(
        self: &Arc<Self>,
        connectors: &[(ConnectorConfig, Value)],
        changed_accounts: &[&str],
    ) -> Result<()> {
        let caller = self.operator("suite", "--suite");
        let mut sql = caller.change().await?;
        for name in changed_accounts {
            caller.audit(&mut sql, "test_account.save", name, json!({})).await?;
            crate::accounts::changed(&caller, &mut sql, name).await?;
        }
        for (connector, definition) in connectors {
            let mut definition = definition.clone();
            suite::take_out_credentials(&mut definition, &mut |setting, _| {
                crate::secrets::secret::secret_name(&connector.name, setting)
            });
            let version = NewVersion {
                connector,
                definition: &definition,
                origin: Origin::Suite,
                placement: Placement::Active,
            };
            version_store::place(&caller, &mut sql, version).await?;
        }
        let names: std::collections::HashSet<_> =
            connectors.iter().map(|(connector, _)| &connector.name).collect();
        for gone in sql.overviews(DEFAULT, None, i32::MAX as usize).await? {
            if gone.origin != Origin::Suite.name() || names.contains(&gone.name) {
                continue;
            }
            let heads = sql.version_heads(DEFAULT, &gone.name, None, i32::MAX as usize).await?;
            // Versions that somebody saved before the file took the name over are not the file's to
            // delete.
            let saved = heads.iter().find(|head| head.origin != Origin::Suite.name());
            match saved.zip(sql.connector(DEFAULT, &gone.name).await?) {
                Some((_, row)) if row.active_version.is_none() => continue,
                Some((saved, mut row)) => {
                    row.active_version = None;
                    row.draft_version = Some(saved.version);
                    row.updated_at = Time::now().0;
                    sql.put_connector(row).await?;
                }
                None => sql.delete_connector(DEFAULT, &gone.name).await?,
            }
            version_store::follow_active_version(&caller, &mut sql, &gone.name).await?;
            caller.audit(&mut sql, "connector.withdraw", &gone.name, json!({})).await?;
        }
        Ok(sql.commit().await?)
    }
}

impl Caller {
    /// The suite's connectors belong to the first workspace.
    pub(crate) async fn suite(&self) -> Result<Arc<LoadedSuite>> {
        if self.workspace == DEFAULT {
            self.service.current_suite().await
        } else {
            Ok(Arc::default())
        }
    }
}
