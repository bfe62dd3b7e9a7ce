//! MCP over Streamable HTTP, without sessions.

use std::cell::Cell;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use crate::call::view::Caller;
use crate::http::headers::{JSON, only, typed};
use crate::http::host::{Host, State, Who};
use crate::http::limits::cost::{self, Cost};
use crate::http::limits::{body, outgoing};
use crate::http::problem::Problem;
use crate::mcp::frame::fast::{Era, Fast, Params};
use crate::mcp::frame::message::{Fault, MAX_REQUEST, Message};
use crate::mcp::frame::{message, unwrap};
use crate::mcp::route::Server;
use crate::mcp::route::handler::{Handler, MODERN};

const VERSION: &str = "mcp-protocol-version";
const JSON_OR_STREAM: &str = "application/json, text/event-stream";
pub const MAX_BATCH: usize = 100;
pub const BAD_BATCH: &str = "only revision 2025-03-26 has batches, of up to 100 requests here";
/// The bytes of a batch's replies together.
pub const MAX_BATCH_REPLIES: usize = 16 << 20;
pub const LONG_BATCH: &str =
    "the replies to this batch pass 16 MiB, so none is sent; send fewer requests at a time";

/// One message, with the head of the request that brought it.
#[derive(Clone)]
struct Posted {
    server: Arc<Server>,
    caller: Caller,
    parts: Parts,
    bytes: Bytes,
}

enum Answer {
    /// It may hold the markers of deferred files.
    Json(Vec<u8>),
    /// A refusal by status, or no content.
    Other(Response),
}

/// What is left to do after the fast path was tried.
enum Step {
    Done(Answer),
    /// It is for rmcp, or costs more than this thread may spend.
    Later(Cost),
    Batch(Vec<Bytes>),
}

pub async fn post(host: State, caller: Who, request: Request) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    if parts.method == Method::POST && takes_json(&parts.headers) {
        // rmcp insists that a client also takes a stream, though none is ever sent.
        parts.headers.insert(ACCEPT, HeaderValue::from_static(JSON_OR_STREAM));
    }
    let (bytes, _lease) = body::read(&host.uploads, &caller, body).await?;
    let mut posted = Posted { server: host.server.clone(), caller: caller.0.clone(), parts, bytes };
    let limit = host.listeners_limit();
    let (step, mut posted) = if posted.bytes.len() <= body::SMALL {
        (posted.try_fast(limit), posted)
    } else {
        host.costly(&caller, move |_| (posted.try_fast(Cost::Costly), posted)).await?
    };
    // The rare branches are boxed, since every request's future would be as large as theirs.
    let answer = match step {
        Step::Done(answer) => answer,
        Step::Batch(items) => Box::pin(batch(&host, &posted, items)).await?,
        Step::Later(cost) if cost <= limit => Box::pin(posted.by_rmcp()).await,
        Step::Later(cost) => {
            let answer =
                move |runtime: &tokio::runtime::Runtime| match posted.try_fast(Cost::Costly) {
                    Step::Done(answer) => answer,
                    _ => runtime.block_on(posted.by_rmcp()),
                };
            host.off_listener(cost, &caller, answer).await?
        }
    };
    match answer {
        Answer::Json(reply) => host.replies.json(&caller, reply).await,
        Answer::Other(response) => Ok(response),
    }
}

impl Posted {
    /// Answers by the fast path if it can, and if that costs no more than `limit`.
    fn try_fast(&mut self, limit: Cost) -> Step {
        let least = if self.bytes.len() <= body::SMALL { Cost::Unrecorded } else { Cost::Costly };
        if let Some(unwrapped) = unwrap::arguments(&self.bytes) {
            self.bytes = unwrapped.into();
        }
        let (headers, view) = (&self.parts.headers, self.caller.view);
        let request = match Message::parse(&self.bytes) {
            _ if self.parts.method != Method::POST => return Step::Later(Cost::Unrecorded),
            Err(fault) => return Step::Done(refuse(&fault)),
            Ok(Message::NeedsNoReply) => return Step::Later(least),
            Ok(Message::Batch(items)) => {
                let has_batches = only(headers, VERSION).is_none_or(|it| it == "2025-03-26");
                if items.len() > MAX_BATCH || !has_batches {
                    return Step::Done(refuse(&Fault::invalid(None, BAD_BATCH)));
                }
                let items = items.iter().map(|item| self.bytes.slice_ref(item.get().as_bytes()));
                return Step::Batch(items.collect());
            }
            Ok(Message::Request(request)) => request,
        };
        let cost = Cell::new(cost::of_method(&request.method).max(least));
        let admits = |era, params: &Params<'_>| {
            if limit < Cost::Costly
                && let Some(tool) = &params.name
            {
                let arguments = params.arguments.map_or("{}", |raw| raw.get());
                cost.set(cost::of_call(view, &tool.0, arguments.as_bytes()));
            }
            cost.get() <= limit && has_usual_headers(headers, &request, era, params)
        };
        let mut out = Vec::with_capacity(outgoing::USUAL_REPLY);
        match Fast::new(self.caller.clone()).try_answer(&self.server, &request, admits, &mut out) {
            Some(()) => Step::Done(Answer::Json(out)),
            None => Step::Later(cost.get()),
        }
    }

    async fn by_rmcp(self) -> Answer {
        let Self { server, caller, parts, bytes } = self;
        // Host and Origin were checked already, as on every route.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts()
            .disable_allowed_origins()
            .with_max_request_body_bytes(MAX_REQUEST);
        let service = StreamableHttpService::new(
            move || Ok(Handler::new(server.clone(), caller.clone())),
            Arc::new(NeverSessionManager::default()),
            config,
        );
        let response = service.handle(Request::from_parts(parts, Body::from(bytes))).await;
        let (head, body) = response.into_parts();
        let bytes = axum::body::to_bytes(Body::new(body), usize::MAX).await.unwrap_or_default();
        if head.status == StatusCode::OK && only(&head.headers, CONTENT_TYPE.as_str()) == Some(JSON)
        {
            return Answer::Json(bytes.into());
        }
        Answer::Other(Response::from_parts(head, bytes.into()))
    }

    /// The answer to one item of a batch, if it has one.
    async fn answer_item(self) -> Option<Answer> {
        let fault = match Message::parse(&self.bytes) {
            Ok(Message::NeedsNoReply) => return None,
            Ok(Message::Batch(_)) => Fault::invalid(None, "a batch cannot hold a batch"),
            Err(fault) => fault,
            Ok(Message::Request(_)) => return Some(self.by_rmcp().await),
        };
        let mut reply = Vec::new();
        fault.write(&mut reply);
        Some(Answer::Json(reply))
    }
}

