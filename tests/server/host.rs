//! Starts an HTTP host on loopback, and talks to it byte by byte.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStderr, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::client::{MODERN, command, run};
use crate::fixture::KITCHEN_ON_HTTP;

pub const MCP: &str =
    "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n";

/// A host that is silent for so long has hung, and the test fails instead of hanging with it.
const HUNG_AFTER: Duration = Duration::from_secs(120);

pub struct Host {
    pub child: Child,
    pub address: String,
    log: BufReader<ChildStderr>,
}

impl Host {
    pub fn start(args: &[&str]) -> Self {
        Self::of(&KITCHEN_ON_HTTP, args)
    }

    pub fn of(server: &Path, args: &[&str]) -> Self {
        let mut child = command(server, &["serve", "--http", "0"])
            .args(args)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        log.read_line(&mut line).unwrap();
        let address = line
            .split_once("http://")
            .and_then(|(_, rest)| rest.split_once(';'))
            .unwrap_or_else(|| panic!("{line}"))
            .0
            .into();
        Self { child, address, log }
    }

    /// Waits for the next line of its standard error.
    pub fn logged(&mut self) -> String {
        let mut line = String::new();
        self.log.read_line(&mut line).unwrap();
        line
    }

    /// Sends a request's head.
    pub fn begin(&self, route: &str, headers: &str, length: usize) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(HUNG_AFTER)).unwrap();
        let host = if headers.contains("Host: ") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address)
        };
        let close = if headers.contains("Upgrade") { "" } else { "Connection: close\r\n" };
        stream
            .write_all(
                format!(
                    "{route} HTTP/1.1\r\n{host}{close}Content-Length: {length}\r\n{headers}\r\n"
                )
                .as_bytes(),
            )
            .unwrap();
        stream
    }

    pub fn ask(&self, route: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let mut stream = self.begin(route, headers, body.len());
        let _ = stream.write_all(body.as_bytes());
        finish(stream)
    }

    pub fn text(&self, route: &str, headers: &str, body: &str) -> (u16, String) {
        let (status, body) = self.ask(route, headers, body);
        let mut unpacked = Vec::new();
        let is_packed = flate2::read::GzDecoder::new(&body[..]).read_to_end(&mut unpacked).is_ok();
        (status, String::from_utf8_lossy(if is_packed { &unpacked } else { &body }).into())
    }

    pub fn socket(&self, headers: &str) -> Socket {
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
        let mut stream = BufReader::new(self.begin("GET /ws", &format!("{upgrade}{headers}"), 0));
        let head = read_head(&mut stream);
        assert!(head.starts_with("http/1.1 101"), "{head}");
        Socket(stream)
    }

    /// The replies to some messages over a WebSocket.
    pub fn over_socket(&self, headers: &str, messages: &[Value]) -> Vec<String> {
        let mut socket = self.socket(headers);
        messages.iter().map(|message| socket.exchange(message)).collect()
    }
}

pub struct Socket(BufReader<TcpStream>);

impl Socket {
    pub fn exchange(&mut self, message: &Value) -> String {
        let text = format!("{:126}", message.to_string());
        let frame =
            [&[0x81, 0xfe], &(text.len() as u16).to_be_bytes()[..], &[0; 4], text.as_bytes()];
        self.0.get_mut().write_all(&frame.concat()).unwrap();
        self.receive()
    }

    /// The content of the next frame.
    pub fn receive(&mut self) -> String {
        let mut take = |count: usize| {
            let mut bytes = vec![0; count];
            self.0.read_exact(&mut bytes).map(|()| bytes).unwrap()
        };
        let length = match take(2)[1] {
            126 => u16::from_be_bytes(take(2).try_into().unwrap()).into(),
            127 => u64::from_be_bytes(take(8).try_into().unwrap()) as usize,
            short => short.into(),
        };
        String::from_utf8_lossy(&take(length)).into()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A reply's head in lower case, or nothing if the connection was closed.
pub fn read_head(stream: &mut impl BufRead) -> String {
    let lines = stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    Vec::from_iter(lines).join("\n").to_lowercase()
}

/// The status, or 0 if there is no reply, and the body.
pub fn finish(stream: TcpStream) -> (u16, Vec<u8>) {
    let (mut stream, mut body) = (BufReader::new(stream), Vec::new());
    let head = read_head(&mut stream);
    if head.contains("transfer-encoding: chunked") {
        while let Ok(size @ 1..) =
            u64::from_str_radix(stream.by_ref().lines().next().unwrap().unwrap().trim(), 16)
        {
            stream.by_ref().take(size).read_to_end(&mut body).unwrap();
            stream.read_exact(&mut [0; 2]).unwrap();
        }
    } else {
        let _ = stream.read_to_end(&mut body);
    }
    (head.get(9..12).map_or(0, |status| status.parse().unwrap()), body)
}

/// A new token's header.
pub fn issue(server: &Path, file: &Path, args: &[&str]) -> String {
    let ran = run(command(server, &["token", "--tokens"]).arg(file).args(args), "").expect(0, "");
    format!("Authorization: Bearer {}\r\n", ran.out.trim())
}

pub fn mcp_headers(version: &str, message: &Value) -> String {
    let name = message["params"]["name"]
        .as_str()
        .map_or(String::new(), |name| format!("Mcp-Name: {name}\r\n"));
    let routing = if version == MODERN {
        format!("Mcp-Method: {}\r\n{name}", message["method"].as_str().unwrap())
    } else {
        String::new()
    };
    format!("{MCP}MCP-Protocol-Version: {version}\r\n{routing}")
}

#[track_caller]
pub fn soon_gets(host: &Host, route: &str, headers: &str, status: u16) {
    let gets = |_| {
        std::thread::sleep(Duration::from_millis(100));
        host.ask(route, headers, "").0 == status
    };
    assert!((0..200).any(gets), "{route} never got {status}");
}
