//! The HTTP host: MCP, REST and a web page, over the same server as stdio. It keeps no session,
//! so any number of copies can stand behind a load balancer.

pub mod auth;
mod error;
mod headers;

mod problem;

mod limits;

mod host;

mod reload;
mod routes;

mod authenticate;

mod admit;

mod listen;

use std::net::SocketAddr;
use std::sync::Arc;

use auth::signed_url::Signer;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::{any, get, post};
pub use error::Error;
use host::Host;
pub use host::{Credentials, Options};
use limits::deferred::DeferredFiles;
use limits::fair_share::Pool;
use limits::outgoing::Replies;
use limits::workers::{Priority, Workers};
use problem::Problem;
use routes::{assets, browse, mcp, metrics, rest, sign_in, socket};
use skillbake_files::digest::Digest;
use tokio::sync::watch;

use crate::call::view::Caller;
use crate::mcp::route::Server;
use crate::process::STACK_SIZE;

/// What all callers share. One alone gets half of each.
const UPLOAD_BYTES: usize = 48 << 20;
const REPLY_BYTES: usize = 96 << 20;
const COSTLY_REQUESTS: usize = 64;
const SOCKETS: usize = 512;

/// Serves until SIGTERM or Ctrl-C. `ready` is told the address once it listens.
pub fn serve(
    server: Server,
    caller: Caller,
    options: Options,
    credentials: Credentials,
    ready: impl FnOnce(SocketAddr),
) -> Result<(), Error> {
    // From here on, calls are counted.
    server.recorder.usage();
    let start = |name, priority| Workers::start(name, priority).map_err(Error::Runtime);
    let mut recorded_calls = None;
    if server.recorder.is_on_disk() {
        server.recorder.give_up_on_stalls().map_err(Error::Runtime)?;
        recorded_calls = Some(start("recorded calls", Priority::Usual)?);
    }
    let mut made_up_key = Digest([0; 32]);
    getrandom::fill(&mut made_up_key.0).map_err(Error::Random)?;
    let own_key = credentials.signing_key.unwrap_or(made_up_key);
    let replies = Replies {
        memory: Pool::new(REPLY_BYTES, "the memory for replies"),
        workers: start("streams", Priority::Low)?,
        deferred_files: DeferredFiles::new(server.catalog.blob).map_err(Error::Random)?,
    };
    let host = Arc::new(Host {
        signer: Signer { catalog: server.catalog, own_key },
        server: Arc::new(server),
        anyone: Caller { user: "anonymous".into(), client: "http".into(), ..caller },
        tokens: watch::Sender::new(credentials.tokens),
        sign_in: credentials.sign_in.map(Arc::new),
        turnstile: Default::default(),
        uploads: Pool::new(UPLOAD_BYTES, "the memory for requests"),
        replies,
        turns: Pool::new(COSTLY_REQUESTS, "the costly requests"),
        sockets: Pool::new(SOCKETS, "the WebSockets"),
        calls: start("calls", Priority::Low)?,
        recorded_calls,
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
        .route(sign_in::METADATA[0], get(sign_in::metadata))
        .route(sign_in::METADATA[1], get(sign_in::metadata))
        .route(sign_in::FOR_THE_PAGE, get(sign_in::for_the_page))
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
