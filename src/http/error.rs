//! Why the host cannot start.

use std::net::SocketAddr;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start: {0}")]
    Runtime(#[source] std::io::Error),
    #[error("cannot start, since the system gives no random bytes: {0}")]
    Random(getrandom::Error),
    #[error("cannot listen on {address}: {source}; choose another address with --http")]
    Listen { address: SocketAddr, source: std::io::Error },
}
