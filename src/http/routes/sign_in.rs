//! What anyone may know of how to sign in here.

use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, HOST};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::http::headers::{JSON, came_by_tls, only, typed};
use crate::http::host::{Host, State};
use crate::http::problem::Problem;

/// Where clients look for the metadata of RFC 9728, in their order.
pub const METADATA: [&str; 2] =
    ["/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-protected-resource"];
pub const FOR_THE_PAGE: &str = "/api/sign-in";

pub async fn metadata(host: State, headers: HeaderMap) -> Result<Response, Problem> {
    let metadata = describe(&host, &headers).ok_or_else(|| {
        Problem(StatusCode::NOT_FOUND, "this server has no issuer to sign in with".into())
    })?;
    Ok(([(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], typed(JSON, metadata.to_string())).into_response())
}

pub async fn for_the_page(host: State, headers: HeaderMap) -> Response {
    let ways = json!({
        "takesTokens": host.options.tokens_file.is_some(),
        "metadata": describe(&host, &headers),
        "clientId": host.sign_in.as_ref().and_then(|it| it.settings.client_id.as_ref()),
    });
    typed(JSON, ways.to_string())
}

fn describe(host: &Host, headers: &HeaderMap) -> Option<Value> {
    let settings = &host.sign_in.as_ref()?.settings;
    let base = host.base_url(only(headers, HOST.as_str())?, came_by_tls(headers));
    // A client asks for a token for `resource`, so it is the audience wherever a client allows that.
    let is_audience = settings.audience.trim_end_matches('/') == base;
    let resource = if is_audience { settings.audience.clone() } else { format!("{base}/mcp") };
    let mut metadata = json!({
        "resource": resource,
        "authorization_servers": [settings.issuer],
        "bearer_methods_supported": ["header"],
    });
    if !settings.scopes.is_empty() {
        metadata["scopes_supported"] = json!(settings.scopes);
    }
    Some(metadata)
}
