//! The HTTP host under wrk, on loopback, beside nginx and FastMCP.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::bench::{Bench, fastmcp, peer};
use crate::library::MEASURED;
use crate::measure::{median, request};
use crate::serving::{skill_call, skill_resource};

pub struct Running(pub Child);

/// What wrk sends, and where.
struct Load {
    name: &'static str,
    port: u16,
    path: String,
    headers: Vec<String>,
    body: Option<String>,
}

pub fn http(bench: &Bench) {
    if peer("wrk", &["--version"], "wrk").and(peer("nginx", &["-v"], "nginx")).is_none() {
        return;
    }
    let library = bench.library(44);
    let [ours, nginx, python] = [(); 3].map(|()| free_port());
    let mut running = vec![Running::start(
        Command::new(bench.server(&library, &["--http"])).args([
            "serve",
            "--http",
            &ours.to_string(),
        ]),
        ours,
    )];

    let mcp = |name, port, method: &str, params: Value, modern: bool| {
        let mut headers = vec![
            "Content-Type: application/json".into(),
            "Accept: application/json, text/event-stream".into(),
        ];
        headers.push(format!(
            "MCP-Protocol-Version: {}",
            if modern { "2026-07-28" } else { "2025-11-25" }
        ));
        headers.extend(
            [format!("Mcp-Method: {method}"), format!("Mcp-Name: {MEASURED}")]
                .into_iter()
                .filter(|_| modern),
        );
        Load {
            name,
            port,
            path: "/mcp".into(),
            headers,
            body: Some(String::from_utf8(request(method, params, modern)).unwrap()),
        }
    };
    let mut loads = vec![
        Load {
            name: "nginx, the same bytes as a file",
            port: nginx,
            path: "/reply.json".into(),
            headers: Vec::new(),
            body: None,
        },
        mcp("`/mcp`, 2025-11-25", ours, "tools/call", skill_call(), false),
        mcp("`/mcp`, 2026-07-28", ours, "tools/call", skill_call(), true),
        Load {
            name: "`POST /tools/NAME`",
            port: ours,
            path: format!("/tools/{MEASURED}"),
            headers: Vec::new(),
            body: Some(skill_call()["arguments"].to_string()),
        },
    ];
    // nginx's workers run as nobody, who may not be able to enter the checkout.
    let site = tempfile::Builder::new()
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .tempdir()
        .unwrap();
    fs::write(site.path().join("reply.json"), loads[1].once()).unwrap();
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .concat();
    let config = format!(
        "daemon off; pid pid; worker_processes auto; events {{}} http {{ {temporary} access_log off; sendfile on; tcp_nopush on; \
        keepalive_requests 1000000; server {{ listen 127.0.0.1:{nginx}; root .; }} }}"
    );
    fs::write(site.path().join("nginx.conf"), config).unwrap();
    running.push(Running::start(
        Command::new("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(site.path()),
        nginx,
    ));
    if let Some(mut command) = fastmcp(&library) {
        running.push(Running::start(command.arg(python.to_string()), python));
        loads.push(mcp(
            "FastMCP, the same skill as a resource",
            python,
            "resources/read",
            skill_resource(),
            false,
        ));
    }

    let rounds = [(); 3].map(|()| loads.iter().map(|load| load.rate(bench)).collect::<Vec<_>>());
    let rates: Vec<_> =
        (0..loads.len()).map(|at| median(rounds.iter().map(|round| round[at]).collect())).collect();
    println!("| An 8 KB skill | Requests a second | × nginx | × FastMCP |\n|---|--:|--:|--:|");
    for (load, rate) in loads.iter().zip(&rates) {
        let over_python =
            rates.get(4).map_or(String::new(), |python| format!("{:.0}", rate / python));
        println!("| {} | {rate:.0} | {:.2} | {over_python} |", load.name, rate / rates[0]);
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Load {
    /// One reply's body, which must hold the skill.
    fn once(&self) -> String {
        let (method, body) = self.body.as_ref().map_or(("GET", ""), |body| ("POST", body));
        let headers: String = self.headers.iter().map(|header| format!("{header}\r\n")).collect();
        let (mut stream, mut reply) =
            (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        write!(stream, "{method} {} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n{body}", self.path, self.port, body.len()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200") && reply.len() > 8000, "{reply}");
        reply.split_once("\r\n\r\n").unwrap().1.into()
    }

    fn rate(&self, bench: &Bench) -> f64 {
        self.once();
        let script = bench.folder.join("wrk.lua");
        fs::write(
            &script,
            self.body.as_ref().map_or(String::new(), |body| {
                format!("wrk.method = 'POST'\nwrk.body = [==[{body}]==]\n")
            }),
        )
        .unwrap();
        let mut wrk = Command::new("wrk");
        wrk.args(["-t1", "-c32", "-d3s", "-s"])
            .arg(script)
            .args(self.headers.iter().flat_map(|header| ["-H", header]));
        let report = String::from_utf8(
            wrk.arg(format!("http://127.0.0.1:{}{}", self.port, self.path))
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap();
        assert!(!report.contains("Non-2xx"), "{report}");
        report
            .split_once("Requests/sec:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap()
    }
}

impl Running {
    pub fn start(command: &mut Command, port: u16) -> Self {
        let running = Self(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let listens = (0..600).any(|_| {
            TcpStream::connect(("127.0.0.1", port))
                .map_err(|_| std::thread::sleep(Duration::from_millis(50)))
                .is_ok()
        });
        assert!(listens, "{command:?} does not listen");
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Not SIGKILL, which would leave nginx's workers behind.
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}
