//! What every request to one host draws on.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use axum::response::Response;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::auth::tokens::Token;
use super::headers::JSON;
use super::limits::fair_share::Pool;
use super::limits::outgoing::Replies;
use super::limits::workers::Workers;
use super::problem::Problem;
use crate::call::view::Caller;
use crate::mcp::route::Server;

pub struct Options {
    pub address: SocketAddr,
    /// If there is one, only the holders of its tokens are admitted.
    pub tokens_file: Option<PathBuf>,
    /// Where clients reach it, if that is not `http://` and the request's Host. It ends in no slash.
    pub public_url: Option<String>,
    /// The names that it may be reached by, beside its addresses.
    pub hosts: Vec<String>,
    pub max_connections: usize,
}

pub struct Host {
    pub server: Arc<Server>,
    /// Who calls, where there are no tokens.
    pub anyone: Caller,
    pub options: Options,
    pub tokens: watch::Sender<Vec<Token>>,
    pub uploads: Arc<Pool>,
    pub replies: Replies,
    /// For the requests that wait in `calls`, or run there.
    pub turns: Arc<Pool>,
    pub sockets: Arc<Pool>,
    /// They run the costly calls.
    pub calls: Arc<Workers>,
    pub stopping: watch::Sender<bool>,
}

pub type State = axum::extract::State<Arc<Host>>;

pub type Who = axum::Extension<Caller>;

impl Host {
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

    /// The token that has this caller's name now.
    pub fn token_of(&self, caller: &Caller) -> Option<Token> {
        self.tokens.borrow().iter().find(|token| token.name == caller.user).cloned()
    }
}
