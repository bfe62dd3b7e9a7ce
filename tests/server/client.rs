//! Runs a program, or talks JSON-RPC to one.

use std::env;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn command<A: AsRef<OsStr>>(program: impl AsRef<OsStr>, args: &[A]) -> Command {
    let mut command = Command::new(program);
    command.args(args).env("SKILLBAKE_USER", "tester").env_remove("SKILLBAKE_LOG");
    command
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = with_its_home(command)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        status: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

/// A test names a temporary home in `HOME`, and Windows has other variables for that.
fn with_its_home(command: &mut Command) -> &mut Command {
    let home = command.get_envs().find(|(name, _)| *name == "HOME").and_then(|(_, home)| home);
    if cfg!(windows)
        && let Some(home) = home.map(PathBuf::from)
    {
        command.env("APPDATA", home.join("AppData/Roaming"));
        command.env("LOCALAPPDATA", home.join("AppData/Local"));
        command.env("USERPROFILE", home);
        command.env("SystemRoot", env::var_os("SystemRoot").unwrap_or_default());
    }
    command
}

/// Sends SIGTERM.
pub fn terminate(child: &Child) {
    run(&mut command("sh", &["-c", &format!("kill {}", child.id())]), "").expect(0, "");
}

/// A field of `/proc/PID/status`.
#[cfg(target_os = "linux")]
pub fn status(child: &Child, field: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    status.split_once(field).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

/// Whether a program is missing, which is then said: the tests must pass with Rust alone.
/// With `SKILLBAKE_NO_SKIPS=1`, it fails the test instead.
pub fn lacks(program: &str) -> bool {
    let (name, folders) = (format!("{program}{}", env::consts::EXE_SUFFIX), env::var_os("PATH"));
    let lacks = !env::split_paths(&folders.unwrap_or_default()).any(|it| it.join(&name).is_file());
    if lacks {
        let may_skip = env::var_os("SKILLBAKE_NO_SKIPS").is_none_or(|value| value != "1");
        assert!(may_skip, "{program} is not installed, and SKILLBAKE_NO_SKIPS is set");
        let _ =
            writeln!(std::io::stderr(), "{program} is not installed, so what needs it is skipped");
    }
    lacks
}

impl Ran {
    #[track_caller]
    pub fn expect(self, status: i32, says: &str) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert!(
            self.status == status && all.contains(says),
            "expected {status} and `{says}`, got {}:\n{all}",
            self.status
        );
        self
    }
}

pub fn request(version: &str, method: &str, mut params: Value) -> Value {
    if version == MODERN {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": MODERN,
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
        });
    }
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

pub fn opening(version: &str) -> Value {
    let handshake = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}});
    if version == MODERN {
        request(version, "server/discover", json!({}))
    } else {
        request(version, "initialize", handshake)
    }
}

pub struct Client {
    pub child: Child,
    pub greeting: Value,
    version: &'static str,
    output: BufReader<ChildStdout>,
}

impl Client {
    /// A client that has sent nothing yet.
    pub fn start(mut command: Command, version: &'static str) -> Self {
        let mut child = with_its_home(&mut command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { output, child, greeting: Value::Null, version }
    }

    pub fn open(command: Command, version: &'static str) -> Self {
        let mut client = Self::start(command, version);
        client.greeting = client.exchange(opening(version).to_string())["result"].take();
        if version != MODERN {
            client.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        }
        client
    }

    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        let _ = self.child.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat());
    }

    /// The next line, unless the server has gone.
    pub fn receive(&mut self) -> Option<String> {
        let mut line = String::new();
        self.output.read_line(&mut line).ok().and(line.ends_with('\n').then_some(line))
    }

    pub fn exchange(&mut self, line: impl AsRef<[u8]>) -> Value {
        self.send(line);
        serde_json::from_str(&self.receive().expect("a reply")).unwrap()
    }

    /// The whole reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.exchange(request(self.version, method, params).to_string())
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.ask(method, params);
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"].take()
    }

    /// The text of a call that is carried out.
    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> String {
        self.text(name, arguments, false)
    }

    #[track_caller]
    pub fn call_json(&mut self, name: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(name, arguments)).unwrap()
    }

    #[track_caller]
    pub fn refusal(&mut self, name: &str, arguments: Value) -> String {
        self.text(name, arguments, true)
    }

    pub fn tools(&mut self) -> Vec<String> {
        column(&self.result("tools/list", json!({}))["tools"], "name")
    }

    #[cfg(target_os = "linux")]
    pub fn status(&self, field: &str) -> usize {
        status(&self.child, field)
    }

    #[track_caller]
    fn text(&mut self, name: &str, arguments: Value, is_error: bool) -> String {
        let result = self.result("tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(result["isError"], is_error, "{result}");
        result["content"][0]["text"].as_str().unwrap().into()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// One field of each item.
pub fn column(items: &Value, key: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().into()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest =
            rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is not next in:\n{text}")).1;
    }
}
