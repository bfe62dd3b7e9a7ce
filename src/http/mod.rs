//! The HTTP host: MCP, REST and a web page, over the same server as stdio. It keeps no session,
//! so any number of copies can stand behind a load balancer.

pub mod auth;
mod limits;
mod listen;
mod problem;
mod routes;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use auth::tokens::Token;
use axum::Router;
use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use axum::routing::{any, get, post};
use limits::deferred::DeferredFiles;
use limits::fair_share::Pool;
use limits::outgoing;
use limits::workers::Workers;
use problem::{Problem, status_of};
use routes::{assets, browse, mcp, metrics, rest, socket};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::call::view::Caller;
use crate::mcp::route::Server;
use crate::process::STACK_SIZE;

/// How long a client may take over a request's head, over its body, or over reading a reply.
/// It is also how long an idle connection is kept.
const PATIENCE: Duration = Duration::from_secs(10);

/// What all callers share. One alone gets half of each.
const UPLOAD_BYTES: usize = 48 << 20;
const REPLY_BYTES: usize = 96 << 20;
const COSTLY_REQUESTS: usize = 64;
const SOCKETS: usize = 512;

const JSON: &str = "application/json";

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

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start: {0}")]
    Runtime(#[source] std::io::Error),
    #[error("cannot start, since the system gives no random bytes: {0}")]
    Random(getrandom::Error),
    #[error("cannot listen on {address}: {source}; choose another address with --http")]
    Listen { address: SocketAddr, source: std::io::Error },
}

pub struct Host {
    server: Arc<Server>,
    /// Who calls, where there are no tokens.
    anyone: Caller,
    options: Options,
    tokens: watch::Sender<Vec<Token>>,
    uploads: Arc<Pool>,
    replies: Arc<Pool>,
    /// For the requests that wait in `calls`, or run there.
    turns: Arc<Pool>,
    sockets: Arc<Pool>,
    /// Costly calls and the pieces of long replies have a lane each, so neither waits for the other.
    calls: Arc<Workers>,
    streams: Arc<Workers>,
    deferred_files: DeferredFiles,
    stopping: watch::Sender<bool>,
}

type State = axum::extract::State<Arc<Host>>;
type Who = axum::Extension<Caller>;

/// Serves until SIGTERM or Ctrl-C. `ready` is told the address once it listens.
pub fn serve(
    server: Server,
    caller: Caller,
    options: Options,
    tokens: Vec<Token>,
    ready: impl FnOnce(SocketAddr),
) -> Result<(), Error> {
    // From here on, calls are counted.
    server.recorder.usage();
    let deferred_files = DeferredFiles::new(server.catalog.blob);
    let host = Arc::new(Host {
        server: Arc::new(server),
        anyone: Caller { user: "anonymous".into(), client: "http".into(), ..caller },
        tokens: watch::Sender::new(tokens),
        uploads: Pool::new(UPLOAD_BYTES, "the memory for requests"),
        replies: Pool::new(REPLY_BYTES, "the memory for replies"),
        turns: Pool::new(COSTLY_REQUESTS, "the costly requests"),
        sockets: Pool::new(SOCKETS, "the WebSockets"),
        calls: Workers::start("calls").map_err(Error::Runtime)?,
        streams: Workers::start("streams").map_err(Error::Runtime)?,
        deferred_files: deferred_files.map_err(Error::Random)?,
        stopping: watch::Sender::new(false),
        options,
    });
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_SIZE)
        .enable_all()
        .build()
        .map_err(Error::Runtime)?;
    let served = runtime.block_on(listen::listen(host.clone(), router(host), ready));
    runtime.shutdown_background();
    served
}

fn router(host: Arc<Host>) -> Router {
    assets::routes()
        .route("/mcp", any(mcp::post))
        .route("/mcp/", any(mcp::post))
        .route("/ws", any(socket::open))
        .route("/tools", get(rest::list))
        .route("/tools/{name}", post(rest::call))
        .route("/openapi.json", get(rest::openapi))
        .route("/skills/{name}/archive", get(rest::archive))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/metrics", get(metrics::prometheus))
        .route("/api/usage", get(metrics::chart))
        .route("/api/library", get(browse::library))
        .route("/api/connect", get(browse::connect))
        .route("/api/skills", get(browse::search))
        .route("/api/skills/{name}", get(browse::skill))
        .route("/api/skills/{name}/{*path}", get(browse::file))
        .fallback(|| async {
            Problem(
                StatusCode::NOT_FOUND,
                "there is no such route; MCP is at /mcp, and /openapi.json lists the others".into(),
            )
        })
        .with_state(host)
}

impl Host {
    /// Runs a job off the listener's threads, unless its caller has too many waiting.
    async fn costly<T: Send + 'static>(
        &self,
        caller: &Caller,
        job: impl FnOnce(&Runtime) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let _turn = self.turns.lease(&caller.user, 1)?;
        Ok(self.calls.run(&caller.user, job).await?)
    }

    /// The same, for a job that makes the whole reply.
    async fn costly_json(
        self: &Arc<Self>,
        caller: &Caller,
        job: impl FnOnce(&Self, &Caller) -> Result<Value, Problem> + Send + 'static,
    ) -> Result<Response, Problem> {
        let (host, asker) = (self.clone(), caller.clone());
        let reply =
            self.costly(caller, move |_| job(&host, &asker).map(|it| it.to_string())).await??;
        outgoing::whole(self, caller, JSON, reply.into())
    }

    /// The token that has this caller's name now.
    fn token_of(&self, caller: &Caller) -> Option<Token> {
        self.tokens.borrow().iter().find(|token| token.name == caller.user).cloned()
    }
}

fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}
