//! One record, and its JSON.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use serde_json::{Value, json};
use skillbake_catalog::Catalog;
use skillbake_catalog::blob::Span;
use skillbake_files::digest::Digest;
use skillbake_text::shorten;

use super::mask::Arguments;
use crate::call::reply::Outcome;
use crate::call::view::Caller;
use crate::process;

const MAX_NAME: usize = 200;
/// More would make a line too long.
const MAX_INCLUDED: usize = 12;

pub struct Record {
    pub time: Timestamp,
    pub user: Arc<str>,
    pub client: Arc<str>,
    pub tool: String,
    pub entry: Option<usize>,
    /// Set where one file was served, and not the skill.
    pub file: Option<&'static [u8; 32]>,
    pub arguments: Arguments,
    /// For `sync`, a digest that tells its folders apart where their paths are not recorded.
    pub folder: Option<String>,
    pub micros: u64,
    pub outcome: Outcome,
    pub rule: Option<Cow<'static, str>>,
}

impl Record {
    /// As a log on disk has it, which other libraries and other machines may share.
    pub fn with_origin(&self, caller: &Caller) -> Value {
        static HOST: LazyLock<Option<String>> = LazyLock::new(process::host_name);
        let (view, catalog) = (caller.view, caller.view.catalog);
        let (mut record, root) = (self.to_json(catalog), catalog.root());
        let entry = self.entry.map(|entry| &catalog.entries()[entry]);
        record["skill_version"] = json!(entry.and_then(|entry| text(catalog, entry.version)));
        record["skill_digest"] = json!(entry.and_then(|entry| text(catalog, entry.digest)));
        record["library"] = json!(text(catalog, root.name));
        record["library_version"] = json!(text(catalog, root.version));
        record["library_digest"] = json!(text(catalog, root.digest));
        if let Some(part) = text(catalog, root.part) {
            record["library_part"] = json!(part);
        }
        if root.unapproved.get() {
            record["library_status"] = json!("unapproved");
        }
        if !view.teams.is_empty() {
            record["teams"] = Value::from_iter(view.team_names());
        }
        if let Some(remote) = &caller.remote {
            record["remote"] = true.into();
            if let Some(subject) = remote.subject() {
                record["subject"] = subject.into();
            }
        }
        if let Some(folder) = &self.folder {
            record["folder"] = folder.as_str().into();
        }
        record["host"] = json!(*HOST);
        record
    }

    /// The same, with the other skills that were handed out. Many of them take several lines.
    pub fn lines(&self, caller: &Caller, included: &[usize]) -> Vec<Value> {
        let catalog = caller.view.catalog;
        let describe = |at: &usize| {
            let entry = &catalog.entries()[*at];
            let [skill, version, digest] =
                [entry.name, entry.version, entry.digest].map(|span| text(catalog, span));
            json!({"skill": skill, "version": version, "digest": digest})
        };
        let mut lines = vec![self.with_origin(caller)];
        for (number, some) in included.chunks(MAX_INCLUDED).enumerate() {
            if number > 0 {
                lines.push(self.with_origin(caller));
                lines[number]["continued"] = true.into();
            }
            lines[number]["includes"] = some.iter().map(describe).collect();
        }
        lines
    }

    pub fn to_json(&self, catalog: &Catalog) -> Value {
        let entry = self.entry.map(|entry| &catalog.entries()[entry]);
        let digest = self
            .file
            .map(|digest| Digest(*digest).to_string())
            .or(entry.map(|entry| catalog.str(entry.digest).into()));
        json!({
            "time": format!("{:.6}", self.time),
            "user": shorten(&self.user, MAX_NAME),
            "client": &*self.client,
            "tool": self.tool,
            "skill": entry.map(|entry| catalog.str(entry.name)),
            "digest": if self.outcome == Outcome::Refused { None } else { digest },
            "arguments": self.arguments.summary(),
            "duration_us": self.micros,
            "outcome": self.outcome.name(),
            "rule": self.rule,
        })
    }
}

fn text(catalog: &Catalog, span: Span) -> Option<Cow<'static, str>> {
    if span.is_empty() { None } else { Some(shorten(catalog.str(span), MAX_NAME)) }
}
