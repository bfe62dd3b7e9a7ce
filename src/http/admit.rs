//! Who may ask: the Host, the Origin and the token of every request.

use std::net::IpAddr;

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, USER_AGENT, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use super::{Host, PAGE, Problem, tokens};
use crate::log::{self, Level};
use crate::view::Caller;

pub fn admit(host: &Host, uri: &Uri, headers: &HeaderMap) -> Result<Caller, Problem> {
    let forbidden = |message: &str| Err(Problem(StatusCode::FORBIDDEN, message.into()));
    let Some(authority) = only(headers, HOST.as_str()).filter(|authority| is_ours(host, authority))
    else {
        return forbidden(
            "this server does not answer to that Host; its operator can add the name with --allow-host",
        );
    };
    let origin = only(headers, ORIGIN.as_str())
        .and_then(|origin| origin.strip_prefix("http://").or(origin.strip_prefix("https://")));
    if headers.contains_key(ORIGIN)
        && origin.is_none_or(|origin| !origin.eq_ignore_ascii_case(authority))
    {
        return forbidden("a page of another Origin may not call this server");
    }
    let client = only(headers, USER_AGENT.as_str())
        .map_or("http".into(), |agent| host.server.quotable(agent).into());
    let caller = Caller { client, ..host.anyone.clone() };
    let is_open = uri.path() == "/healthz" || PAGE.iter().any(|(path, ..)| *path == uri.path());
    let known = match &host.options.tokens {
        Some(known) if !is_open => known,
        _ => return Ok(caller),
    };
    let bearer = only(headers, AUTHORIZATION.as_str())
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    match bearer.and_then(|(_, token)| tokens::find(known, token.trim())) {
        Some(token) => {
            Ok(Caller { user: token.name.clone(), view: token.view, private: true, ..caller })
        }
        None => Err(Problem(
            StatusCode::UNAUTHORIZED,
            "the token is missing or wrong; send `Authorization: Bearer TOKEN`".into(),
        )),
    }
}

pub fn refuse(problem: Problem) -> Response {
    log::write(Level::Info, || format!("refused a request: {}", problem.1));
    let mut response = problem.into_response();
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// A header's value, if it is given exactly once.
pub fn only<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    let mut values = headers.get_all(name).iter();
    match (values.next(), values.next()) {
        (Some(value), None) => value.to_str().ok(),
        _ => None,
    }
}

/// A name can be pointed at this machine by anyone, which is how a web page would reach it. An
/// address cannot.
fn is_ours(host: &Host, authority: &str) -> bool {
    if authority.contains('@') {
        return false;
    }
    let Ok(authority) = authority.parse::<Authority>() else { return false };
    let name = authority.host();
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|address| address.is_loopback() || !host.options.address.ip().is_loopback())
        || name.eq_ignore_ascii_case("localhost")
        || host.options.hosts.iter().any(|allowed| {
            allowed.eq_ignore_ascii_case(name) || allowed.eq_ignore_ascii_case(authority.as_str())
        })
}
