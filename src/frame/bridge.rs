//! Hands one request at a time to rmcp, which owns the protocol, and waits for its answer.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use serde_json::json;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::message::{self, Fault, Request};
use crate::route::handler::{Handler, client_label};
use crate::route::{Caller, Server};

pub struct Bridge {
    server: Arc<Server>,
    caller: Caller,
    /// It runs only while an answer is awaited, and on this thread.
    runtime: Runtime,
    session: Option<Ends>,
}

/// What an `initialize` came to.
pub struct Handshake {
    pub version: String,
    pub client: Arc<str>,
}

struct Ends {
    requests: UnboundedSender<ClientJsonRpcMessage>,
    replies: UnboundedReceiver<ServerJsonRpcMessage>,
    is_open: Arc<AtomicBool>,
}

/// rmcp's end of the two channels, which never hold more than one message.
struct Channel {
    requests: UnboundedReceiver<ClientJsonRpcMessage>,
    replies: UnboundedSender<ServerJsonRpcMessage>,
}

impl Bridge {
    pub fn new(server: Arc<Server>, caller: Caller) -> Self {
        let runtime = Builder::new_current_thread()
            .enable_time()
            .build()
            .expect("a runtime without I/O needs only memory");
        Self { server, caller, runtime, session: None }
    }

    /// Whether rmcp has settled on an era.
    pub fn is_open(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.is_open.load(Relaxed))
    }

    pub fn answer(&mut self, request: &Request<'_>, out: &mut Vec<u8>) -> Option<Handshake> {
        let id = request.id.get();
        let typed = typed(request).map_err(|fault| fault.write(out)).ok()?;
        let mut client = None;
        if let ClientRequest::InitializeRequest(initialize) = &typed {
            client = Some(client_label(&self.server, &initialize.params.client_info));
            self.session = None;
        }
        let (server, caller) = (&self.server, &self.caller);
        let session = self.session.get_or_insert_with(|| {
            start(&self.runtime, Handler::new(server.clone(), caller.clone()))
        });
        // The client's id goes back as it came, so rmcp's narrower ids limit nothing.
        let _ = session.requests.send(ClientJsonRpcMessage::request(typed, RequestId::Number(0)));
        match self.runtime.block_on(session.replies.recv()) {
            Some(JsonRpcMessage::Response(response)) => {
                message::write_reply(out, id, "result", &response.result);
                let ServerResult::InitializeResult(result) = response.result else { return None };
                return Some(Handshake {
                    version: result.protocol_version.to_string(),
                    client: client?,
                });
            }
            Some(JsonRpcMessage::Error(failure)) => {
                // rmcp's own errors quote the request.
                let mut error = json!(failure.error);
                crate::guard::redact_value(server.catalog.scanner(), &mut error);
                message::write_reply(out, id, "error", &error);
            }
            _ => {
                self.session = None;
                Fault::internal(id).write(out);
            }
        }
        None
    }
}

fn typed(request: &Request<'_>) -> Result<ClientRequest, Fault> {
    let id = request.id.get();
    let mut plain = json!({"method": request.method});
    if let Some(params) = request.params {
        plain["params"] =
            message::value(params).map_err(|error| Fault::unparsable(Some(id), error))?;
    }
    match serde_json::from_value(plain) {
        // Before a session, rmcp would blame this on the missing `_meta` of 2026-07-28.
        Ok(ClientRequest::CustomRequest(_)) if request.method == "initialize" => {
            Err(Fault::bad_params(
                id,
                "`initialize` takes `protocolVersion`, `capabilities` and `clientInfo`",
            ))
        }
        Ok(typed) => Ok(typed),
        Err(_) => Err(Fault::bad_params(id, "`params` and its `_meta` must be objects")),
    }
}

fn start(runtime: &Runtime, handler: Handler) -> Ends {
    let ((requests, theirs), (ours, replies)) = (unbounded_channel(), unbounded_channel());
    let is_open = Arc::new(AtomicBool::new(false));
    let opened = is_open.clone();
    runtime.spawn(async move {
        if let Ok(service) =
            rmcp::serve_server(handler, Channel { requests: theirs, replies: ours }).await
        {
            opened.store(true, Relaxed);
            let _ = service.waiting().await;
        }
    });
    Ends { requests, replies, is_open }
}

impl Transport<RoleServer> for Channel {
    type Error = io::Error;

    fn send(
        &mut self,
        reply: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.replies.send(reply).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.requests.recv()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
