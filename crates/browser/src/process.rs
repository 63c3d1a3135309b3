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
/// DevTools are on descriptors 3 and 4, and a shell can put them there with no unsafe code of ours.
const MOVE_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// Chromium puts a socket below the temporary folder, and dies if that path is over about 100
/// bytes.
const MAX_FOLDER_LENGTH: usize = 40;
const STDERR_FILE: &str = "stderr";

pub fn find_program() -> Result<PathBuf, Error> {
    match env::var_os("TOOLVOUCH_BROWSER").filter(|name| !name.is_empty()) {
        Some(name) => {
            which::which(&name).map_err(|_| Error::NotAProgram(name.to_string_lossy().into_owned()))
        }
        None => PROGRAMS.iter().find_map(|name| which::which(name).ok()).ok_or(Error::Missing),
    }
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
        let usual =
            Some(env::temp_dir()).filter(|folder| folder.as_os_str().len() <= MAX_FOLDER_LENGTH);
        let home = tempfile::Builder::new()
            .prefix("toolvouch-")
            .tempdir_in(usual.unwrap_or("/tmp".into()))?;
        let profile = home.path().join("profile");
        fs::create_dir_all(profile.join("Default"))?;
        fs::write(profile.join("Default/Preferences"), flags::preferences().to_string())?;

        let is_passed_on = |name: &str| {
            name == "PATH"
                || proxy.is_none() && PROXY_SETTINGS.contains(&name.to_lowercase().as_str())
        };
        let mut command = process::command("/bin/sh");
        command.args(["-c", MOVE_PIPES]).arg(program).args(flags::all(proxy));
        command.arg(format!("--user-data-dir={}", profile.display())).arg("about:blank");
        command.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed_on)));
        command.env("HOME", home.path()).env("TMPDIR", home.path());
        command.stderr(fs::File::create(home.path().join(STDERR_FILE))?);
        let child = process::spawn(command)?;
        let (input, output) = child.take_stdin_and_stdout()?;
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
