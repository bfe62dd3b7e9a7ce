//! Hands one request at a time to rmcp, which owns the protocol, and waits for its answer.
//!
//! Many conversations only ever list and call tools, so rmcp's service and its runtime start with
//! the first request that needs them. It is then told how the conversation was opened.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, InitializeRequest, InitializeRequestParams,
    JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::message::{self, Fault, Request};
use crate::call::view::Caller;
use crate::mcp::route::Server;
use crate::mcp::route::handler::{Handler, MODERN, client_label};
use crate::process::log;
use crate::process::log::Level;

pub struct Bridge {
    server: Arc<Server>,
    caller: Caller,
    /// An opening that was answered without rmcp, and that it has not heard of yet.
    opening: Option<Opening>,
    service: Option<Service>,
}

enum Opening {
    Handshake(Box<InitializeRequestParams>),
    Inline,
}

/// What an `initialize` came to.
pub struct Handshake {
    pub version: String,
    pub client: Arc<str>,
}

struct Service {
    /// It runs only while an answer is awaited, and on this thread.
    runtime: Runtime,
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
        Self { server, caller, opening: None, service: None }
    }

    /// Whether rmcp has settled on an era.
    pub fn is_open(&self) -> bool {
        self.service.as_ref().is_some_and(|service| service.is_open.load(Relaxed))
    }

    /// Notes that a request of 2026-07-28, which was answered elsewhere, opened the conversation.
    pub fn open_inline(&mut self) {
        self.opening = Some(Opening::Inline);
    }

    /// The result of `server/discover`, which needs no service.
    pub fn discovery(&self) -> impl serde::Serialize + use<> {
        self.handler().discovery()
    }

    pub fn answer(&mut self, request: &Request<'_>, out: &mut Vec<u8>) -> Option<Handshake> {
        if let Some(handshake) = self.plain_handshake(request, out) {
            return Some(handshake);
        }
        log::write(Level::Debug, || "the request goes to rmcp".into());
        let id = request.id.get();
        let typed = typed(request).map_err(|fault| fault.write(out)).ok()?;
        let mut client = None;
        if let ClientRequest::InitializeRequest(initialize) = &typed {
            client = Some(client_label(&self.server, &initialize.params.client_info));
            (self.opening, self.service) = (None, None);
        }
        let handler = self.handler();
        let service = self.service.get_or_insert_with(|| Service::start(handler));
        if let Some(opening) = self.opening.take() {
            service.ask(opening.into_request());
        }
        match service.ask(typed) {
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
                crate::call::guard::redact_value(self.server.catalog.scanner(), &mut error);
                message::write_reply(out, id, "error", &error);
            }
            _ => {
                self.service = None;
                Fault::internal(id).write(out);
            }
        }
        None
    }

    /// Answers an `initialize` that is well formed by rmcp's own rule, but without its service.
    fn plain_handshake(&mut self, request: &Request<'_>, out: &mut Vec<u8>) -> Option<Handshake> {
        let params = request.params?.get();
        // serde would also take an array for a struct.
        if request.method != "initialize" || !params.starts_with('{') {
            return None;
        }
        let params: InitializeRequestParams = serde_json::from_str(params).ok()?;
        let result = self.handler().negotiate_initialize(&params).ok()?;
        message::write_reply(out, request.id.get(), "result", &result);
        let client = client_label(&self.server, &params.client_info);
        (self.opening, self.service) = (Some(Opening::Handshake(params.into())), None);
        Some(Handshake { version: result.protocol_version.as_str().into(), client })
    }

    fn handler(&self) -> Handler {
        Handler::new(self.server.clone(), self.caller.clone())
    }
}

impl Opening {
    /// A request that leaves rmcp as this opening would have, and has no other effect.
    fn into_request(self) -> ClientRequest {
        match self {
            Self::Handshake(params) => {
                ClientRequest::InitializeRequest(InitializeRequest::new(*params))
            }
            Self::Inline => {
                let meta = json!({
                    "io.modelcontextprotocol/protocolVersion": MODERN,
                    "io.modelcontextprotocol/clientCapabilities": {},
                });
                let request =
                    json!({"method": "resources/templates/list", "params": {"_meta": meta}});
                serde_json::from_value(request).expect("it is a valid request")
            }
        }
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

impl Service {
    fn start(handler: Handler) -> Self {
        let runtime = Builder::new_current_thread()
            .enable_time()
            .build()
            .expect("a runtime without I/O needs only memory");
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
        Self { runtime, requests, replies, is_open }
    }

    fn ask(&mut self, request: ClientRequest) -> Option<ServerJsonRpcMessage> {
        // The client's id goes back as it came, so rmcp's narrower ids limit nothing.
        let _ = self.requests.send(ClientJsonRpcMessage::request(request, RequestId::Number(0)));
        self.runtime.block_on(self.replies.recv())
    }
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
