//! The ways in which a connector gets a new version.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::changes::{self, Change};
use toolvouch_core::suite::{self, Chat, Source, Template};
use toolvouch_store::Sql;
use toolvouch_store::sealed::{Kind, Secret, Slot};

use super::placing::{self, NewVersion, Origin, Placement};
use super::{Connector, admissible, require_writable, show};
use crate::access::Edit;
use crate::suite::LoadedSuite;
use crate::written::{Definition, Fixtures};
use crate::{Access, Caller, Code, Error, Result, Time, secrets};

const MOST_CREDENTIALS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveConnector {
    pub name: String,
    pub definition: Definition,
    /// Keep it as the draft, and leave the active version as it is.
    #[serde(default)]
    pub draft: bool,
    /// Give the reply, but keep nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// Refuse unless this is the latest version (0 for none), so that nobody's change is overwritten unseen.
    pub base_version: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    #[serde(flatten)]
    pub connector: Connector,
    pub created: bool,
    pub changed: bool,
    pub changes: Vec<Change>,
    /// The secrets that now hold the credentials that were written into it.
    pub moved_secrets: Vec<String>,
    /// The variables that it needs, and that the workspace has no secret for.
    pub missing_secrets: Vec<String>,
    /// The alert channels that it names, and that the workspace does not have.
    pub missing_channels: Vec<String>,
}

pub(super) struct Saving {
    pub name: String,
    pub definition: Value,
    pub placement: Placement,
    pub is_dry_run: bool,
    pub base_version: Option<i64>,
    pub keeps_launch: bool,
}

impl Saving {
    pub fn new(name: String, definition: Value, draft: bool) -> Self {
        let placement = if draft { Placement::Draft } else { Placement::Active };
        Self { name, definition, placement, is_dry_run: false, base_version: None, keeps_launch: false }
    }
}

