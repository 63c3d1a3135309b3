//! Turns a `command`, a `start` or a `run` into a program that exists, with its folder and its small environment.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{CommandSource, Source, Template, Variables};
use toolvouch_mcp::Launch;

use crate::files;
use crate::job::Job;
use crate::settings::filler::Filler;
use crate::settings::secrets;
use crate::setup_error::SetupError;

/// What a program needs to find itself, its user and the network. Compared in any case.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "LANG", "LANGUAGE",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT",
    "VIRTUAL_ENV", "PYENV_ROOT", "PYENV_VERSION", "JAVA_HOME", "CARGO_HOME", "RUSTUP_HOME", "DOCKER_HOST",
    "APPDATA", "LOCALAPPDATA", "USERPROFILE", "USERNAME", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP",
    "HOMEDRIVE", "HOMEPATH", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "PROCESSOR_ARCHITECTURE",
];
const INHERITED_PREFIXES: &[&str] = &["LC_", "XDG_"];

/// `key` is the one that it is written under.
pub fn resolve(
    source: &CommandSource,
    key: &str,
    job: &Job,
    redactor: &Redactor,
) -> Result<Launch, SetupError> {
    let filler = &mut Filler::new(&*job.variables, redactor);
    for (name, _) in source.words.iter().flat_map(Template::variables) {
        secrets::note_value(redactor, name, &job.variables.get(name).unwrap_or_default());
    }
    let launch = find_launch(source, key, &job.connector.folder, filler)?;
    let values = source.env.iter().map(|(_, value)| value);
    filler.require_sendable(source.words.iter().chain(values), None)?;
    Ok(launch)
}

/// A `run` step gets the variables of its connector's server.
pub fn resolve_step(
    words: &[Template],
    folder: &Path,
    job: &Job,
    redactor: &Redactor,
) -> Result<Launch, SetupError> {
    let server =
        job.connector.source.as_ref().and_then(Source::command).cloned().unwrap_or_default();
    let source = CommandSource {
        words: words.to_vec(),
        cwd: Some(Template::literal(folder.to_string_lossy())),
        ..server
    };
    resolve(&source, "run", job, redactor)
}

fn find_launch(
    source: &CommandSource,
    key: &str,
    folder: &Path,
    filler: &mut Filler<'_>,
) -> Result<Launch, SetupError> {
    let own_env = filler.fill_named(&source.env);
    let variables = WithOwnEnv { outer: filler.variables, own: &own_env };
    let mut word_filler = Filler::new(&variables, filler.redactor);
    let mut words: Vec<_> = source.words.iter().map(|word| word_filler.fill(word)).collect();
    filler.unset.append(&mut word_filler.unset);
    secrets::note_options(filler.redactor, &words);
    let cwd = source.cwd.as_ref().map_or(folder.to_owned(), |cwd| folder.join(filler.fill(cwd)));
    let env_file = source.env_file.as_ref().map(|path| folder.join(filler.fill(path)));
    filler.require_all_set()?;

    if !cwd.is_dir() {
        return Err(SetupError::new(
            format!("The folder {} does not exist", cwd.display()),
            "Create it, or correct `cwd`.",
        ));
    }
    let mut env: Vec<(OsString, OsString)> =
        std::env::vars_os().filter(|(name, _)| is_inherited(name)).collect();
    env.iter().for_each(|(_, value)| secrets::note_url(filler.redactor, &value.to_string_lossy()));
    if let Some(path) = env_file {
        let unreadable = |error| {
            SetupError::new(
                format!("{} cannot be read: {error}", path.display()),
                "Correct the file or its path.",
            )
        };
        for (name, value) in files::read_env(&path, |_| true).map_err(unreadable)? {
            secrets::note_value(filler.redactor, &name, &value);
            env.push((name.into(), value.into()));
        }
    }
    env.extend(own_env.into_iter().map(|(name, value)| (name.into(), value.into())));

    let args = words.split_off(words.len().min(1));
    let name = words.concat();
    let search_path = env
        .iter()
        .rev()
        .find(|(name, _)| name.eq_ignore_ascii_case("PATH"))
        .map(|(_, value)| value);
    let program = [folder, &cwd]
        .into_iter()
        .find_map(|start| which::which_in(&name, search_path, start).ok());
    let program = program.ok_or_else(|| missing_program(&name, key, folder))?;
    if let Some(script) = script(&program, &args).filter(|script| !cwd.join(script).exists()) {
        let fix = format!(
            "Build it first, or correct `{key}`. Relative paths start at the suite's folder, or at `cwd`."
        );
        return Err(SetupError::new(
            format!("The script {} does not exist", cwd.join(script).display()),
            fix,
        ));
    }
    Ok(Launch { program, args, env, cwd, tracks_descendants: false })
}

/// Configs for `mcp-remote` pass `--header X:${TEAM}`, and set `TEAM` in the same server's `env`.
struct WithOwnEnv<'a> {
    outer: &'a dyn Variables,
    own: &'a [(String, String)],
}

impl Variables for WithOwnEnv<'_> {
    fn get(&self, name: &str) -> Option<String> {
        let own =
            || self.own.iter().rev().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        self.outer.get(name).filter(|value| !value.is_empty()).or_else(own)
    }
}

fn is_inherited(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    INHERITED.contains(&name.as_str())
        || INHERITED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn missing_program(name: &str, key: &str, folder: &Path) -> SetupError {
    let fix = if name.contains('=') {
        "No shell runs the command, so put variables under `env`."
    } else if name.contains(' ') {
        "In a list, write the program and each argument as separate items."
    } else if folder.join(name).is_file() {
        return SetupError::new(
            format!("`{name}` is a file, but cannot be run directly"),
            "Put its interpreter before it (`node`, `python3`), or make it executable and start its path with `./`.",
        );
    } else {
        &format!(
            "Install it, or correct `{key}`. It is looked for on PATH, and a relative path starts at the suite's folder."
        )
    };
    SetupError::new(format!("The program `{name}` was not found"), fix)
}

/// The file that an interpreter is told to run. A missing one is a setup error, not a crash of the
/// server.
fn script<'a>(program: &Path, args: &'a [String]) -> Option<&'a str> {
    const EXTENSIONS: &[&str] = &[".js", ".mjs", ".cjs", ".ts", ".py", ".rb"];
    let name = program.file_stem()?.to_str()?;
    let is_interpreter =
        name.starts_with("python") || ["node", "bun", "tsx", "ruby"].contains(&name);
    let first = args.first().filter(|first| is_interpreter && !first.starts_with('-'))?;
    EXTENSIONS.iter().any(|extension| first.ends_with(extension)).then_some(first)
}
