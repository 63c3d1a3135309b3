//! The same checks in each tester's own format: call `get-sum`, and assert on the text.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::measure::Contender;
use crate::shell::{output_of, root};
use crate::{programs, tools};

const EVERYTHING: &str = "mcp-server-everything";

pub struct HttpServer {
    process: Child,
    port: u16,
}

impl HttpServer {
    pub fn start() -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let mut node = Command::new(tools::node());
        node.arg("--require")
            .arg(root().join("tools/loopback.cjs"))
            .arg(tools::npm_program(EVERYTHING))
            .arg("streamableHttp");
        let server = Self {
            process: node
                .env("PORT", port.to_string())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?,
            port,
        };
        for _ in 0..300 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return Ok(server);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        bail!("server-everything did not start")
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port)
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub struct Contenders {
    folder: TempDir,
    url: String,
}

/// The arguments and the expected text of each check.
fn sums(count: usize) -> impl Iterator<Item = (usize, Value, String)> {
    (0..count)
        .map(|a| (a, json!({ "a": a, "b": 2 }), format!("The sum of {a} and 2 is {}.", a + 2)))
}

#[derive(Clone, Copy, Debug)]
pub enum Judge {
    Contains,
    Chai,
}

fn calls(count: usize, judge: Judge) -> Vec<Value> {
    let call = |(_, args, text): (usize, Value, String)| match judge {
        Judge::Contains => {
            json!({ "tool": "get-sum", "args": args, "expect": { "contains": text } })
        }
        Judge::Chai => {
            json!({ "tool": "get-sum", "args": args, "test": format!("test('adds', () => expect(res.getText()).to.equal('{text}'))") })
        }
    };
    sums(count).map(call).collect()
}

impl Contenders {
    pub fn new(server: &HttpServer) -> Result<Self> {
        Ok(Self { folder: TempDir::new()?, url: server.url() })
    }

    /// JSON is also YAML, which is what all three read.
    fn write(&self, name: &str, content: &Value) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, format!("{content:#}"))?;
        Ok(path)
    }

    pub fn ours_over_http(&self, count: usize, judge: Judge) -> Result<Contender> {
        self.ours(&format!("http-{judge:?}"), json!({ "url": self.url }), calls(count, judge))
    }

    /// Over HTTP, with one more setting.
    pub fn ours_with(&self, count: usize, key: &str, value: Value) -> Result<Contender> {
        self.ours(key, json!({ "url": self.url, key: value }), calls(count, Judge::Contains))
    }

    pub fn bare_client(&self, count: usize) -> Contender {
        let mut command = Command::new(tools::folder().join("python/bin/python"));
        command
            .arg("-S")
            .arg(root().join("xtask/peers/bare_client.py"))
            .args([&self.url, &count.to_string()]);
        Contender { command, proof: format!("{count} passed") }
    }

    pub fn ours_over_stdio(&self, count: usize) -> Result<Contender> {
        self.ours(
            "stdio",
            json!({ "command": [tools::node(), tools::npm_program(EVERYTHING), "stdio"] }),
            calls(count, Judge::Contains),
        )
    }

    pub fn ours_in_sandbox(&self, tool: &Path, count: usize, at_once: usize) -> Result<Contender> {
        let call = json!({ "tool": "code", "expect": { "equals": { "sum": 5 } } });
        self.ours("code", json!({ "code_file": tool, "concurrency": at_once }), vec![call; count])
    }

    /// With the default settings, unless `connector` has others: the revision is detected, and
    /// calls run in order.
    fn ours(&self, name: &str, mut connector: Value, calls: Vec<Value>) -> Result<Contender> {
        let count = calls.len();
        connector["fixtures"] = json!({ "calls": calls });
        let mut command = Command::new(programs::timed());
        command.arg("check").arg(self.write(
            &format!("{name}-{count}.yaml"),
            &json!({ "connectors": { name: connector } }),
        )?);
        Ok(Contender { command, proof: format!("{count} of {count} fixture") })
    }

    pub fn mcp_assert(&self, count: usize) -> Result<Contender> {
        let suite = format!("mcp-assert-{count}");
        for (number, args, text) in sums(count) {
            let assert = json!({ "tool": "get-sum", "args": args, "expect": { "not_error": true, "contains": [text] } });
            let server = json!({ "transport": "http", "url": self.url });
            self.write(
                &format!("{suite}/{number}.yaml"),
                &json!({ "name": format!("sum {number}"), "server": server, "assert": assert }),
            )?;
        }
        // The Go binary in the wheel, without the start-up time of its Python launcher.
        let locate = "import mcp_assert; print(mcp_assert.__path__[0])";
        let package = output_of(
            Command::new(tools::folder().join("python/bin/python")).args(["-c", locate]),
        )?;
        let binary = PathBuf::from(package.trim()).join("bin/mcp-assert");
        fs::set_permissions(&binary, fs::Permissions::from_mode(0o755))?;
        let mut command = Command::new(binary);
        command.args(["run", "--suite"]).arg(self.folder.path().join(suite));
        Ok(Contender { command, proof: format!("{count} passed") })
    }

    pub fn mcp_aegis(&self, count: usize) -> Result<Contender> {
        let tests = sums(count).map(|(id, args, text)| {
            let id = format!("sum-{id}");
            let request = json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": "get-sum", "arguments": args } });
            let response = json!({ "jsonrpc": "2.0", "id": id, "result": { "content": [{ "type": "text", "text": text }] } });
            json!({ "it": id, "request": request, "expect": { "response": response } })
        });
        let tests = self.write(
            "sums.test.mcp.yml",
            &json!({ "description": "sums", "tests": Value::from_iter(tests) }),
        )?;
        let server = json!({ "name": "everything", "command": tools::node(), "args": [tools::npm_program(EVERYTHING), "stdio"] });
        let mut command = Command::new(tools::node());
        command
            .arg(tools::npm_program("aegis"))
            .arg(tests)
            .arg("--config")
            .arg(self.write("aegis.config.json", &server)?);
        Ok(Contender { command, proof: format!("{count} passed") })
    }
}
