//! The keys of an `npm` connector.

use std::time::Duration;

use super::code;
use super::reader::{Reader, one_or_many};
use super::template::Template;
use crate::document::Node;

#[derive(Clone, Default)]
pub struct NpmSource {
    /// As written, without `npm:`.
    pub package: String,
    pub env: Vec<(String, Template)>,
    pub exports: Option<Vec<String>>,
    pub allow_net: Vec<Template>,
    pub esm_host: Option<Template>,
    /// Every request of the package's is refused.
    pub is_offline: bool,
}

impl NpmSource {
    /// Longer than a call's usual time, since each execution imports the package anew.
    pub const TIMEOUT: Duration = Duration::from_secs(120);
}

pub fn read_source(reader: &mut Reader<'_>, node: &Node) -> Option<NpmSource> {
    let package = reader.text(Some(node.entry("npm")?)).unwrap_or_default().trim();
    let exports = node.entry("exports").map(|entry| {
        let names = one_or_many(&entry.value);
        if names.is_empty() {
            reader.problem(
                &entry.key_span,
                "With no `exports` there is nothing to check",
                "Name some, or remove the key.",
            );
        }
        names.iter().filter_map(|name| reader.text_of(entry, name).map(str::to_owned)).collect()
    });
    Some(NpmSource {
        package: package.strip_prefix("npm:").unwrap_or(package).to_owned(),
        env: reader.settings(node.entry("env"), Template::parse),
        exports,
        allow_net: code::read_allow_net(reader, node),
        esm_host: reader.value(node.entry("esm_host"), Template::parse),
        is_offline: false,
    })
}
