//! The settings of a JavaScript tool, with their variables filled in.

use toolvouch_core::egress::Destination;
use toolvouch_core::redact::Redactor;
use toolvouch_core::schema::validator::InputSchema;
use toolvouch_core::suite::{Code, CodeSource, ConfigType, SecretSetting, Variables};

use crate::javascript::sealed::Secret;
use crate::javascript::tool::CodeTool;
use crate::job::Job;
use crate::settings::filler::Filler;
use crate::settings::{guard, scripts};
use crate::setup_error::SetupError;

pub fn resolve(
    source: &CodeSource,
    job: &Job,
    redactor: &Redactor,
) -> Result<CodeTool, SetupError> {
    let filler = &mut Filler::new(&*job.variables, redactor);
    let values: Vec<_> = source.secrets.iter().map(|secret| filler.fill(&secret.value)).collect();
    values.iter().for_each(|value| filler.redactor.add_secret(value));
    let guard = guard::resolve(&source.allow_net, job, filler)?;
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
        SetupError::new(format!("`parameters` is not a valid schema ({fault})"), "Correct it.")
    })?;
    let code = match &source.code {
        Code::Inline(code) => code.clone(),
        Code::File(path) => scripts::read(&job.connector.folder, path, "code_file")?,
    };
    Ok(CodeTool {
        code,
        runtime: source.runtime,
        description: source.description.clone(),
        parameters,
        secrets,
        guard,
    })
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

/// A variable that is limited to some hosts seals the secret that it is in, whatever the connector
/// says.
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
