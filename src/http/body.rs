//! Reads a request's body, within limits on its size and its time.

use std::borrow::Cow;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use tokio::sync::SemaphorePermit;

use super::listen::PATIENCE;
use super::{Host, Problem};
use crate::frame::message::MAX_REQUEST;
use crate::surrogates;

const SMALL: u64 = 64 << 10;

/// The JSON and, for a large body, the turn to hold while they are in use.
pub async fn read(
    host: &Host,
    body: Body,
) -> Result<(Bytes, Option<SemaphorePermit<'_>>), Problem> {
    let too_large = || {
        Problem(
            StatusCode::PAYLOAD_TOO_LARGE,
            "the body is larger than 4 MiB, or was cut short; send less in one call".into(),
        )
    };
    let size = body.size_hint();
    if size.lower() > MAX_REQUEST as u64 {
        return Err(too_large());
    }
    let read = async {
        let turn = if size.upper().is_some_and(|most| most <= SMALL) {
            None
        } else {
            host.large_bodies.acquire().await.ok()
        };
        let bytes = axum::body::to_bytes(body, MAX_REQUEST).await.map_err(|_| too_large())?;
        match surrogates::mend(&bytes) {
            Cow::Owned(mended) => Ok((mended.into(), turn)),
            Cow::Borrowed(_) => Ok((bytes, turn)),
        }
    };
    let too_slow = |_| {
        Problem(StatusCode::REQUEST_TIMEOUT, "the body did not arrive within 10 seconds".into())
    };
    tokio::time::timeout(PATIENCE, read).await.map_err(too_slow)?
}
