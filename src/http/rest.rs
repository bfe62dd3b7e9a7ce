//! The tools for a client that speaks no MCP, and a skill's files for one that cannot `extract`.

use std::time::Instant;

use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::{JSON, Problem, State, Who, body, browse, status_of, typed};
use crate::record::Event;
use crate::render::archive;
use crate::reply::Reply;

pub async fn list(host: State, caller: Who) -> Response {
    typed(JSON, format!("{{\"tools\":{}}}", host.server.listing(&caller)))
}

pub async fn call(
    host: State,
    caller: Who,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Problem> {
    let (bytes, _turn) = body::read(&host, body).await?;
    let arguments = match serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes }) {
        Ok(Value::Object(arguments)) => arguments,
        Ok(_) => {
            return Err(Problem(
                StatusCode::BAD_REQUEST,
                "the body must be the tool's arguments, as one JSON object".into(),
            ));
        }
        Err(error) => {
            return Err(Problem(StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}")));
        }
    };
    let reply = host
        .server
        .call(&caller, &name, arguments)
        .map_err(|unknown| Problem(StatusCode::NOT_FOUND, unknown.0))?;
    let mut out = b"{".to_vec();
    reply.write_fields(host.server.catalog, None, &mut out);
    out.push(b'}');
    let status = match &reply.rule {
        Some(rule) if reply.is_error() => status_of(rule),
        _ => StatusCode::OK,
    };
    Ok((status, typed(JSON, out)).into_response())
}

pub async fn archive(
    host: State,
    caller: Who,
    Path(name): Path<String>,
) -> Result<Response, Problem> {
    let (started, view) = (Instant::now(), caller.view);
    let skill = browse::find(&host, view, &name)?;
    let event = Event { caller: &caller, tool: "archive", arguments: &Map::new(), started };
    host.server.recorder.record(&event, &Reply::text("").about(skill, None))?;
    let _turn = host.large_bodies.acquire().await;
    let packed = tokio::task::spawn_blocking(move || {
        archive::tar_gz(&archive::with_dependencies(view, skill))
    })
    .await;
    let packed = packed.map_err(|_| {
        Problem(StatusCode::INTERNAL_SERVER_ERROR, "this is a bug in the server".into())
    })?;
    let disposition = format!("attachment; filename=\"{}.tar.gz\"", view.name(skill));
    Ok(([(CONTENT_DISPOSITION, disposition)], typed("application/gzip", packed)).into_response())
}

pub async fn openapi(host: State, caller: Who) -> Response {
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
        serde_json::from_str::<Vec<Value>>(host.server.listing(&caller)).expect("a listing is JSON")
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
    let identity = host.server.identity();
    let content = json!({"type": "array", "items": {"type": "object", "required": ["type"], "properties": {"type": {"type": "string"}, "text": {"type": "string"}}}});
    let document = json!({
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
    });
    typed(JSON, document.to_string())
}
