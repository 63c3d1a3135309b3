//! Reads a connector's JavaScript: its tool, and its fixtures' scripts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toolvouch_core::egress::Destination;
use toolvouch_core::schema::validator::InputSchema;
use toolvouch_core::suite::{
    Code, CodeSource, ConfigType, ConnectorConfig, SecretSetting, Template, Variables,
};
use toolvouch_net::Guard;

use super::{Filler, SetupError};
use crate::javascript::{CodeTool, Secret};
use crate::{Job, files};

pub fn resolve(
    source: &CodeSource,
    job: &Job,
    filler: &mut Filler<'_>,
) -> Result<CodeTool, SetupError> {
    let values: Vec<_> = source.secrets.iter().map(|secret| filler.fill(&secret.value)).collect();
    values.iter().for_each(|value| filler.redactor.add_secret(value));
    let guard = guard(&source.allow_net, job, filler)?;
    let secrets = source
        .secrets
        .iter()
        .zip(values)
        .map(|(setting, value)| secret(setting, value, filler.variables));
    let secrets = secrets.collect::<Result<_, _>>()?;
    let parameters = source
        .parameters
        .clone()
        .map(|schema| InputSchema::compile(&schema).map(|compiled| (schema, compiled.into())));
    let parameters = parameters.transpose().map_err(|fault| {
        SetupError::new(format!("`parameters` is no usable schema ({fault})"), "Correct it.")
    })?;
    let code = match &source.code {
        Code::Inline(code) => code.clone(),
        Code::File(path) => read(&job.connector.folder, path, "code_file")?,
    };
    Ok(CodeTool { code, description: source.description.clone(), parameters, secrets, guard })
}

fn secret(
    setting: &SecretSetting,
    value: String,
    variables: &dyn Variables,
) -> Result<Secret, SetupError> {
    let SecretSetting { name, kind, .. } = setting;
    if kind.parse(&value).is_none() {
        let message = format!("The value of `{name}` in `secrets` is not a {}", kind.name());
        return Err(SetupError::new(message, "Correct the value, or its `type`."));
    }
    let is_json = *kind != ConfigType::String;
    Ok(Secret {
        name: name.clone(),
        value: value.into(),
        is_json,
        hosts: sealed_to(setting, variables),
    })
}

/// It is the last of a connector's settings to be filled, so it also requires that all of them were set.
pub fn guard(
    allow_net: &[Template],
    job: &Job,
    filler: &mut Filler<'_>,
) -> Result<Guard, SetupError> {
    let hosts: Vec<_> = allow_net.iter().map(|host| filler.fill(host)).collect();
    filler.require_all_set()?;
    filler.require_sendable(allow_net.iter(), None)?;
    let opened = hosts.iter().map(|host| Destination::parse(host)).collect::<Result<Vec<_>, _>>();
    let opened = opened.map_err(|fix| {
        SetupError::new("With its variables filled in, `allow_net` is not valid", fix)
    })?;
    Ok(Guard::new([opened, job.opened.clone()].concat()))
}

/// A variable that is limited to some hosts seals the secret that it is in, whatever the connector says.
fn sealed_to(secret: &SecretSetting, variables: &dyn Variables) -> Option<Vec<Destination>> {
    let within = |hosts: &[Destination], others: &[Destination]| -> Vec<_> {
        hosts
            .iter()
            .filter(|host| others.iter().any(|other| other.includes(host)))
            .cloned()
            .collect()
    };
    let limits = secret.value.variables().filter_map(|(name, _)| variables.hosts_of(name));
    limits.fold(secret.hosts.clone(), |hosts, limit| {
        Some(hosts.map_or(limit.to_vec(), |hosts| {
            [within(&hosts, limit), within(limit, &hosts)].concat()
        }))
    })
}

pub fn read_scripts(connector: &ConnectorConfig) -> Result<HashMap<PathBuf, String>, SetupError> {
    let mut scripts = HashMap::new();
    for fixture in &connector.fixtures {
        if let Some(Code::File(path)) = &fixture.test
            && !scripts.contains_key(path)
        {
            scripts.insert(path.clone(), read(&connector.folder, path, "test_file")?);
        }
    }
    Ok(scripts)
}

fn read(folder: &Path, path: &Path, key: &str) -> Result<String, SetupError> {
    files::read_text(&folder.join(path)).map_err(|error| {
        let fix =
            format!("Correct the file or `{key}`. Relative paths start at the suite's folder.");
        SetupError::new(format!("{} cannot be read: {error}", path.display()), fix)
    })
}
