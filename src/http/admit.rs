//! Who may ask: the Host, the Origin and the token of every request.

use std::net::IpAddr;
use std::sync::Arc;

use axum::http::header::{AUTHORIZATION, CONNECTION, HOST, ORIGIN, USER_AGENT, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use skillbake_catalog::File;

use super::auth::tokens::Token;
use super::auth::{signed_url, tokens};
use super::headers::only;
use super::host::Host;
use super::problem::Problem;
use super::routes::assets;
use crate::call::view::{Caller, Remote};
use crate::process::log::{self, Level};

/// The host as one request reached it.
struct Visit {
    host: Arc<Host>,
    authority: String,
}

/// Who asks, or nobody for a route that is open to all.
pub fn admit(host: &Arc<Host>, uri: &Uri, headers: &HeaderMap) -> Result<Option<Caller>, Problem> {
    let forbidden = |message: &str| Err(Problem(StatusCode::FORBIDDEN, message.into()));
    let Some(authority) = only(headers, HOST.as_str()).filter(|authority| is_ours(host, authority))
    else {
        return forbidden(
            "this server does not answer to that Host; its operator can add the name with --allow-host",
        );
    };
    let origin = only(headers, ORIGIN.as_str())
        .and_then(|origin| origin.strip_prefix("http://").or(origin.strip_prefix("https://")));
    let is_same_origin = origin.is_some_and(|origin| origin.eq_ignore_ascii_case(authority));
    if headers.contains_key(ORIGIN) && !is_same_origin {
        return forbidden("a page of another Origin may not call this server");
    }
    if uri.path() == "/healthz" || assets::has(uri.path()) {
        return Ok(None);
    }
    let mut caller = host.anyone.clone();
    if let Some(agent) = only(headers, USER_AGENT.as_str()) {
        caller.client = host.server.quotable(agent).into();
    }
    caller.remote = Some(Arc::new(Visit { host: host.clone(), authority: authority.into() }));
    if host.options.tokens_file.is_some() {
        let known = host.tokens.borrow();
        let token = authenticate(&known, uri, headers)
            .map_err(|denied| Problem(StatusCode::UNAUTHORIZED, denied.to_string()))?;
        caller.user = token.name.clone();
        caller.view = token.view;
        caller.private = true;
    }
    Ok(Some(caller))
}

pub fn refuse(problem: Problem) -> Response {
    log::write(Level::Info, || format!("refused a request: {}", problem.1));
    let mut response = problem.into_response();
    let (name, value) = match response.status() {
        StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, "Bearer"),
        StatusCode::TOO_MANY_REQUESTS => (CONNECTION, "close"),
        _ => return response,
    };
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}

#[derive(Debug, thiserror::Error)]
enum Denied {
    #[error("this address has expired or is not valid; ask for the skill again to get a new one")]
    BadSignedUrl,
    #[error("the token is missing or wrong; send `Authorization: Bearer TOKEN`")]
    BadToken,
    #[error("the token has expired; ask whoever runs this server for a new one")]
    Expired,
}

fn authenticate<'t>(
    known: &'t [Token],
    uri: &Uri,
    headers: &HeaderMap,
) -> Result<&'t Token, Denied> {
    let bearer = only(headers, AUTHORIZATION.as_str())
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let token = match (bearer, signed_url::split(uri.path(), uri.query())) {
        (None, Some((skill, grant))) => {
            signed_url::holder(known, skill, &grant).ok_or(Denied::BadSignedUrl)?
        }
        _ => bearer
            .and_then(|(_, token)| tokens::find(known, token.trim()))
            .ok_or(Denied::BadToken)?,
    };
    if token.has_expired() {
        return Err(Denied::Expired);
    }
    Ok(token)
}

impl Remote for Visit {
    fn archive_url(&self, caller: &Caller, skill: usize) -> String {
        let base = self.host.options.public_url.clone();
        let base = base.unwrap_or_else(|| format!("http://{}", self.authority));
        let url = format!("{base}/skills/{}/archive", caller.view.name(skill));
        match self.host.token_of(caller) {
            Some(token) => format!("{url}?{}", signed_url::query(&token, skill)),
            None => url,
        }
    }

    fn defer(&self, file: &File) -> String {
        self.host.replies.deferred_files.of(file)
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
