//! Stands between a client and whichever server was baked last.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use skillbake_files::disk;
use skillbake_files::disk::Mode;

use super::error::Error;

const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
const LISTS: [&str; 3] = ["tools", "prompts", "resources"];

/// Why the library does not pass, while it does not.
type Fault = Arc<Mutex<Option<String>>>;

pub struct Relay {
    executable: PathBuf,
    options: Vec<OsString>,
    server: Option<(Child, JoinHandle<()>)>,
    fault: Fault,
    /// The client's `initialize`, which each new server must hear too.
    handshake: Option<Vec<u8>>,
    /// The id and filter of each `subscriptions/listen`. A client of revision 2026-07-28 sends no
    /// `initialize`, and subscribes instead.
    subscriptions: Vec<(Value, Value)>,
}

impl Relay {
    pub fn new(executable: PathBuf, options: Vec<OsString>) -> Self {
        Self {
            executable,
            options,
            server: None,
            fault: Fault::default(),
            handshake: None,
            subscriptions: Vec::new(),
        }
    }

    /// Puts a new server in the old one's place, and tells the client.
    pub fn replace(&mut self, executable: &[u8]) -> Result<(), Error> {
        self.stop()?;
        disk::replace(&self.executable, executable, Mode::BuiltProgram)?;
        let mut command = Command::new(&self.executable);
        command.args(&self.options).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = spawn_once_free(&mut command)?;
        let replies = BufReader::new(child.stdout.take().expect("it is piped"));
        // The client has had the reply to its handshake.
        let (repeated, fault) = (usize::from(self.handshake.is_some()), self.fault.clone());
        let forwarder = std::thread::spawn(move || {
            for reply in replies.lines().map_while(Result::ok).skip(repeated) {
                send(&amended(reply, &fault));
            }
        });
        self.server = Some((child, forwarder));
        if let Some(handshake) = self.handshake.clone() {
            self.forward(&handshake)?;
        }
        self.announce();
        Ok(())
    }

    pub fn set_fault(&self, fault: Option<String>) {
        *self.fault.lock().expect("no holder panics") = fault;
    }

    /// Takes one line from the client.
    pub fn take(&mut self, line: &[u8]) -> Result<(), Error> {
        let message: Value = serde_json::from_slice(line).unwrap_or_default();
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            Some("initialize") if !id.is_null() => self.handshake = Some(line.into()),
            Some("subscriptions/listen") if !id.is_null() => {
                let keys = LISTS.map(|list| format!("{list}ListChanged"));
                let asked = keys.into_iter().filter(|key| params["notifications"][key] == true);
                let filter: Value = asked.map(|key| (key, true)).collect();
                let params = json!({"_meta": {SUBSCRIPTION_ID: id}, "notifications": filter});
                notify("notifications/subscriptions/acknowledged", params);
                self.subscriptions.push((id.clone(), filter));
                return Ok(());
            }
            Some("notifications/cancelled") => {
                self.subscriptions.retain(|(id, _)| *id != params["requestId"])
            }
            _ => {}
        }
        self.forward(line)
    }

    /// Waits until the server has answered all that it was asked.
    pub fn stop(&mut self) -> Result<(), Error> {
        let Some((mut child, forwarder)) = self.server.take() else { return Ok(()) };
        let ended = child.wait()?;
        forwarder.join().expect("it does not panic");
        if ended.success() { Ok(()) } else { Err(Error::ServerEnded) }
    }

    fn forward(&mut self, line: &[u8]) -> Result<(), Error> {
        let input = self.server.as_mut().and_then(|(child, _)| child.stdin.as_mut());
        input.ok_or(Error::ServerEnded)?.write_all(line).map_err(|_| Error::ServerEnded)
    }

    fn announce(&self) {
        for list in LISTS {
            let method = format!("notifications/{list}/list_changed");
            if self.handshake.is_some() {
                notify(&method, json!({}));
            }
            for (id, filter) in &self.subscriptions {
                if filter[format!("{list}ListChanged")] == true {
                    notify(&method, json!({"_meta": {SUBSCRIPTION_ID: id}}));
                }
            }
        }
    }
}

/// Linux runs no file that is open for writing. If the next check starts git while a server is
/// being written, that child has the file open for a moment.
fn spawn_once_free(command: &mut Command) -> io::Result<Child> {
    const PATIENCE: Duration = Duration::from_secs(5);
    const PAUSE: Duration = Duration::from_millis(2);

    let start = Instant::now();
    loop {
        let spawned = command.spawn();
        let is_busy =
            spawned.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::ExecutableFileBusy);
        if !is_busy || start.elapsed() > PATIENCE {
            return spawned;
        }
        std::thread::sleep(PAUSE);
    }
}

/// A built server says that its lists never change. This one's do.
fn amended(reply: String, fault: &Fault) -> String {
    let Ok(mut message) = serde_json::from_str::<Value>(&reply) else { return reply };
    let Some(result) = message.get_mut("result") else { return reply };
    if let Some(capabilities) = result.get_mut("capabilities") {
        for list in LISTS {
            capabilities[list]["listChanged"] = true.into();
        }
    }
    if let Some(lifetime) = result.get_mut("ttlMs") {
        *lifetime = 0.into();
    }
    // Clients hide a server's standard error, so the author would not learn why an edit does nothing.
    if let Some(Value::Array(content)) = result.get_mut("content")
        && let Some(fault) = &*fault.lock().expect("no holder panics")
    {
        content.push(json!({"type": "text", "text": fault}));
    }
    message.to_string()
}

fn notify(method: &str, params: Value) {
    send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
}

/// A client that has gone also closes our input, which ends the relay.
fn send(line: &str) {
    let _ = writeln!(io::stdout().lock(), "{line}");
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_server_starts_once_nothing_has_it_open_for_writing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("server");
        disk::replace(&path, b"#!/bin/sh\n", Mode::BuiltProgram).unwrap();
        let open = std::fs::File::options().write(true).open(&path).unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(100));
            drop(open);
        });
        assert!(spawn_once_free(&mut Command::new(&path)).unwrap().wait().unwrap().success());
    }
}
