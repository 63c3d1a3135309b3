//! Reads a connector's JavaScript: its tool, and its fixtures' scripts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toolvouch_core::egress::Destination;
use toolvouch_core::output_schema::InputSchema;
use toolvouch_core::suite::{Code, CodeSource, Connector};
use toolvouch_net::Guard;

use super::{Filler, Lack};
use crate::files;
use crate::javascript::{CodeTool, Secret};

pub fn resolve(source: &CodeSource, folder: &Path, filler: &mut Filler<'_>) -> Result<CodeTool, Lack> {
    let secrets = source.secrets.iter().map(|secret| {
        let value = filler.fill(&secret.value);
        filler.redactor.add_secret(&value);
        Secret { name: secret.name.clone(), value: value.into(), hosts: secret.hosts.clone() }
    });
    let secrets = secrets.collect();
    let allow_net: Vec<_> = source.allow_net.iter().map(|host| filler.fill(host)).collect();
    filler.require_all_set()?;

    let opened = allow_net.iter().map(|host| Destination::parse(host)).collect::<Result<_, _>>();
    let opened =
        opened.map_err(|fix| Lack::new("With its variables filled in, `allow_net` is not valid", fix))?;
    let parameters = source
        .parameters
        .clone()
        .map(|schema| InputSchema::compile(&schema).map(|compiled| (schema, compiled)));
    let parameters = parameters
        .transpose()
        .map_err(|fault| Lack::new(format!("`parameters` is no usable schema ({fault})"), "Correct it."))?;
    let code = match &source.code {
        Code::Inline(code) => code.clone(),
        Code::File(path) => read(folder, path, "code_file")?,
    };
    Ok(CodeTool {
        code,
        description: source.description.clone(),
        parameters,
        secrets,
        guard: Guard::new(opened),
    })
}

pub fn read_scripts(connector: &Connector) -> Result<HashMap<PathBuf, String>, Lack> {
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

fn read(folder: &Path, path: &Path, key: &str) -> Result<String, Lack> {
    files::read_text(&folder.join(path)).map_err(|error| {
        let fix = format!("Correct the file or `{key}`. Relative paths start at the suite's folder.");
        Lack::new(format!("{} cannot be read: {error}", path.display()), fix)
    })
}
