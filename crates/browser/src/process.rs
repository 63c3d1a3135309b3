//! Chromium's processes, in a group of their own and with a profile that ends with them.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use tempfile::TempDir;
use tokio::process::{ChildStdin, ChildStdout};
use toolvouch_process::{self as process, Child};

use crate::{Error, flags};

const PROGRAMS: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];
const PROXY_SETTINGS: &[&str] = &["http_proxy", "https_proxy", "all_proxy", "no_proxy"];
/// Under the folders that these variables name. Every Windows has Edge.
const WINDOWS_FOLDERS: [&str; 3] = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"];
const WINDOWS_PROGRAMS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];
/// What it needs to find its own files on Windows.
const WINDOWS_VARIABLES: &[&str] = &[
    "systemdrive",
    "programdata",
    "programfiles",
    "programfiles(x86)",
    "userprofile",
    "localappdata",
];
/// Chromium puts a socket below the temporary folder, and dies if that path is over about 100
/// bytes.
const MAX_FOLDER_LENGTH: usize = 40;
const STDERR_FILE: &str = "stderr";

pub fn find_program() -> Result<PathBuf, Error> {
    match env::var_os("TOOLVOUCH_BROWSER").filter(|name| !name.is_empty()) {
        Some(name) => {
            which::which(&name).map_err(|_| Error::NotAProgram(name.to_string_lossy().into_owned()))
        }
        None => usual_programs().find_map(|name| which::which(name).ok()).ok_or(Error::Missing),
    }
}

fn usual_programs() -> impl Iterator<Item = PathBuf> {
    let on_windows = WINDOWS_PROGRAMS.into_iter().flat_map(|program| {
        let folders = WINDOWS_FOLDERS.into_iter().filter_map(env::var_os);
        folders.map(move |folder| Path::new(&folder).join(program))
    });
    PROGRAMS.iter().map(PathBuf::from).chain(on_windows)
}

pub struct Process {
    child: Child,
    home: TempDir,
}

impl Process {
    pub fn start(
        program: &Path,
        proxy: Option<SocketAddr>,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let usual = Some(env::temp_dir())
            .filter(|folder| cfg!(windows) || folder.as_os_str().len() <= MAX_FOLDER_LENGTH);
        let home = tempfile::Builder::new()
            .prefix("toolvouch-")
            .tempdir_in(usual.unwrap_or("/tmp".into()))?;
        let profile = home.path().join("profile");
        fs::create_dir_all(profile.join("Default"))?;
        fs::write(profile.join("Default/Preferences"), flags::preferences().to_string())?;

        let is_passed_on = |name: &str| {
            let name = &name.to_lowercase()[..];
            name == "path"
                || proxy.is_none() && PROXY_SETTINGS.contains(&name)
                || cfg!(windows) && WINDOWS_VARIABLES.contains(&name)
        };
        let variables = env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed_on));
        let stderr = fs::File::create(home.path().join(STDERR_FILE))?;
        let (child, input, output) =
            process::spawn_with_side_pipes(program, "--remote-debugging-io-pipes", |command| {
                command.args(flags::all(proxy));
                command.arg(format!("--user-data-dir={}", profile.display())).arg("about:blank");
                command.envs(variables).stderr(stderr);
                command.envs(["HOME", "TMPDIR", "TEMP", "TMP"].map(|name| (name, home.path())));
            })?;
        Ok((Self { child, home }, input, output))
    }

    pub fn final_stderr(&self) -> Option<String> {
        let stderr = fs::read(self.home.path().join(STDERR_FILE)).ok()?;
        let stderr = String::from_utf8_lossy(&stderr);
        let fatal = stderr.lines().find(|line| line.contains("FATAL"));
        fatal.or(stderr.lines().rfind(|line| !line.trim().is_empty())).map(str::to_owned)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill();
        // A process that is being killed may still finish making a file.
        for _ in 0..10 {
            if fs::remove_dir_all(self.home.path()).is_ok() {
                break;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
