//! Reads a request's headers, and sets a reply's media type.

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;

pub const JSON: &str = "application/json";

pub fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// Whether a proxy says that the client used TLS.
pub fn came_by_tls(headers: &HeaderMap) -> bool {
    only(headers, "x-forwarded-proto") == Some("https")
}

/// A header's value, if it is given exactly once.
pub fn only<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    let mut values = headers.get_all(name).iter();
    match (values.next(), values.next()) {
        (Some(value), None) => value.to_str().ok(),
        _ => None,
    }
}
