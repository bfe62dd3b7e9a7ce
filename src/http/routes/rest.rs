//! The tools for a client that speaks no MCP, and a skill's files for one that cannot `extract`.

use std::time::Instant;

use axum::body::Body;
use axum::extract::Path;
use axum::http::header::CONTENT_DISPOSITION;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use crate::audit::Event;
use crate::audit::tool::ARCHIVE;
use crate::call::values;
use crate::call::view::Caller;
use crate::http::headers::{JSON, typed};
use crate::http::host::{State, Who};
use crate::http::limits::cost::{self, Cost};
use crate::http::limits::{body, outgoing};
use crate::http::problem::{Problem, status_of};
use crate::mcp::route::Server;
use crate::render::archive;

const GZIP: &str = "application/gzip";
/// What zlib's state takes while an archive is packed.
const PACKER: usize = 320 << 10;

pub async fn list(host: State, caller: Who) -> Result<Response, Problem> {
    let listing = format!("{{\"tools\":{}}}", host.server.listing(&caller));
    host.replies.whole(&caller, JSON, listing.into())
}

pub async fn call(
    host: State,
    caller: Who,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Problem> {
    let (bytes, _lease) = body::read(&host.uploads, &caller, body).await?;
    let is_small = bytes.len() <= body::SMALL;
    let cost = if is_small { cost::of_call(caller.view, &name, &bytes) } else { Cost::Costly };
    let (status, reply) = if cost <= host.listeners_limit() {
        answer(&host.server, &caller, &name, &bytes)?
    } else {
        let (server, asker) = (host.server.clone(), caller.0.clone());
        host.off_listener(cost, &caller, move |_| answer(&server, &asker, &name, &bytes)).await??
    };
    Ok((status, host.replies.json(&caller, reply).await?).into_response())
}

fn answer(
    server: &Server,
    caller: &Caller,
    name: &str,
    body: &[u8],
) -> Result<(StatusCode, Vec<u8>), Problem> {
    let bad = |message: String| Err(Problem(StatusCode::BAD_REQUEST, message));
    if values::are_too_many(body) {
        return Err(Problem(StatusCode::PAYLOAD_TOO_LARGE, values::TOO_MANY.into()));
    }
    let arguments = match serde_json::from_slice(if body.is_empty() { b"{}" } else { body }) {
        Ok(Value::Object(arguments)) => arguments,
        Ok(_) => return bad("the body must be the tool's arguments, as one JSON object".into()),
        Err(error) => return bad(format!("the body is not JSON: {error}")),
    };
    let reply = server
        .call(caller, name, arguments)
        .map_err(|unknown| Problem(StatusCode::NOT_FOUND, unknown.0))?;
    let mut out = Vec::with_capacity(outgoing::USUAL_REPLY);
    out.push(b'{');
    reply.write_fields(server.catalog, None, &mut out);
    out.push(b'}');
    let status = match &reply.rule {
        Some(rule) if reply.is_error() => status_of(rule),
        _ => StatusCode::OK,
    };
    Ok((status, out))
}

pub async fn archive(
    host: State,
    caller: Who,
    method: Method,
    Path(name): Path<String>,
) -> Result<Response, Problem> {
    let view = caller.view;
    let skill = view.find(&name).ok_or_else(|| {
        let message = view.unknown("skill", &host.server.quotable(&name), std::iter::empty());
        Problem(StatusCode::NOT_FOUND, message)
    })?;
    if method == Method::HEAD {
        return Ok(typed(GZIP, Body::empty()));
    }
    // The files are gathered by the workers too, when the first piece is asked for.
    let pieces = std::iter::once(skill)
        .flat_map(move |skill| archive::tar_gz(archive::with_dependencies(view, skill)));
    let packed = host.replies.stream(&caller, GZIP, Box::new(pieces), PACKER).await?;
    let (recorder, asker) = (host.server.recorder.clone(), caller.0.clone());
    let record = move || {
        let event = Event {
            caller: &asker,
            tool: ARCHIVE,
            arguments: &Map::new(),
            started: Instant::now(),
        };
        recorder.record(&event, &archive::as_reply(view, skill))
    };
    if Cost::Plain <= host.listeners_limit() {
        record()?;
    } else {
        host.off_listener(Cost::Plain, &caller, move |_| record()).await??;
    }
    let disposition = format!("attachment; filename=\"{}.tar.gz\"", view.name(skill));
    Ok(([(CONTENT_DISPOSITION, disposition)], packed).into_response())
}

pub async fn openapi(host: State, caller: Who) -> Result<Response, Problem> {
    host.costly_json(&caller, |host, caller| Ok(describe(&host.server, caller))).await
}

fn describe(server: &Server, caller: &Caller) -> Value {
    let returns = |what: &str, media_type: &str, schema: Value| json!({"description": what, "content": {media_type: {"schema": schema}}});
    let named = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    let refused = returns(
        "Refused. The text names the cause and the fix",
        JSON,
        json!({"anyOf": [named("Result"), named("Problem")]}),
    );
    let get = |id: &str, what: &str, media_type: &str, schema: Value| json!({"get": {"operationId": id, "summary": what, "responses": {"200": returns(what, media_type, schema), "default": refused}}});
    let mut paths = json!({
        "/tools": get("rest.list", "The listed tools", JSON, json!({"type": "object", "properties": {"tools": {"type": "array", "items": {"type": "object"}}}})),
        "/skills/{name}/archive": get("rest.archive", "A skill's files, with its dependencies'", "application/gzip", json!({})),
        "/healthz": get("rest.health", "Whether it is up", "text/plain", json!({"type": "string"})),
        "/metrics": get("rest.metrics", "Prometheus metrics", "text/plain", json!({"type": "string"})),
    });
    paths["/skills/{name}/archive"]["parameters"] =
        json!([{"name": "name", "in": "path", "required": true, "schema": {"type": "string"}}]);
    paths["/healthz"]["get"]["security"] = json!([]);
    for tool in
        serde_json::from_str::<Vec<Value>>(&server.listing(caller)).expect("a listing is JSON")
    {
        let mut schema = tool["inputSchema"].clone();
        schema["additionalProperties"] = false.into();
        paths[format!("/tools/{}", tool["name"].as_str().unwrap_or_default())] = json!({"post": {
            "operationId": tool["name"],
            "summary": tool["title"],
            "description": tool["description"],
            "requestBody": {"required": true, "content": {JSON: {"schema": schema}}},
            "responses": {"200": returns("The result of tools/call", JSON, named("Result")), "default": refused},
        }});
    }
    let identity = server.identity();
    let content = json!({"type": "array", "items": {"type": "object", "required": ["type"], "properties": {"type": {"type": "string"}, "text": {"type": "string"}}}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": identity["name"], "version": identity["version"]},
        "security": if caller.private { json!([{"bearer": []}]) } else { json!([]) },
        "paths": paths,
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "schemas": {
                "Result": {"type": "object", "required": ["content", "isError"], "properties": {"content": content, "isError": {"type": "boolean"}}},
                "Problem": {"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}},
            },
        },
    })
}
