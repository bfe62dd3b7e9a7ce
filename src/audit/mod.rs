//! A record of every call: the last thousand in memory, and all of them on disk when asked.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Instant;

use jiff::Timestamp;
use serde_json::{Map, Value, json};
use skillbake_catalog::Catalog;
use skillbake_catalog::blob::Span;
use skillbake_files::digest::Digest;
use skillbake_text::shorten;

use crate::call::reply::{Outcome, Refusal, Reply};
use crate::call::view::{Caller, View};
use crate::process;
use crate::process::log;
use crate::process::log::Level;

pub mod chain;
mod mask;
mod tool;
#[cfg(feature = "http")]
pub mod usage;

pub mod verify;

pub mod report;

pub use tool::SUGGESTED;

const IN_MEMORY: usize = 1000;
const MAX_NAME: usize = 200;

#[derive(Default)]
pub struct Recorder {
    recent: Mutex<VecDeque<Record>>,
    log: Option<chain::Log>,
    #[cfg(feature = "http")]
    usage: std::sync::OnceLock<usage::Usage>,
}

/// A call, whose arguments the guard has redacted.
pub struct Event<'e> {
    pub caller: &'e Caller,
    pub tool: &'e str,
    pub arguments: &'e Map<String, Value>,
    pub started: Instant,
}

struct Record {
    time: Timestamp,
    user: Arc<str>,
    client: Arc<str>,
    tool: String,
    entry: Option<usize>,
    /// Set where one file was served, and not the skill.
    file: Option<&'static [u8; 32]>,
    arguments: String,
    micros: u64,
    outcome: Outcome,
    rule: Option<Cow<'static, str>>,
}

impl Recorder {
    pub fn new(dir: Option<PathBuf>) -> Self {
        Self { log: dir.map(chain::Log::new), ..Self::default() }
    }

    /// Calls are counted from the first time that this is asked for.
    #[cfg(feature = "http")]
    pub fn usage(&self) -> &usage::Usage {
        self.usage.get_or_init(Default::default)
    }

    pub fn is_on_disk(&self) -> bool {
        self.log.is_some()
    }

    /// The reply may be sent only if this succeeds.
    pub fn record(&self, event: &Event<'_>, reply: &Reply) -> Result<(), Refusal> {
        let omits_arguments = event.caller.view.catalog.root().omits_arguments.get();
        let arguments = if omits_arguments { "{}".into() } else { mask::summary(event.arguments) };
        let record = Record {
            time: Timestamp::now(),
            user: event.caller.user.clone(),
            client: event.caller.client.clone(),
            tool: event.tool.into(),
            entry: reply.entry,
            file: reply.file.map(|file| &file.digest),
            arguments,
            micros: event.started.elapsed().as_micros() as u64,
            outcome: reply.outcome,
            rule: reply.rule.clone(),
        };
        log::write(Level::Info, || {
            format!(
                "{} {} {} in {} µs",
                record.tool,
                record.outcome.name(),
                record.rule.as_deref().unwrap_or("-"),
                record.micros
            )
        });
        if let Some(log) = &self.log {
            log.append(&record.with_origin(event.caller.view)).map_err(unwritable)?;
        }
        #[cfg(feature = "http")]
        if let Some(usage) = self.usage.get() {
            usage.count(
                event.caller.view,
                record.entry,
                record.outcome.name(),
                record.time.as_second(),
                record.micros,
            );
        }
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.len() == IN_MEMORY {
            recent.pop_front();
        }
        recent.push_back(record);
        Ok(())
    }

    /// Records that these skills are handed out or named, each by itself.
    pub fn record_each(
        &self,
        caller: &Caller,
        tool: &str,
        skills: impl IntoIterator<Item = usize>,
        arguments: &Map<String, Value>,
    ) -> Result<(), Refusal> {
        skills.into_iter().try_for_each(|skill| {
            let event = Event { caller, tool, arguments, started: Instant::now() };
            self.record(&event, &Reply::text("").about(skill, None))
        })
    }

    pub fn check_writable(&self) -> Result<(), Refusal> {
        self.log.as_ref().map_or(Ok(()), |log| log.check_writable().map_err(unwritable))
    }

    /// The records in memory, oldest first.
    pub fn recent(&self, catalog: &Catalog) -> Vec<Value> {
        self.recent
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .map(|record| record.to_json(catalog))
            .collect()
    }
}

impl Record {
    /// As a log on disk has it, which other libraries and other machines may share.
    fn with_origin(&self, view: View) -> Value {
        static HOST: LazyLock<Option<String>> = LazyLock::new(process::host_name);
        let catalog = view.catalog;
        let (mut record, root) = (self.to_json(catalog), catalog.root());
        let entry = self.entry.map(|entry| &catalog.entries()[entry]);
        let text = |span: Span| {
            if span.is_empty() { None } else { Some(shorten(catalog.str(span), MAX_NAME)) }
        };
        record["skill_version"] = json!(entry.and_then(|entry| text(entry.version)));
        record["skill_digest"] = json!(entry.and_then(|entry| text(entry.digest)));
        record["library"] = json!(text(root.name));
        record["library_version"] = json!(text(root.version));
        record["library_digest"] = json!(text(root.digest));
        if root.unapproved.get() {
            record["library_status"] = json!("unapproved");
        }
        if !view.teams.is_empty() {
            record["teams"] = Value::from_iter(view.team_names());
        }
        record["host"] = json!(*HOST);
        record
    }

    fn to_json(&self, catalog: &Catalog) -> Value {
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
            "arguments": self.arguments,
            "duration_us": self.micros,
            "outcome": self.outcome.name(),
            "rule": self.rule,
        })
    }
}

fn unwritable(cause: chain::Unwritable) -> Refusal {
    log::write(Level::Error, || cause.to_string());
    Refusal::by_rule(
        "audit",
        format!(
            "Refused: every call must be recorded, and {cause}. Ask whoever runs this server to mend that."
        ),
    )
}
