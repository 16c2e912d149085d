//! A reader that tells when its stream has ended.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::oneshot;

pub struct EndWatcher<R> {
    reader: R,
    /// It is dropped at the end, which is what resolves the receiver.
    open: Option<oneshot::Sender<()>>,
}

/// Wraps `reader`. The receiver resolves at its end or its first error.
pub fn watch<R>(reader: R) -> (EndWatcher<R>, oneshot::Receiver<()>) {
    let (open, closed) = oneshot::channel();
    (EndWatcher { reader, open: Some(open) }, closed)
}

impl<R: AsyncRead + Unpin> AsyncRead for EndWatcher<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let result = ready!(Pin::new(&mut self.reader).poll_read(cx, buffer));
        if room > 0 && buffer.remaining() == room {
            self.open = None;
        }
        Poll::Ready(result)
    }
}
