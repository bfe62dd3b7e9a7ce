//! Sends replies within their caller's share of memory. A long one is made as fast as it is read.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use axum::body::{Body, Bytes, HttpBody};
use axum::response::Response;
use hyper::body::Frame;
use tokio::sync::oneshot;

use super::deferred::{DeferredFiles, Pieces};
use super::fair_share::{Lease, Pool};
use super::workers::Workers;
use crate::call::view::Caller;
use crate::http::headers::{JSON, typed};
use crate::http::problem::Problem;

/// Most skills fit in this, so a buffer that starts so large is not copied as it grows.
pub const USUAL_REPLY: usize = 16 << 10;
/// A reply up to this size takes no share of memory.
const SMALL: usize = 48 << 10;
const CHUNK: usize = 64 << 10;
/// A stream holds the chunk that is being written and the next.
const STREAM: usize = 3 * CHUNK;

/// What all of a host's replies draw on.
pub struct Replies {
    pub memory: Arc<Pool>,
    /// They make the pieces of long replies, so that those and costly calls never wait for each other.
    pub workers: Arc<Workers>,
    pub deferred_files: DeferredFiles,
}

/// Bytes to send, and the pieces after them if there may be more.
type Chunk = (Vec<u8>, Option<Pieces>);

/// Bytes that count against a share until they have been sent.
struct Leased {
    bytes: Vec<u8>,
    _lease: Lease,
}

struct Stream {
    workers: Arc<Workers>,
    caller: Arc<str>,
    first: Option<Vec<u8>>,
    next: Option<oneshot::Receiver<Chunk>>,
    _lease: Lease,
}

impl Replies {
    /// JSON that may hold the markers of deferred files.
    pub async fn json(&self, caller: &Caller, reply: Vec<u8>) -> Result<Response, Problem> {
        if self.deferred_files.size_of(&reply) > 0 {
            return self
                .stream(caller, JSON, self.deferred_files.expand(&reply), reply.len())
                .await;
        }
        self.whole(caller, JSON, reply)
    }

    pub fn whole(
        &self,
        caller: &Caller,
        media_type: &'static str,
        bytes: Vec<u8>,
    ) -> Result<Response, Problem> {
        if bytes.len() <= SMALL {
            return Ok(typed(media_type, bytes));
        }
        let lease = self.memory.lease(&caller.user, bytes.len())?;
        Ok(typed(media_type, Bytes::from_owner(Leased { bytes, _lease: lease })))
    }

    /// `held` is the memory that the pieces take before they are made.
    pub async fn stream(
        &self,
        caller: &Caller,
        media_type: &'static str,
        pieces: Pieces,
        held: usize,
    ) -> Result<Response, Problem> {
        let lease = self.memory.lease(&caller.user, held + STREAM)?;
        let (workers, user) = (self.workers.clone(), caller.user.clone());
        let (first, rest) = make_chunk(&workers, &user, pieces).await?;
        let Some(rest) = rest else { return self.whole(caller, media_type, first) };
        let next = Some(make_chunk(&workers, &user, rest));
        let stream = Stream { workers, caller: user, first: Some(first), next, _lease: lease };
        Ok(typed(media_type, Body::new(stream)))
    }
}

fn make_chunk(
    workers: &Workers,
    caller: &Arc<str>,
    mut pieces: Pieces,
) -> oneshot::Receiver<Chunk> {
    workers.run(caller, move |_| {
        let mut chunk = Vec::new();
        while chunk.len() < CHUNK {
            let Some(piece) = pieces.next() else { return (chunk, None) };
            chunk.extend_from_slice(&piece);
        }
        (chunk, Some(pieces))
    })
}

impl AsRef<[u8]> for Leased {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl HttpBody for Stream {
    type Data = Bytes;
    type Error = oneshot::error::RecvError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        if let Some(first) = self.first.take() {
            return Poll::Ready(Some(Ok(Frame::data(first.into()))));
        }
        let Some(next) = &mut self.next else { return Poll::Ready(None) };
        let made = ready!(Pin::new(next).poll(context));
        self.next = None;
        let (chunk, rest) = made?;
        self.next = rest.map(|rest| make_chunk(&self.workers, &self.caller, rest));
        Poll::Ready(Some(Ok(Frame::data(chunk.into()))))
    }
}
