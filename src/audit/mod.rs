//! A record of every call: the last thousand in memory if a tool reads them, and all of them on disk
//! when asked.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use jiff::Timestamp;
use serde_json::{Map, Value};
use skillbake_catalog::Catalog;
use skillbake_files::digest::Digest;

use crate::call::reply::{Outcome, Refusal, Reply};
use crate::call::view::Caller;
use crate::process::log;
use crate::process::log::Level;

pub mod chain;
mod load;
mod mask;
pub mod tool;

mod record;

#[cfg(feature = "http")]
pub mod usage;
pub mod verify;
#[cfg(feature = "http")]
mod writer;

mod gathered;

pub mod logs;

pub mod report;

pub use load::Load;
use mask::Arguments;
use record::Record;

const IN_MEMORY: usize = 1000;
const SHORT_DIGEST: usize = 12;

#[derive(Default)]
pub struct Recorder {
    recent: OnceLock<Mutex<VecDeque<Record>>>,
    log: Option<chain::Log>,
    #[cfg(feature = "http")]
    usage: OnceLock<usage::Usage>,
    #[cfg(feature = "http")]
    writer: OnceLock<writer::Writer>,
}

/// A call, whose arguments the guard has redacted.
pub struct Event<'e> {
    pub caller: &'e Caller,
    pub tool: &'e str,
    pub arguments: &'e Map<String, Value>,
    pub started: Instant,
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

    /// From now on, a call is refused if the log takes no record within some seconds.
    #[cfg(feature = "http")]
    pub fn give_up_on_stalls(&self) -> std::io::Result<()> {
        if let Some(log) = &self.log {
            let _ = self.writer.set(writer::Writer::start(log.clone())?);
        }
        Ok(())
    }

    /// From now on, the last records stay in memory for [`Self::recent`].
    pub fn keep_recent(&self) {
        self.recent.get_or_init(Mutex::default);
    }

    pub fn is_on_disk(&self) -> bool {
        self.log.is_some()
    }

    /// The reply may be sent only if this succeeds.
    pub fn record(&self, event: &Event<'_>, reply: &Reply) -> Result<(), Refusal> {
        if !self.has_a_reader() {
            return Ok(());
        }
        let record = record_of(event, reply);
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
            self.append(log, record.lines(event.caller, &reply.included)).map_err(unwritable)?;
        }
        #[cfg(feature = "http")]
        if let Some(usage) = self.usage.get() {
            // A download is one use, whatever comes with it.
            let included = if reply.is_prompt { &reply.included[..] } else { &[] };
            usage.count(event.caller.view, &record, included);
        }
        let Some(recent) = self.recent.get() else { return Ok(()) };
        let mut recent = recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.len() == IN_MEMORY {
            recent.pop_front();
        }
        recent.push_back(record);
        Ok(())
    }

    /// Gives each reply a record of its own.
    pub fn record_each(
        &self,
        caller: &Caller,
        tool: &str,
        replies: impl IntoIterator<Item = Reply>,
        arguments: &Map<String, Value>,
    ) -> Result<(), Refusal> {
        replies.into_iter().try_for_each(|reply| {
            let event = Event { caller, tool, arguments, started: Instant::now() };
            self.record(&event, &reply)
        })
    }

    /// Records a client's load, unless another hook that had the same `event` has done so.
    pub fn record_load(
        &self,
        caller: &Caller,
        load: &Load,
        event: &[u8],
        outcome: Outcome,
    ) -> Result<(), Refusal> {
        let Some(log) = &self.log else { return Ok(()) };
        // Another library's copy may be of any version.
        let entry =
            if load.copy_of.is_none() { caller.view.catalog.find(&load.skill) } else { None };
        let loaded =
            Event { caller, tool: tool::LOADED, arguments: &Map::new(), started: Instant::now() };
        let mut line =
            record_of(&loaded, &Reply { entry, outcome, ..Reply::default() }).with_origin(caller);
        line["skill"] = load.skill.as_str().into();
        line["event"] = load::event_id(event, &load.skill).into();
        if let Some(library) = &load.copy_of {
            line["copy_of"] = library.as_str().into();
        }
        let is_repeat = |latest: &[u8]| outcome == Outcome::Ok && load::is_repeat(&line, latest);
        log.append_unless(is_repeat, &line).map_err(unwritable)
    }

    pub fn check_writable(&self) -> Result<(), Refusal> {
        #[cfg(feature = "http")]
        if let Some(writer) = self.writer.get() {
            writer.check_moving().map_err(unwritable)?;
        }
        self.log.as_ref().map_or(Ok(()), |log| log.check_writable().map_err(unwritable))
    }

    /// The records in memory, oldest first.
    pub fn recent(&self, catalog: &Catalog) -> Vec<Value> {
        let Some(recent) = self.recent.get() else { return Vec::new() };
        let recent = recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.iter().map(|record| record.to_json(catalog)).collect()
    }

    /// Making a record is a tenth of a call, and most servers have nobody to give it to.
    fn has_a_reader(&self) -> bool {
        #[cfg(feature = "http")]
        if self.usage.get().is_some() {
            return true;
        }
        self.log.is_some() || self.recent.get().is_some() || log::shows(Level::Info)
    }

    fn append(&self, log: &chain::Log, lines: Vec<Value>) -> Result<(), chain::Unwritable> {
        #[cfg(feature = "http")]
        if let Some(writer) = self.writer.get() {
            return writer.append(lines);
        }
        lines.iter().try_for_each(|line| log.append(line))
    }
}

fn record_of(event: &Event<'_>, reply: &Reply) -> Record {
    let omits_arguments = event.caller.view.catalog.root().omits_arguments.get();
    let is_of_sync = [tool::SYNC, tool::SYNC_REMOVED].contains(&event.tool);
    Record {
        folder: is_of_sync.then(|| Digest::of_json(event.arguments).hex()[..SHORT_DIGEST].into()),
        time: Timestamp::now(),
        user: event.caller.user.clone(),
        client: event.caller.client.clone(),
        tool: event.tool.into(),
        entry: reply.entry,
        file: reply.file.map(|file| &file.digest),
        arguments: if omits_arguments {
            Arguments::of(&Map::new())
        } else {
            Arguments::of(event.arguments)
        },
        micros: event.started.elapsed().as_micros() as u64,
        outcome: reply.outcome,
        rule: reply.rule.clone(),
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
