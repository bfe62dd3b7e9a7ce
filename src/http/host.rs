//! What every request to one host draws on.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::response::Response;
use serde_json::Value;
use skillbake_files::digest::Digest;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::auth::holder::{Holder, Proof};
use super::auth::sign_in::SignIn;
use super::auth::signed_url::Signer;
use super::auth::tokens::Tokens;
use super::headers::JSON;
use super::limits::cost::Cost;
use super::limits::fair_share::Pool;
use super::limits::outgoing::Replies;
use super::limits::turnstile::Turnstile;
use super::limits::workers::Workers;
use super::problem::Problem;
use crate::call::view::Caller;
use crate::mcp::route::Server;

pub struct Options {
    pub address: SocketAddr,
    pub tokens_file: Option<PathBuf>,
    /// Where clients reach it, if that is not `http://` and the request's Host. It ends in no slash.
    pub public_url: Option<String>,
    /// The names that it may be reached by, beside its addresses.
    pub hosts: Vec<String>,
    pub max_connections: usize,
}

/// Whom a host admits, as it starts.
pub struct Credentials {
    pub tokens: Tokens,
    pub sign_in: Option<SignIn>,
    /// What signs the downloads of people who have signed in. Without it, the host makes one up.
    pub signing_key: Option<Digest>,
}

pub struct Host {
    pub server: Arc<Server>,
    /// Who calls, where no credential is asked for.
    pub anyone: Caller,
    pub options: Options,
    pub tokens: watch::Sender<Tokens>,
    pub sign_in: Option<Arc<SignIn>>,
    pub signer: Signer,
    pub turnstile: Turnstile,
    pub uploads: Arc<Pool>,
    pub replies: Replies,
    /// For the requests that wait in `calls`, or run there.
    pub turns: Arc<Pool>,
    pub sockets: Arc<Pool>,
    /// They run the costly calls.
    pub calls: Arc<Workers>,
    /// They run the plain calls, if those must wait for an audit log on a disk.
    pub recorded_calls: Option<Arc<Workers>>,
    pub stopping: watch::Sender<bool>,
}

pub type State = axum::extract::State<Arc<Host>>;

pub type Who = axum::Extension<Caller>;

impl Host {
    /// Whether a request needs a credential.
    pub fn is_private(&self) -> bool {
        self.options.tokens_file.is_some() || self.sign_in.is_some()
    }

    /// Where a client reaches it that has sent this Host. It ends in no slash.
    pub fn base_url(&self, authority: &str, came_by_tls: bool) -> String {
        if let Some(url) = &self.options.public_url {
            return url.clone();
        }
        // An audience that is this host's address knows of the TLS in front of it.
        let secure = format!("https://{authority}");
        let audience = self.sign_in.as_ref().map_or("", |it| &it.settings.audience);
        let is_audience = matches!(audience.strip_prefix(&secure), Some("" | "/" | "/mcp"));
        if came_by_tls || is_audience { secure } else { format!("http://{authority}") }
    }

    /// The most that a request may cost, and still be answered on the listener's threads.
    pub fn listeners_limit(&self) -> Cost {
        if self.recorded_calls.is_some() { Cost::Unrecorded } else { Cost::Plain }
    }

    /// Runs a job on the workers for its cost.
    pub async fn off_listener<T: Send + 'static>(
        &self,
        cost: Cost,
        caller: &Caller,
        job: impl FnOnce(&Runtime) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        match &self.recorded_calls {
            Some(workers) if cost < Cost::Costly => Ok(workers.run(&caller.user, job).await?),
            _ => self.costly(caller, job).await,
        }
    }

    /// Runs a job off the listener's threads, unless its caller has too many waiting.
    pub async fn costly<T: Send + 'static>(
        &self,
        caller: &Caller,
        job: impl FnOnce(&Runtime) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let _turn = self.turns.lease(&caller.user, 1)?;
        Ok(self.calls.run(&caller.user, job).await?)
    }

    /// The same, for a job that makes the whole reply.
    pub async fn costly_json(
        self: &Arc<Self>,
        caller: &Caller,
        job: impl FnOnce(&Self, &Caller) -> Result<Value, Problem> + Send + 'static,
    ) -> Result<Response, Problem> {
        let (host, asker) = (self.clone(), caller.clone());
        let reply =
            self.costly(caller, move |_| job(&host, &asker).map(|it| it.to_string())).await??;
        self.replies.whole(caller, JSON, reply.into())
    }

    /// Whether a credential that was admitted earlier would be admitted now, to the same view.
    pub fn still_admits(&self, holder: &Holder) -> bool {
        match holder.proof {
            Proof::Token(digest) => self.tokens.borrow().with_digest(digest).is_some_and(|now| {
                now.name == holder.name
                    && now.view.role() == holder.view.role()
                    && !now.has_expired()
            }),
            Proof::IssuersKey(key) => {
                let is_trusted = self.sign_in.as_ref().is_some_and(|it| it.verifier().has_key(key));
                is_trusted && !holder.has_expired()
            }
            Proof::Grant => false,
        }
    }
}
