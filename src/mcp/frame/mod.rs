//! JSON-RPC over standard input and output: one line in, one line out.
//!
//! A request is answered before the next is read, so a client that floods and does not read is
//! held up by the pipe, and cannot grow the server.

mod skim;
pub mod unwrap;

pub mod message;

mod bridge;
pub mod fast;
mod lines;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bridge::Bridge;
use fast::{Era, Fast};
use lines::{KEPT, Line, Lines};
use message::{Fault, Message, Request};
use serde_json::value::RawValue;

use super::route::Server;
use crate::call::surrogates;
use crate::call::view::Caller;
use crate::process::log::Level;
use crate::process::{self, log};

/// One client's conversation.
pub struct Session {
    server: Arc<Server>,
    fast: Fast,
    bridge: Bridge,
    opened: Opened,
}

/// How the client opened the conversation.
#[derive(Clone, Copy, PartialEq)]
enum Opened {
    NotYet,
    /// With `initialize`. Only 2025-03-26 has batches.
    Handshake {
        batches: bool,
    },
    /// With a request that carries its own version.
    Inline,
}

/// Serves until the input ends or the client stops reading.
pub fn serve(
    server: Arc<Server>,
    caller: Caller,
    input: impl Read,
    mut output: impl Write,
) -> io::Result<()> {
    let mut session = Session::new(server, caller);
    let mut lines = Lines::new(input);
    let mut out = Vec::new();
    let mut converse = || {
        while let Some(line) = lines.next()? {
            process::set_busy(true);
            match line {
                Line::Whole(line) => session.answer(line, &mut out, &mut output)?,
                Line::TooLong(skim) => Fault::too_long(skim.id()).write(&mut out),
            }
            if !out.is_empty() {
                out.push(b'\n');
                output.write_all(&out).and_then(|()| output.flush())?;
                out.clear();
                out.shrink_to(KEPT);
            }
            process::set_busy(false);
        }
        Ok(())
    };
    converse().or_else(|error: io::Error| match error.kind() {
        io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset => Ok(()),
        _ => Err(error),
    })
}

impl Session {
    pub fn new(server: Arc<Server>, caller: Caller) -> Self {
        Self {
            bridge: Bridge::new(server.clone(), caller.clone()),
            fast: Fast::new(caller),
            server,
            opened: Opened::NotYet,
        }
    }

    /// Appends the reply to `out`, if there is one. A long batch's start is moved on to `spill`.
    pub fn answer(
        &mut self,
        line: &[u8],
        out: &mut Vec<u8>,
        spill: &mut dyn Write,
    ) -> io::Result<()> {
        let line = surrogates::mend(line);
        let unwrapped = unwrap::arguments(&line);
        match Message::parse(unwrapped.as_deref().unwrap_or(&line)) {
            Ok(Message::Batch(items)) if self.opened == (Opened::Handshake { batches: true }) => {
                self.batch(&items, out, spill)?
            }
            Ok(Message::Batch(_)) => Fault::invalid(
                None,
                "only revision 2025-03-26 has batches; send one request a line",
            )
            .write(out),
            Ok(Message::Request(request)) => self.request(&request, out),
            Ok(Message::NeedsNoReply) => {}
            Err(fault) => fault.write(out),
        }
        Ok(())
    }

    fn batch(
        &mut self,
        items: &[&RawValue],
        out: &mut Vec<u8>,
        spill: &mut dyn Write,
    ) -> io::Result<()> {
        let mut separator = b'[';
        for item in items {
            let message = Message::parse(item.get().as_bytes());
            if matches!(message, Ok(Message::NeedsNoReply)) {
                continue;
            }
            if out.len() > KEPT {
                spill.write_all(out)?;
                out.clear();
            }
            out.push(std::mem::replace(&mut separator, b','));
            match message {
                Ok(Message::Request(request)) if request.method == "initialize" => {
                    Fault::invalid(Some(request.id.get()), "`initialize` cannot be part of a batch")
                        .write(out)
                }
                Ok(Message::Request(request)) => self.request(&request, out),
                Ok(_) => Fault::invalid(None, "a batch cannot hold a batch").write(out),
                Err(fault) => fault.write(out),
            }
        }
        if separator == b',' {
            out.push(b']');
        }
        Ok(())
    }

    fn request(&mut self, request: &Request<'_>, out: &mut Vec<u8>) {
        log::write(Level::Debug, || format!("request {}", self.server.quotable(&request.method)));
        let start = out.len();
        if catch_unwind(AssertUnwindSafe(|| self.dispatch(request, out))).is_err() {
            out.truncate(start);
            Fault::internal(request.id.get()).write(out);
        }
    }

    fn dispatch(&mut self, request: &Request<'_>, out: &mut Vec<u8>) {
        let admits = |era| match self.opened {
            Opened::Handshake { .. } => true,
            Opened::NotYet | Opened::Inline => era == Era::Modern,
        };
        if self.fast.answer(&self.server, request, admits, out) {
            if self.opened == Opened::NotYet {
                self.opened = Opened::Inline;
                self.bridge.open_inline();
            }
            return;
        }
        if self.fast.is_discovery(&self.server, request) {
            message::write_reply(out, request.id.get(), "result", &self.bridge.discovery());
            return;
        }
        if let Some(handshake) = self.bridge.answer(request, out) {
            self.opened = Opened::Handshake { batches: handshake.version == "2025-03-26" };
            self.fast.introduce(handshake.client);
        } else if self.opened == Opened::NotYet && self.bridge.is_open() {
            self.opened = Opened::Inline;
        }
    }
}
