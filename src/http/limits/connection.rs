//! A connection that holds its slot, also after an upgrade. It fails if its peer stops reading, or
//! if it must give way.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::{Sleep, sleep};

use super::patience::PATIENCE;
use super::slots::{Slot, Slots};

pub struct Connection {
    pub slot: Arc<Slot>,
    stream: TcpStream,
    stalled: Option<Pin<Box<Sleep>>>,
    evicted: oneshot::Receiver<()>,
}

impl Connection {
    pub fn new(stream: TcpStream, slots: &Arc<Slots>) -> Self {
        let _ = stream.set_nodelay(true);
        let (slot, evicted) = slots.enter();
        Self { slot, stream, stalled: None, evicted }
    }

    fn check_slot(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        if self.evicted.is_terminated() || Pin::new(&mut self.evicted).poll(context).is_ready() {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        Ok(())
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        if Pin::new(&mut self.stream).poll_read(context, buffer)?.is_pending() {
            self.check_slot(context)?;
            return Poll::Pending;
        }
        Poll::Ready(self.slot.count_read(buffer.filled().len() - before).map_err(io::Error::other))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, parts);
        if written.is_ready() {
            self.stalled = None;
            return written;
        }
        self.check_slot(context)?;
        let deadline = self.stalled.get_or_insert_with(|| Box::pin(sleep(PATIENCE)));
        deadline.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
