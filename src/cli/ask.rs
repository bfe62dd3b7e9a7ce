//! `list`, `search` and `call`: a client's answers, for a person or a script.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, Value, json};
use skillbake_exit::ExitStatus;
use skillbake_text::invisible::{escaped_in_json, spelled_out};
use skillbake_text::{decode, one_line, shorten, visible};

use super::args::Search;
use super::output::{finish, note, print};
use crate::call::view::{Caller, View};
use crate::mcp::frame::message::MAX_REQUEST;
use crate::mcp::route::Server;

pub struct Terminal {
    server: Server,
    caller: Caller,
}

impl Terminal {
    pub fn new(server: Server, view: View) -> Self {
        Self { server, caller: Caller { client: "command line".into(), ..Caller::local(view) } }
    }

    pub fn list(&self, as_json: bool) -> Result<ExitStatus> {
        let listing = self.server.listing(&self.caller);
        if as_json {
            return finish(&format!("{{\"tools\":{listing}}}\n"));
        }
        let view = self.caller.view;
        let line = |name: &str, description: &str| {
            format!("{name:32} {}\n", visible(&shorten(&one_line(description), 100)))
        };
        let tools: Vec<Value> = serde_json::from_str(&listing).expect("a listing is JSON");
        let field = |tool: &'_ Value, key: &str| tool[key].as_str().unwrap_or_default().to_owned();
        let mut out: String = tools
            .iter()
            .map(|tool| line(&field(tool, "name"), &field(tool, "description")))
            .collect();
        let listed: HashSet<_> = tools.iter().map(|tool| field(tool, "name")).collect();
        for (heading, for_model) in [
            ("Not listed as tools, but found by search and called by name:", true),
            ("Only as prompts, for the user to invoke:", false),
        ] {
            let others = view.entries().filter(|entry| {
                !listed.contains(view.name(*entry))
                    && !view.is_native(*entry)
                    && view.has_for_model(*entry) == for_model
            });
            let lines: String = others
                .map(|entry| {
                    line(view.name(entry), view.catalog.str(view.entry(entry).description))
                })
                .collect();
            if !lines.is_empty() {
                out += &format!("\n{heading}\n{lines}");
            }
        }
        finish(&out)
    }

    pub fn search(&self, search: &Search) -> Result<ExitStatus> {
        let Search { query, tag, category, limit, in_files } = search;
        let arguments = [
            ("query", json!(query.join(" "))),
            ("tag", json!(tag)),
            ("category", json!(category)),
            ("limit", json!(limit)),
            ("in_files", json!(in_files)),
        ];
        self.answer(
            "skill_search",
            arguments.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            false,
        )
    }

    pub fn call(&self, tool: &str, arguments: &str, as_json: bool) -> Result<ExitStatus> {
        let mut bytes = Vec::new();
        if arguments == "-" {
            let read = std::io::stdin().take(MAX_REQUEST as u64 + 1).read_to_end(&mut bytes);
            read.map_err(|error| anyhow!("cannot read the arguments: {error}"))?;
        } else {
            bytes.extend(arguments.bytes());
        }
        if bytes.len() > MAX_REQUEST {
            bail!("the arguments are larger than 4 MiB; send less in one call");
        }
        let form = r#"give one JSON object, such as '{"instruction": "…"}'"#;
        match serde_json::from_slice(&decode::readable(&bytes)) {
            Ok(Value::Object(arguments)) => self.answer(tool, arguments, as_json),
            Ok(_) => Err(anyhow!("the arguments are not an object; {form}")),
            Err(error) => Err(anyhow!("the arguments are not JSON ({error}); {form}")),
        }
    }

    fn answer(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        as_json: bool,
    ) -> Result<ExitStatus> {
        let reply = self
            .server
            .call(&self.caller, tool, arguments)
            .map_err(|unknown| anyhow!(visible(&unknown.0)))?;
        let is_error = reply.is_error();
        match (as_json, is_error) {
            (true, _) => {
                let json = reply.into_value(self.server.catalog).to_string();
                print(&format!("{}\n", escaped_in_json(&json)))?;
            }
            (false, true) => note(&visible(&reply.into_text(self.server.catalog))),
            (false, false) => {
                let text = spelled_out(&reply.into_text(self.server.catalog)).into_owned();
                print(&if text.ends_with('\n') { text } else { text + "\n" })?;
            }
        }
        Ok(ExitStatus::of_check(!is_error))
    }
}
