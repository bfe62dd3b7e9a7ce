//! Timing, and talking to a process.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

/// The median seconds of each contender, which take turns of `turn` samples for `rounds` rounds.
pub fn interleave(
    rounds: usize,
    turn: usize,
    contenders: &mut [&mut dyn FnMut() -> f64],
) -> Vec<f64> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.extend((0..turn).map(|_| contender()));
        }
    }
    samples.into_iter().map(median).collect()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn seconds<T>(act: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(act());
    start.elapsed().as_secs_f64()
}

/// A whole run, whatever it finds.
pub fn whole_run(command: &mut Command) -> f64 {
    seconds(|| command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap())
}

pub fn shown(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// One request as a line, in the 2026-07-28 form if `modern`.
pub fn request(method: &str, mut params: Value, modern: bool) -> Vec<u8> {
    if modern {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
        });
    }
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).into()
}

/// The first request of an era.
pub fn opening(modern: bool) -> Vec<u8> {
    let handshake = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    if modern {
        request("server/discover", json!({}), true)
    } else {
        request("initialize", handshake, false)
    }
}

/// A process on two pipes.
pub struct Peer {
    pub child: Child,
    reply: Vec<u8>,
}

impl Peer {
    pub fn spawn(command: &mut Command) -> Self {
        let child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { child, reply: vec![0; 256 << 10] }
    }

    pub fn open(command: &mut Command, modern: bool) -> Self {
        let mut peer = Self::spawn(command);
        peer.result(&opening(modern));
        if !modern {
            peer.send(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
        }
        peer
    }

    /// From spawn to the end of the first reply.
    pub fn first_reply(command: &mut Command, request: &[u8]) -> f64 {
        let mut peer = None;
        seconds(|| peer.insert(Self::spawn(command)).ask(request).len())
    }

    pub fn ask(&mut self, request: &[u8]) -> &[u8] {
        self.send(request);
        let mut length = 0;
        while !self.reply[..length].ends_with(b"\n") {
            let read = self.child.stdout.as_mut().unwrap().read(&mut self.reply[length..]).unwrap();
            assert!(read > 0, "the process gave no reply");
            length += read;
        }
        &self.reply[..length]
    }

    /// Reads whole lines, up to one that holds these words.
    pub fn read_until(&mut self, words: &str) {
        let mut read = String::new();
        while !(read.contains(words) && read.ends_with('\n')) {
            let length = self.child.stdout.as_mut().unwrap().read(&mut self.reply).unwrap();
            assert!(length > 0, "the process has ended");
            read += &String::from_utf8_lossy(&self.reply[..length]);
        }
    }

    /// Asks, makes sure that the answer is no error, and returns its length.
    pub fn result(&mut self, request: &[u8]) -> usize {
        let reply = self.ask(request);
        let parsed: Value = serde_json::from_slice(reply).unwrap();
        assert!(parsed["result"].is_object() && parsed["result"]["isError"] != true, "{parsed}");
        reply.len()
    }

    /// Its peak resident memory so far, in MB.
    pub fn peak_memory(&self) -> f64 {
        peak_memory(self.child.id()).unwrap()
    }

    fn send(&mut self, line: &[u8]) {
        // The empty program may be gone already.
        let _ = self.child.stdin.as_mut().unwrap().write_all(line);
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn peak_memory(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}
