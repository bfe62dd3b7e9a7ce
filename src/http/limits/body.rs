//! Reads a request's body, within limits on its size, its time and its caller's share of memory.

use std::borrow::Cow;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;

use super::fair_share::{Lease, Pool};
use super::patience::PATIENCE;
use super::turnstile::REST;
use crate::call::surrogates;
use crate::call::view::Caller;
use crate::http::problem::Problem;
use crate::mcp::frame::message::MAX_REQUEST;

/// A body up to this size takes no share of memory, and may be answered on the listener's threads.
pub const SMALL: usize = 16 << 10;
/// A fast upload would keep a listener's thread to itself, so it rests after so many bytes.
const BURST: usize = 128 << 10;

/// The JSON, and the lease to hold while it is in use. Only bytes that have arrived count, so an
/// upload that stalls takes no room from another.
pub async fn read(
    uploads: &Arc<Pool>,
    caller: &Caller,
    mut body: Body,
) -> Result<(Bytes, Lease), Problem> {
    let too_large = || {
        Problem(
            StatusCode::PAYLOAD_TOO_LARGE,
            "the body is larger than 4 MiB, or was cut short; send less in one call".into(),
        )
    };
    if body.size_hint().lower() > MAX_REQUEST as u64 {
        return Err(too_large());
    }
    let read = async {
        let (mut bytes, mut lease) = (Vec::new(), uploads.empty_lease(&caller.user));
        while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
            let Ok(data) = frame.map_err(|_| too_large())?.into_data() else { continue };
            let size = bytes.len() + data.len();
            if size > MAX_REQUEST {
                return Err(too_large());
            }
            if size > SMALL {
                lease.grow_to(size)?;
            }
            if size / BURST > bytes.len() / BURST {
                tokio::time::sleep(REST).await;
            }
            bytes.extend_from_slice(&data);
        }
        match surrogates::mend(&bytes) {
            Cow::Owned(mended) => Ok((mended.into(), lease)),
            Cow::Borrowed(_) => Ok((bytes.into(), lease)),
        }
    };
    let too_slow = |_| {
        Problem(StatusCode::REQUEST_TIMEOUT, "the body did not arrive within 10 seconds".into())
    };
    tokio::time::timeout(PATIENCE, read).await.map_err(too_slow)?
}