pub async fn save(access: Access<Edit>, input: SaveConnector) -> Result<Saved> {
    let saving = Saving::new(input.name, input.definition.0, input.draft);
    Saving { is_dry_run: input.dry_run, base_version: input.base_version.map(Into::into), ..saving }
        .finish(&access)
        .await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetFixtures {
    /// The connector's name.
    #[serde(alias = "name")]
    pub connector: String,
    /// They replace all that it has.
    pub fixtures: Fixtures,
    /// Change the draft, and leave the active version as it is.
    #[serde(default)]
    pub draft: bool,
}

pub async fn set_fixtures(
    access: Access<Edit>,
    SetFixtures { connector: name, fixtures, draft }: SetFixtures,
) -> Result<Saved> {
    edit(&access, name, draft, |definition| definition["fixtures"] = fixtures.0).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetAutoCheck {
    /// The connector's name.
    #[serde(alias = "name")]
    pub connector: String,
    /// Check it each night, and right after each change.
    pub enabled: bool,
}

pub async fn set_auto_check(
    access: Access<Edit>,
    SetAutoCheck { connector, enabled }: SetAutoCheck,
) -> Result<Saved> {
    edit(&access, connector, false, |definition| definition["monitor"]["auto_check"] = enabled.into()).await
}

/// Saves a change to one part of a connector, which must not be what it runs.
async fn edit(caller: &Caller, name: String, draft: bool, change: impl FnOnce(&mut Value)) -> Result<Saved> {
    let current = show(caller, &mut caller.read().await?, &LoadedSuite::default(), &name, draft).await?;
    let mut definition = current.definition.0;
    change(&mut definition);
    let is_active = !draft && current.summary.active_version.is_some();
    let origin = caller
        .read()
        .await?
        .version(&caller.workspace, &name, current.version)
        .await?
        .map(|version| version.origin);
    let saving = Saving {
        placement: if is_active { Placement::ActiveBesideTheDraft } else { Placement::Draft },
        base_version: Some(current.summary.latest_version),
        keeps_launch: origin.as_deref() == Some(Origin::Api.name()),
        ..Saving::new(name, definition, draft)
    };
    saving.finish(caller).await
}

impl Saving {
    pub async fn finish(self, caller: &Caller) -> Result<Saved> {
        let Self { name, mut definition, placement, .. } = self;
        require_writable(caller, &name).await?;
        let connector = admissible::read(caller, &name, &definition, self.keeps_launch).await?;
        let (mut sql, no_suite, is_draft) =
            (caller.change().await?, LoadedSuite::default(), placement == Placement::Draft);
        let before = match sql.connector(&caller.workspace, &name).await? {
            Some(_) => Some(show(caller, &mut sql, &no_suite, &name, is_draft).await?),
            None => None,
        };
        let latest = before.as_ref().map_or(0, |before| before.summary.latest_version);
        if self.base_version.is_some_and(|base| base != latest) {
            return Err(Error::new(
                Code::Conflict,
                format!("The connector `{name}` is now at version {latest}"),
            )
            .fix("Read it again, and repeat the change."));
        }
        let moved_secrets =
            move_credentials(caller, &mut sql, Owner::Connector(&name), &mut definition).await?;
        let changed = placing::place(
            caller,
            &mut sql,
            NewVersion { connector: &connector, definition: &definition, origin: Origin::Api, placement },
        )
        .await?;
        let templates = connector
            .source
            .iter()
            .flat_map(Source::templates)
            .chain(connector.chat.iter().flat_map(Chat::templates))
            .chain(connector.sign_in_templates());
        let needed: BTreeSet<_> = templates
            .flat_map(Template::variables)
            .filter(|(_, default)| default.is_none())
            .map(|(name, _)| name)
            .collect();
        let mut missing_secrets = Vec::new();
        for name in needed.into_iter().take(MOST_CREDENTIALS) {
            if sql.secret(&caller.workspace, name).await?.is_none() {
                missing_secrets.push(name.to_owned());
            }
        }
        let channels = sql.channels(&caller.workspace, None).await?;
        let mut missing_channels = suite::read_monitor(&definition["monitor"])?.alerts.unwrap_or_default();
        missing_channels.retain(|name| channels.iter().all(|channel| channel.name != *name));
        let saved = Saved {
            missing_channels,
            connector: show(caller, &mut sql, &no_suite, &name, is_draft).await?,
            created: before.is_none(),
            changed,
            changes: changes::between(&before.map_or(json!({}), |before| before.definition.0), &definition),
            moved_secrets,
            missing_secrets,
        };
        if !self.is_dry_run {
            sql.commit().await?;
        }
        Ok(saved)
    }
}

/// Whose definition a literal was written in. Nothing else may use the secret that it becomes.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Connector(&'a str),
    Account(&'a str),
}

/// Each value gets a secret of its own, so an older version still has the one that it was saved with.
pub(crate) async fn move_credentials(
    caller: &Caller,
    sql: &mut Sql,
    owner: Owner<'_>,
    definition: &mut Value,
) -> Result<Vec<String>> {
    let (Owner::Connector(name) | Owner::Account(name)) = owner;
    let mut found = Vec::new();
    let defaults = suite::take_out_credentials(&mut definition.clone(), &mut |setting, value| {
        found.push((placing::secret_name(name, setting), value.to_owned()));
        String::new()
    });
    if let Some(name) = defaults.first() {
        return Err(Error::new(
            Code::Invalid,
            format!("The default of `{name}` would keep a credential in the definition"),
        )
        .fix(format!("Write `${{{name}}}` alone, and set that secret.")));
    }
    if found.len() > MOST_CREDENTIALS {
        return Err(Error::new(
            Code::Invalid,
            format!("This has more than the limit of {MOST_CREDENTIALS} credentials"),
        ));
    }
    let mut names = Vec::new();
    for (stem, value) in found {
        names.push(secret_holding(caller, sql, owner, &stem, &value).await?);
    }
    let mut in_order = names.iter().cloned();
    suite::take_out_credentials(definition, &mut |_, _| in_order.next().unwrap_or_default());
    Ok(names)
}

/// It never overwrites a secret, which only an admin may do.
async fn secret_holding(
    caller: &Caller,
    sql: &mut Sql,
    owner: Owner<'_>,
    stem: &str,
    value: &str,
) -> Result<String> {
    secrets::check_value(value)?;
    let (workspace, keys) = (&caller.workspace, caller.service.keys()?);
    let (owner, connectors) = match owner {
        Owner::Connector(name) => (name.to_owned(), json!([name])),
        Owner::Account(name) => (crate::accounts::as_owner(name), json!([])),
    };
    let (mut name, mut number) = (stem.to_owned(), 1);
    while let Some(taken) = sql.secret(workspace, &name).await? {
        if taken.moved_from.as_ref() == Some(&owner)
            && sql
                .unseal(keys, Slot { workspace, kind: Kind::Secret, name: &name })
                .await?
                .is_some_and(|held| held.expose_secret() == value)
        {
            return Ok(name);
        }
        number += 1;
        name = format!("{stem}_{number}");
    }
    let secret = Secret {
        workspace: workspace.clone(),
        name: name.clone(),
        connectors: Some(connectors.to_string()),
        hosts: None,
        moved_from: Some(owner.clone()),
        updated_at: Time::now().0,
    };
    sql.put_secret(keys, secret, Some(value)).await?;
    caller.audit(sql, "secret.put", &name, json!({ "movedFrom": owner })).await?;
    Ok(name)
}
