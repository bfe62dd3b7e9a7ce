//! Who may ask: the Host, the Origin and the credential of every request.

use std::net::IpAddr;
use std::sync::Arc;

use axum::http::header::{HOST, ORIGIN, USER_AGENT};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use skillbake_catalog::File;

use super::auth::holder::Holder;
use super::authenticate::{Refused, authenticate};
use super::headers::{came_by_tls, only};
use super::host::Host;
use super::problem::Problem;
use super::routes::{assets, sign_in};
use crate::call::view::{Caller, Remote};

/// The host as one request reached it.
pub struct Visit {
    host: Arc<Host>,
    authority: String,
    came_by_tls: bool,
    /// Nobody, if the host asks for no credential.
    pub holder: Option<Arc<Holder>>,
}

/// Who asks, or nobody for a route that is open to all.
pub async fn admit(
    host: &Arc<Host>,
    uri: &Uri,
    headers: &HeaderMap,
) -> Result<Option<(Caller, Arc<Visit>)>, Refused> {
    let forbidden = |message: &str| Err(Problem(StatusCode::FORBIDDEN, message.into()).into());
    let Some(authority) = only(headers, HOST.as_str()).filter(|authority| is_ours(host, authority))
    else {
        return forbidden(
            "this server does not answer to that Host; its operator can add the name with --allow-host",
        );
    };
    if sign_in::METADATA.contains(&uri.path()) {
        return Ok(None);
    }
    let origin = only(headers, ORIGIN.as_str())
        .and_then(|origin| origin.strip_prefix("http://").or(origin.strip_prefix("https://")));
    let is_same_origin = origin.is_some_and(|origin| origin.eq_ignore_ascii_case(authority));
    if headers.contains_key(ORIGIN) && !is_same_origin {
        return forbidden("a page of another Origin may not call this server");
    }
    if ["/healthz", sign_in::FOR_THE_PAGE].contains(&uri.path()) || assets::has(uri.path()) {
        return Ok(None);
    }
    let mut caller = host.anyone.clone();
    if let Some(agent) = only(headers, USER_AGENT.as_str()) {
        caller.client = host.server.quotable(agent).into();
    }
    let mut visit = Visit {
        host: host.clone(),
        authority: authority.into(),
        came_by_tls: came_by_tls(headers),
        holder: None,
    };
    if host.is_private() {
        let holder = authenticate(host, authority, uri, headers).await?;
        (caller.user, caller.view, caller.private) = (holder.name.clone(), holder.view, true);
        visit.holder = Some(holder);
    }
    let visit = Arc::new(visit);
    caller.remote = Some(visit.clone());
    Ok(Some((caller, visit)))
}

impl Remote for Visit {
    fn archive_url(&self, caller: &Caller, skill: usize) -> String {
        let base = self.host.base_url(&self.authority, self.came_by_tls);
        let url = format!("{base}/skills/{}/archive", caller.view.name(skill));
        match &self.holder {
            Some(holder) => format!("{url}?{}", self.host.signer.query(holder, skill)),
            None => url,
        }
    }

    fn defer(&self, file: &File) -> String {
        self.host.replies.deferred_files.marker_for(file)
    }

    fn subject(&self) -> Option<&str> {
        self.holder.as_ref()?.subject.as_deref()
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
