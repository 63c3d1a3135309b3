//! Converts each client's variable syntax to toolvouch's.

use std::path::Path;
use std::sync::LazyLock;

use heck::ToShoutySnakeCase;
use regex::Regex;

use crate::document::{Entry, Node};
use crate::suite::template::{Part, Template};

static BARE_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$([A-Z_][A-Z0-9_]*)(?-u:\b)").expect("it is valid"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `${NAME}`, and VS Code's `${kind:name}`.
    Braces,
    /// Gemini CLI also has `$NAME`.
    Gemini,
    /// Codex has no variables.
    Literal,
}

impl Dialect {
    pub fn of(file_name: &str, servers: &Entry) -> Self {
        let has_gemini_url = servers.value.children().any(|server| server.get("httpUrl").is_some());
        match servers.key.as_str() {
            "mcp_servers" => Self::Literal,
            "mcpServers"
                if has_gemini_url
                    || file_name.ends_with("settings.json") && file_name.contains(".gemini") =>
            {
                Self::Gemini
            }
            _ => Self::Braces,
        }
    }
}

pub struct Translator<'a> {
    pub root: &'a Node,
    pub workspace: &'a Path,
    pub dialect: Dialect,
}

impl Translator<'_> {
    /// The error is the fix.
    pub fn parse(&self, text: &str) -> Result<Template, String> {
        let text = match self.dialect {
            Dialect::Literal => return Ok(Template::literal(text)),
            Dialect::Gemini => BARE_VARIABLE.replace_all(text, "$${$1}"),
            Dialect::Braces => text.into(),
        };
        let mut parts = Vec::new();
        let mut literal = String::new();
        let mut rest = &*text;
        while let Some((before, after)) = rest.split_once("${") {
            let (inside, after) = after.split_once('}').ok_or("Close the `${` with a `}`.")?;
            literal += before;
            match self.translate(inside)? {
                Part::Text(text) => literal += &text,
                variable => parts.extend([Part::Text(std::mem::take(&mut literal)), variable]),
            }
            rest = after;
        }
        parts.push(Part::Text(literal + rest));
        Ok(Template(parts))
    }

    /// What the client would prompt for, or keeps in another file, comes from a variable:
    /// `${input:api-key}` is `API_KEY`.
    fn translate(&self, inside: &str) -> Result<Part, String> {
        let variable = |name: String, default: Option<&Node>| Part::Variable {
            name,
            default: default.and_then(Node::text).map(str::to_owned),
        };
        Ok(match inside.split_once(':').unwrap_or((inside, "")) {
            ("input", id) => variable(
                id.to_shouty_snake_case(),
                self.input(id).and_then(|input| input.get("default")),
            ),
            ("config", key) => variable(key.to_shouty_snake_case(), self.root.get(key)),
            ("userHome", "") => variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" }.to_owned(), None),
            ("workspaceFolder" | "workspaceRoot" | "cwd", "") => {
                Part::Text(self.workspace.display().to_string())
            }
            ("workspaceFolderBasename", "") => {
                Part::Text(self.workspace.file_name().unwrap_or_default().display().to_string())
            }
            ("pathSeparator" | "/", "") => Part::Text(std::path::MAIN_SEPARATOR.to_string()),
            _ => Part::variable(inside.strip_prefix("env:").unwrap_or(inside))
                .ok_or("Only the client can expand this `${...}`. Replace it with its value, or with `${env:NAME}`.")?,
        })
    }

    fn input(&self, id: &str) -> Option<&Node> {
        let inputs = self.root.get("inputs").or_else(|| self.root.get("mcp")?.get("inputs"))?;
        inputs.children().find(|input| input.get("id").and_then(Node::text) == Some(id))
    }
}
