//! Finds whom a request's credential stands for, and tells a client that has none how to get one.

use std::sync::Arc;

use axum::http::header::{AUTHORIZATION, CONNECTION, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use skillbake_files::digest::Digest;

use super::auth::holder::Holder;
use super::auth::sign_in::{Refusal, SignIn, Verifier};
use super::auth::signed_url;
use super::headers::{came_by_tls, only};
use super::host::Host;
use super::problem::Problem;
use super::routes::sign_in::METADATA;
use crate::process::log::{self, Level};

/// Signatures are checked in the turns of this one caller, so forged ones hold up no call.
const STRANGERS: &str = "(strangers)";

/// A request that is not let in.
pub struct Refused {
    problem: Problem,
    /// For `WWW-Authenticate`.
    challenge: Option<String>,
}

#[derive(Debug, thiserror::Error)]
enum Denied {
    #[error("this address has expired or is not valid; ask for the skill again to get a new one")]
    BadSignedUrl,
    #[error(
        "this address has expired or is not valid; ask for the skill again to get a new one. If that fails too, the copies of this server need one --signing-key"
    )]
    BadPersonsUrl,
    #[error("the token is missing or wrong; send `Authorization: Bearer TOKEN`")]
    BadToken,
    #[error("the token has expired; ask whoever runs this server for a new one")]
    Expired,
    #[error(transparent)]
    SignIn(#[from] Refusal),
}

pub async fn authenticate(
    host: &Host,
    authority: &str,
    uri: &Uri,
    headers: &HeaderMap,
) -> Result<Arc<Holder>, Refused> {
    let bearer = only(headers, AUTHORIZATION.as_str())
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    let found = match (bearer, signed_url::split(uri.path(), uri.query())) {
        (Some(token), _) => holder_of(host, token).await,
        (None, Some((skill, grant))) => {
            let denied =
                if host.sign_in.is_some() { Denied::BadPersonsUrl } else { Denied::BadSignedUrl };
            host.signer.holder(&host.tokens.borrow(), skill, &grant).ok_or(denied)
        }
        (None, None) => Err(Denied::BadToken),
    };
    let denied = match found {
        Ok(holder) if !holder.has_expired() => return Ok(holder),
        Ok(holder) if holder.subject.is_some() => Refusal::Expired.into(),
        Ok(_) => Denied::Expired,
        Err(denied) => denied,
    };
    let (status, error) = match denied {
        Denied::SignIn(Refusal::NoKeys) => (StatusCode::SERVICE_UNAVAILABLE, None),
        Denied::SignIn(Refusal::NoTeam | Refusal::GroupsElsewhere) => (StatusCode::FORBIDDEN, None),
        Denied::SignIn(Refusal::Scope(_)) => (StatusCode::FORBIDDEN, Some("insufficient_scope")),
        _ => (StatusCode::UNAUTHORIZED, bearer.and(Some("invalid_token"))),
    };
    let mut refused = Refused::from(Problem(status, denied.to_string()));
    if status == StatusCode::UNAUTHORIZED || error.is_some() {
        refused.challenge =
            Some(challenge(host, &host.base_url(authority, came_by_tls(headers)), error));
    }
    Err(refused)
}

async fn holder_of(host: &Host, token: &str) -> Result<Arc<Holder>, Denied> {
    let digest = Digest::of(token.as_bytes());
    if let Some(holder) = host.tokens.borrow().with_digest(digest) {
        return Ok(holder.clone());
    }
    let Some(sign_in) = &host.sign_in else { return Err(Denied::BadToken) };
    match sign_in.verifier().remembered(digest) {
        Some(holder) => Ok(holder),
        None if !token.contains('.') && host.options.tokens_file.is_some() => Err(Denied::BadToken),
        // Boxed, since every request's future would be as large as this one.
        None => Ok(Box::pin(verify_new(host, sign_in, token)).await?),
    }
}

async fn verify_new(
    host: &Host,
    sign_in: &Arc<SignIn>,
    token: &str,
) -> Result<Arc<Holder>, Refusal> {
    let verify = async |verifier: Arc<Verifier>| {
        let token = token.to_owned();
        let verified = host.calls.run(&STRANGERS.into(), move |_| verifier.verify(&token));
        verified.await.unwrap_or(Err(Refusal::Form))
    };
    let first = sign_in.verifier();
    let outcome = verify(first.clone()).await;
    if !matches!(outcome, Err(Refusal::Signature | Refusal::NoKeys)) {
        return outcome;
    }
    sign_in.look_for_new_keys().await;
    let second = sign_in.verifier();
    if Arc::ptr_eq(&first, &second) { outcome } else { verify(second).await }
}

fn challenge(host: &Host, base_url: &str, error: Option<&str>) -> String {
    let Some(sign_in) = &host.sign_in else { return "Bearer".into() };
    let mut out = format!("Bearer resource_metadata=\"{base_url}{}\"", METADATA[0]);
    if !sign_in.settings.scopes.is_empty() {
        out += &format!(", scope=\"{}\"", sign_in.settings.scopes.join(" "));
    }
    if let Some(error) = error {
        out += &format!(", error=\"{error}\"");
    }
    out
}

impl<P: Into<Problem>> From<P> for Refused {
    fn from(problem: P) -> Self {
        Self { problem: problem.into(), challenge: None }
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        log::write(Level::Info, || format!("refused a request: {}", self.problem.1));
        let mut response = self.problem.into_response();
        if let Some(Ok(challenge)) = self.challenge.map(HeaderValue::try_from) {
            response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
        }
        if response.status() == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}
