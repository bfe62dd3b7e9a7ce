//! A refusal over HTTP: a status, and a message as JSON.

use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::oneshot;

use super::headers::{JSON, typed};
use crate::call::reply::Refusal;

pub struct Problem(pub StatusCode, pub String);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = typed(JSON, json!({"error": self.1}).to_string());
        *response.status_mut() = self.0;
        if self.0 == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}

/// A job has panicked.
impl From<oneshot::error::RecvError> for Problem {
    fn from(_: oneshot::error::RecvError) -> Self {
        let message = "this is a bug in the server, and its standard error says where";
        Self(StatusCode::INTERNAL_SERVER_ERROR, message.into())
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self(status_of(&refusal.rule), refusal.message)
    }
}

/// The status of a refusal under a rule.
pub fn status_of(rule: &str) -> StatusCode {
    match rule {
        "audit" => StatusCode::SERVICE_UNAVAILABLE,
        "unknown-tool" | "unknown-skill" | "unknown-file" | "unknown-resource"
        | "unknown-prompt" => StatusCode::NOT_FOUND,
        _ => StatusCode::BAD_REQUEST,
    }
}