/// Each item waits for its caller's turn, so a long batch holds nobody else up.
async fn batch(host: &Host, posted: &Posted, items: Vec<Bytes>) -> Result<Answer, Problem> {
    let user = &posted.caller.user;
    let (_turn, mut room) = (host.turns.lease(user, 1)?, host.replies.memory.empty_lease(user));
    let (mut out, mut of_files) = (Vec::new(), 0);
    for bytes in items {
        let item = Posted { bytes, ..posted.clone() };
        let reply =
            match host.calls.run(user, |runtime| runtime.block_on(item.answer_item())).await? {
                None => continue,
                Some(Answer::Json(reply)) => reply,
                Some(Answer::Other(response))
                    if only(response.headers(), CONTENT_TYPE.as_str()) == Some(JSON) =>
                {
                    axum::body::to_bytes(response.into_body(), usize::MAX)
                        .await
                        .unwrap_or_default()
                        .into()
                }
                Some(other) => return Ok(other),
            };
        of_files += host.replies.deferred_files.size_of(&reply);
        if out.len() + reply.len() + of_files > MAX_BATCH_REPLIES {
            return Ok(refuse(&Fault::invalid(None, LONG_BATCH)));
        }
        room.grow_to(out.len() + reply.len())?;
        out.push(if out.is_empty() { b'[' } else { b',' });
        out.extend_from_slice(&reply);
    }
    if out.is_empty() {
        return Ok(Answer::Other(StatusCode::ACCEPTED.into_response()));
    }
    out.push(b']');
    Ok(Answer::Json(out))
}

fn takes_json(headers: &HeaderMap) -> bool {
    let lists = headers.get_all(ACCEPT).iter().filter_map(|list| list.to_str().ok());
    let mut types =
        lists.flat_map(|list| list.split(',')).filter_map(|item| item.split(';').next());
    let is_json = |given: &str| {
        [JSON, "application/*", "*/*"].iter().any(|it| it.eq_ignore_ascii_case(given.trim()))
    };
    !headers.contains_key(ACCEPT) || types.any(is_json)
}

/// Whether the headers are exactly those that the official clients send for this request.
fn has_usual_headers(
    headers: &HeaderMap,
    request: &message::Request<'_>,
    era: Era,
    params: &Params<'_>,
) -> bool {
    let is = |name, value: Option<&str>| {
        only(headers, name) == value && headers.contains_key(name) == value.is_some()
    };
    let routes = is("mcp-method", Some(&request.method))
        && is("mcp-name", params.name.as_ref().map(|name| &*name.0));
    let id = request.id.get();
    let versioned = match era {
        Era::Modern => is(VERSION, Some(MODERN)) && routes,
        Era::Legacy => {
            let versions = [
                None,
                Some("2025-11-25"),
                Some("2025-06-18"),
                Some("2025-03-26"),
                Some("2024-11-05"),
            ];
            versions.into_iter().any(|version| is(VERSION, version))
                && (routes || (is("mcp-method", None) && is("mcp-name", None)))
        }
    };
    versioned
        && is("content-type", Some(JSON))
        && is("accept", Some(JSON_OR_STREAM))
        && (id.starts_with('"') || id.parse::<i64>().is_ok())
}

fn refuse(fault: &Fault) -> Answer {
    let mut out = Vec::new();
    fault.write(&mut out);
    Answer::Other((StatusCode::BAD_REQUEST, typed(JSON, out)).into_response())
}
