//! The HTTP host: MCP, REST and a web page, over the same server as stdio. It keeps no session,
//! so any number of copies can stand behind a load balancer.

mod admit;
mod body;
mod browse;
mod listen;
mod markdown;
mod mcp;
mod rest;
pub mod tokens;
mod usage;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use serde_json::json;
use tokio::sync::{Semaphore, watch};

use crate::process::STACK_SIZE;
use crate::route::Server;
use crate::view::Caller;
use tokens::Token;

const JSON: &str = "application/json";

/// The page runs its own script alone, talks to this server alone, and never parses text as HTML.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// They hold nothing of the library, so a browser gets them before it has a token.
const PAGE: [(&str, &str, &str); 7] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/page/style.css", "text/css", include_str!("page/style.css")),
    ("/page/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/page/main.js", "text/javascript", include_str!("page/main.js")),
    ("/page/dom.js", "text/javascript", include_str!("page/dom.js")),
    ("/page/skill.js", "text/javascript", include_str!("page/skill.js")),
    ("/page/tools.js", "text/javascript", include_str!("page/tools.js")),
];

pub struct Options {
    pub address: SocketAddr,
    pub tokens: Option<Vec<Token>>,
    /// The names that it may be reached by, beside its addresses.
    pub hosts: Vec<String>,
    pub max_connections: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start: {0}")]
    Runtime(#[source] std::io::Error),
    #[error("cannot listen on {address}: {source}; choose another address with --http")]
    Listen { address: SocketAddr, source: std::io::Error },
}

struct Host {
    server: Arc<Server>,
    /// Who calls, where there are no tokens.
    anyone: Caller,
    options: Options,
    /// Turns that bound the memory of large bodies, and the threads of WebSockets.
    large_bodies: Semaphore,
    sockets: Arc<Semaphore>,
    stopping: watch::Sender<bool>,
}

type State = axum::extract::State<Arc<Host>>;
type Who = axum::Extension<Caller>;

/// A refusal, as JSON.
struct Problem(StatusCode, String);

/// Serves until SIGTERM or Ctrl-C. `ready` is told the address once it listens.
pub fn serve(
    server: Server,
    caller: Caller,
    options: Options,
    ready: impl FnOnce(SocketAddr),
) -> Result<(), Error> {
    // From here on, calls are counted.
    server.recorder.usage();
    let host = Arc::new(Host {
        server: Arc::new(server),
        anyone: Caller { user: "anonymous".into(), remote: true, ..caller },
        options,
        large_bodies: Semaphore::new(16),
        sockets: Arc::new(Semaphore::new(256)),
        stopping: watch::Sender::new(false),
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
    let page = PAGE.iter().fold(Router::new(), |router, &(path, media_type, text)| {
        router.route(
            path,
            get(move || async move {
                ([(CONTENT_SECURITY_POLICY, PAGE_POLICY)], typed(media_type, text))
            }),
        )
    });
    page.route("/mcp", any(mcp::post))
        .route("/mcp/", any(mcp::post))
        .route("/ws", any(mcp::socket))
        .route("/tools", get(rest::list))
        .route("/tools/{name}", post(rest::call))
        .route("/openapi.json", get(rest::openapi))
        .route("/skills/{name}/archive", get(rest::archive))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/metrics", get(usage::prometheus))
        .route("/api/usage", get(usage::chart))
        .route("/api/library", get(browse::library))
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

fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, typed(JSON, json!({"error": self.1}).to_string())).into_response()
    }
}

impl From<crate::reply::Refusal> for Problem {
    fn from(refusal: crate::reply::Refusal) -> Self {
        Self(status_of(&refusal.rule), refusal.message)
    }
}

/// The status of a refusal under a rule.
fn status_of(rule: &str) -> StatusCode {
    match rule {
        "audit" => StatusCode::SERVICE_UNAVAILABLE,
        _ if rule.starts_with("unknown-") => StatusCode::NOT_FOUND,
        _ => StatusCode::BAD_REQUEST,
    }
}
