//! MCP over Streamable HTTP, without sessions, and over WebSocket.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::extract::ws::{self, WebSocket, WebSocketUpgrade};
use axum::http::header::ACCEPT;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::runtime::Handle;

use super::admit::only;
use super::{Host, JSON, Problem, State, Who, body, typed};
use crate::frame::fast::{Era, Fast, Params};
use crate::frame::message::{self, Fault, MAX_REQUEST, Message};
use crate::frame::{Session, unwrap};
use crate::route::handler::{Handler, MODERN};
use crate::view::Caller;

const VERSION: &str = "mcp-protocol-version";
const JSON_OR_STREAM: &str = "application/json, text/event-stream";
/// The replies to a batch are held in memory together.
const MAX_BATCH: usize = 100;
const SOCKET_IDLE: Duration = Duration::from_secs(600);

pub async fn post(host: State, caller: Who, request: Request) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    if parts.method == Method::POST && takes_json(&parts.headers) {
        // rmcp insists that a client also takes a stream, though none is ever sent.
        parts.headers.insert(ACCEPT, HeaderValue::from_static(JSON_OR_STREAM));
    }
    let (bytes, _turn) = body::read(&host, body).await?;
    let bytes = unwrap::arguments(&bytes).map_or(bytes, Bytes::from);
    let mut out = Vec::new();
    match Message::parse(&bytes) {
        _ if parts.method != Method::POST => {}
        Err(fault) => return Ok(refuse(&fault)),
        Ok(Message::Request(request)) => {
            let admits = |era, params: &Params<'_>| is_plain(&parts.headers, &request, era, params);
            if Fast::new(caller.0.clone())
                .try_answer(&host.server, &request, admits, &mut out)
                .is_some()
            {
                return Ok(typed(JSON, out));
            }
        }
        Ok(Message::Batch(items)) => {
            if items.len() > MAX_BATCH
                || only(&parts.headers, VERSION).is_some_and(|version| version != "2025-03-26")
            {
                return Ok(refuse(&Fault::invalid(
                    None,
                    "only revision 2025-03-26 has batches, of up to 100 requests here",
                )));
            }
            let items = items.iter().map(|item| bytes.slice_ref(item.get().as_bytes())).collect();
            return Ok(batch(&host, &caller, &parts, items).await);
        }
        Ok(Message::NeedsNoReply) => {}
    }
    Ok(by_rmcp(&host, &caller, parts, bytes).await)
}

pub async fn socket(
    host: State,
    caller: Who,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    let turn = host.sockets.clone().try_acquire_owned().map_err(|_| {
        Problem(StatusCode::SERVICE_UNAVAILABLE, "too many WebSockets are open; use /mcp".into())
    })?;
    let upgrade = upgrade
        .protocols(["mcp"])
        .max_message_size(MAX_REQUEST)
        .max_frame_size(MAX_REQUEST)
        .read_buffer_size(16 << 10);
    Ok(upgrade.on_upgrade(|socket| async move {
        // A session blocks on a runtime of its own, as it does on stdio.
        let _ = tokio::task::spawn_blocking(move || converse(&host, caller.0, socket)).await;
        drop(turn);
    }))
}

fn converse(host: &Host, caller: Caller, mut socket: WebSocket) {
    let (runtime, mut stopping) = (Handle::current(), host.stopping.subscribe());
    let mut session =
        Session::new(host.server.clone(), Caller { client: "unknown".into(), ..caller });
    loop {
        let received = runtime.block_on(async {
            tokio::select! {
                received = tokio::time::timeout(SOCKET_IDLE, socket.recv()) => received.ok().flatten(),
                _ = stopping.wait_for(|stopping| *stopping) => None,
            }
        });
        let mut out = Vec::new();
        let is_open = match received {
            Some(Ok(ws::Message::Ping(_) | ws::Message::Pong(_))) => true,
            Some(Ok(ws::Message::Close(_))) | None => false,
            Some(Ok(data)) => {
                // One message holds a whole batch's replies, so there is nowhere to spill them.
                let mut nowhere: &mut [u8] = &mut [];
                if session.answer(&data.into_data(), &mut out, &mut nowhere).is_err() {
                    out.clear();
                    Fault::invalid(
                        None,
                        "the batch's replies are too long for one message; send fewer",
                    )
                    .write(&mut out);
                }
                true
            }
            Some(Err(_)) => {
                Fault::invalid(
                    None,
                    "the message is larger than 4 MiB, or is not a WebSocket frame",
                )
                .write(&mut out);
                false
            }
        };
        let sent = out.is_empty()
            || runtime
                .block_on(
                    socket.send(ws::Message::text(String::from_utf8_lossy(&out).into_owned())),
                )
                .is_ok();
        if !is_open || !sent {
            let _ = runtime.block_on(socket.send(ws::Message::Close(None)));
            return;
        }
    }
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
fn is_plain(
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

async fn batch(host: &Host, caller: &Caller, parts: &Parts, items: Vec<Bytes>) -> Response {
    let mut replies = Vec::new();
    for item in items {
        let mut reply = Vec::new();
        match Message::parse(&item) {
            Ok(Message::NeedsNoReply) => continue,
            Ok(Message::Batch(_)) => {
                Fault::invalid(None, "a batch cannot hold a batch").write(&mut reply)
            }
            Err(fault) => fault.write(&mut reply),
            Ok(Message::Request(_)) => {
                let response = by_rmcp(host, caller, parts.clone(), item.clone()).await;
                if only(response.headers(), "content-type") != Some(JSON) {
                    return response;
                }
                reply = axum::body::to_bytes(response.into_body(), usize::MAX)
                    .await
                    .unwrap_or_default()
                    .into();
            }
        }
        replies.push(reply);
    }
    if replies.is_empty() {
        StatusCode::ACCEPTED.into_response()
    } else {
        typed(JSON, [b"[", &replies.join(&b',')[..], b"]"].concat())
    }
}

async fn by_rmcp(host: &Host, caller: &Caller, parts: Parts, bytes: Bytes) -> Response {
    // Host and Origin were checked already, as on every route.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let config = config
        .disable_allowed_hosts()
        .disable_allowed_origins()
        .with_max_request_body_bytes(MAX_REQUEST);
    let (server, caller) = (host.server.clone(), caller.clone());
    let service = StreamableHttpService::new(
        move || Ok(Handler::new(server.clone(), caller.clone())),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    service.handle(Request::from_parts(parts, Body::from(bytes))).await.map(Body::new)
}

fn refuse(fault: &Fault) -> Response {
    let mut out = Vec::new();
    fault.write(&mut out);
    (StatusCode::BAD_REQUEST, typed(JSON, out)).into_response()
}
