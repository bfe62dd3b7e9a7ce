//! MCP over WebSocket. Each socket is a conversation, as on stdio.

use std::io::Cursor;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::body::Bytes;
use axum::extract::ws::{self, CloseFrame, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use tokio::sync::watch;

use super::mcp::{BAD_BATCH, LONG_BATCH, MAX_BATCH, MAX_BATCH_REPLIES};
use crate::call::view::Caller;
use crate::http::auth::holder::Holder;
use crate::http::host::{Host, State, Who};
use crate::http::limits::fair_share::Lease;
use crate::http::limits::slots::Slot;
use crate::http::problem::Problem;
use crate::mcp::frame::Session;
use crate::mcp::frame::message::{Fault, MAX_REQUEST, Message};

const IDLE: Duration = Duration::from_secs(600);
/// How often an idle socket's token is looked at.
const RECHECK: Duration = Duration::from_secs(1);
const READ_BUFFER: usize = 16 << 10;

/// What a worker gets with each message. It holds a runtime, and so is never dropped in a task.
struct Conversation {
    host: Arc<Host>,
    session: Session,
    /// The socket's buffer keeps the size of its longest reply.
    room: Lease,
}

/// Why the server ends a conversation.
enum End {
    Quietly,
    Revoked,
    Unreadable,
}

pub async fn open(
    host: State,
    caller: Who,
    Extension(slot): Extension<Arc<Slot>>,
    Extension(holder): Extension<Option<Arc<Holder>>>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    let (turn, stopping) = (host.sockets.lease(&caller.user, 1)?, host.stopping.subscribe());
    slot.meter(host.uploads.empty_lease(&caller.user));
    let upgrade = upgrade
        .protocols(["mcp"])
        .max_message_size(MAX_REQUEST)
        .max_frame_size(MAX_REQUEST)
        .read_buffer_size(READ_BUFFER);
    Ok(upgrade.on_upgrade(|socket| async move {
        let peer = Peer { host: host.0, caller: caller.0, holder, socket, slot, stopping };
        peer.converse().await;
        drop(turn);
    }))
}

struct Peer {
    host: Arc<Host>,
    caller: Caller,
    /// As they were when the socket was opened.
    holder: Option<Arc<Holder>>,
    socket: WebSocket,
    slot: Arc<Slot>,
    stopping: watch::Receiver<bool>,
}

impl Peer {
    async fn converse(mut self) {
        let (host, user) = (self.host.clone(), self.caller.user.clone());
        let caller = Caller { client: "unknown".into(), ..self.caller.clone() };
        let session = Session::new(host.server.clone(), caller);
        let room = host.replies.memory.empty_lease(&user);
        let mut conversation = Conversation { host: host.clone(), session, room };
        let end = loop {
            let data = match self.receive().await {
                Ok(data) => data,
                Err(end) => break end,
            };
            let answered =
                host.calls.run(&user, move |_| (conversation.answer(&data), conversation));
            let Ok((reply, returned)) = answered.await else { return };
            conversation = returned;
            if !reply.is_empty() && self.socket.send(ws::Message::text(reply)).await.is_err() {
                break End::Quietly;
            }
        };
        self.close(end).await;
        let _ = tokio::task::spawn_blocking(|| drop(conversation)).await;
    }

    async fn receive(&mut self) -> Result<Bytes, End> {
        let mut heard = Instant::now();
        loop {
            let received = tokio::select! {
                received = tokio::time::timeout(RECHECK, self.socket.recv()) => received,
                _ = self.stopping.wait_for(|stopping| *stopping) => return Err(End::Quietly),
            };
            if self.holder.as_ref().is_some_and(|holder| !self.host.still_admits(holder)) {
                return Err(End::Revoked);
            }
            let message = match received {
                Err(_) if heard.elapsed() < IDLE => continue,
                Err(_) | Ok(None | Some(Ok(ws::Message::Close(_)))) => return Err(End::Quietly),
                Ok(Some(Err(_))) => return Err(End::Unreadable),
                Ok(Some(Ok(message))) => message,
            };
            self.slot.end_message();
            heard = Instant::now();
            if !matches!(message, ws::Message::Ping(_) | ws::Message::Pong(_)) {
                return Ok(message.into_data());
            }
        }
    }

    async fn close(&mut self, end: End) {
        let frame = match end {
            End::Quietly => None,
            End::Revoked => {
                let reason = "the token was revoked or changed, or has expired".into();
                Some(CloseFrame { code: close_code::POLICY, reason })
            }
            End::Unreadable => {
                let cause = "the message is larger than 4 MiB or than your share of memory, or is not a WebSocket frame";
                let _ = self
                    .socket
                    .send(ws::Message::text(text_of(&Fault::invalid(None, cause))))
                    .await;
                None
            }
        };
        let _ = self.socket.send(ws::Message::Close(frame)).await;
    }
}

impl Conversation {
    /// The reply, which is empty for a notification. Its deferred files are expanded at once, since
    /// axum cannot stream a WebSocket message.
    fn answer(&mut self, data: &[u8]) -> String {
        let (is_batch, id) = match Message::parse(data) {
            Ok(Message::Batch(items)) if items.len() > MAX_BATCH => {
                return text_of(&Fault::invalid(None, BAD_BATCH));
            }
            Ok(Message::Batch(_)) => (true, None),
            Ok(Message::Request(request)) => (false, Some(request.id.get())),
            _ => (false, None),
        };
        // A long batch spills its first replies into this buffer, and fails if they do not fit.
        // Zeroed pages take no memory until they are written.
        let spill_limit = if is_batch { MAX_BATCH_REPLIES } else { 0 };
        let mut spill = Cursor::new(vec![0; spill_limit].into_boxed_slice());
        let mut out = Vec::new();
        if self.session.answer(data, &mut out, &mut spill).is_err() {
            return text_of(&Fault::invalid(None, LONG_BATCH));
        }
        if spill.position() > 0 {
            out = [&spill.get_ref()[..spill.position() as usize], &out].concat();
        }
        let size = out.len() + self.host.replies.deferred_files.size_of(&out);
        if is_batch && size > MAX_BATCH_REPLIES {
            return text_of(&Fault::invalid(None, LONG_BATCH));
        }
        // The message, and its copy in the socket's buffer.
        if let Err(busy) = self.room.grow_to(2 * size) {
            return text_of(&Fault::busy(id, format!("{busy}, or ask at /mcp, which needs less")));
        }
        let mut reply = Vec::with_capacity(size);
        for piece in self.host.replies.deferred_files.expand(&out) {
            reply.extend_from_slice(&piece);
        }
        String::from_utf8(reply).expect("a reply is JSON")
    }
}

fn text_of(fault: &Fault) -> String {
    let mut out = Vec::new();
    fault.write(&mut out);
    String::from_utf8(out).expect("a reply is JSON")
}
