//! Accepts connections, admits each request, and stops gracefully.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::X_CONTENT_TYPE_OPTIONS;
use axum::response::IntoResponse;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tower_service::Service;

use super::authenticate::Refused;
use super::error::Error;
use super::host::Host;
use super::limits::connection::Connection;
use super::limits::patience::PATIENCE;
use super::limits::slots::{self, Slot, Slots};
use super::{admit, reload};
use crate::process::log::Level;
use crate::process::{self, log};

/// The descriptors that the process needs beside its connections.
const OTHER_FILES: usize = 256;
/// The bytes of a request's head.
const MAX_HEAD: usize = 64 << 10;

pub async fn listen(
    host: Arc<Host>,
    router: Router,
    ready: impl FnOnce(SocketAddr),
) -> Result<(), Error> {
    let (address, most) = (host.options.address, host.options.max_connections);
    let cannot = |source| Error::Listen { address, source };
    process::allow_open_files(most + slots::SPARE + OTHER_FILES);
    let listener = TcpListener::bind(address).await.map_err(cannot)?;
    let mut stop = pin!(stop_signal().map_err(cannot)?);
    reload::start(host.clone()).map_err(Error::Runtime)?;
    ready(listener.local_addr().map_err(cannot)?);
    let slots = Slots::new(most);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        match accepted {
            Ok((stream, _)) => {
                let connection = Connection::new(stream, &slots);
                tokio::spawn(converse(host.clone(), router.clone(), connection));
            }
            Err(_) if slots.close_a_stranger() => sleep(Duration::from_millis(1)).await,
            Err(error) => {
                log::write(Level::Warn, || format!("cannot accept a connection: {error}"));
                sleep(Duration::from_millis(50)).await;
            }
        }
    }
    drop(listener);
    host.stopping.send_replace(true);
    log::write(Level::Info, || "stopping, once the requests in hand are answered".into());
    // Each conversation listens for that, until it has ended.
    let _ = timeout(PATIENCE, host.stopping.closed()).await;
    Ok(())
}

async fn converse(host: Arc<Host>, router: Router, connection: Connection) {
    let (mut stopping, slot) = (host.stopping.subscribe(), connection.slot.clone());
    let service = hyper::service::service_fn(move |mut request: hyper::Request<Incoming>| {
        let (host, slot, mut router) = (host.clone(), slot.clone(), router.clone());
        async move {
            // Outside the router, so that no route can be added without it.
            let mut response = match let_in(&host, &slot, &mut request).await {
                Ok(()) => router.call(request).await?,
                Err(refused) => refused.into_response(),
            };
            response
                .headers_mut()
                .insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
            Ok::<_, Infallible>(response)
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD);
    let mut connection =
        pin!(builder.serve_connection(TokioIo::new(connection), service).with_upgrades());
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = stopping.wait_for(|stopping| *stopping) => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}

/// Tells the request's route who asks.
async fn let_in(
    host: &Arc<Host>,
    slot: &Arc<Slot>,
    request: &mut hyper::Request<Incoming>,
) -> Result<(), Refused> {
    let admitted = admit::admit(host, request.uri(), request.headers()).await?;
    let Some((caller, visit)) = admitted else { return Ok(()) };
    slot.claim(&caller.user)?;
    // Without credentials, all clients are one caller.
    if caller.private {
        host.turnstile.pass(&caller.user).await;
    }
    request.extensions_mut().insert(caller);
    if request.uri().path() == "/ws" {
        request.extensions_mut().insert(slot.clone());
        request.extensions_mut().insert(visit.holder.clone());
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
