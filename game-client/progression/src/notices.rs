//! Tells an open screen when to ask again, and when it must close.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use outrigger_proto::v1::{self, CodexView};
use tokio_stream::Stream;
use tokio_stream::wrappers::WatchStream;

use crate::{Error, Viewer};

/// One notice at once, then one after each change; changes that come faster
/// than it is read share a notice. It ends with an error when the operator
/// right that it needs is revoked, or its credential is replaced.
pub struct Notices {
    viewer: Viewer,
    view: CodexView,
    revocations: u64,
    changes: Option<WatchStream<()>>,
}

impl Notices {
    pub(crate) fn new(viewer: Viewer, view: CodexView) -> Result<Self, Error> {
        let state = viewer.progression.shared.read();
        let player = viewer.admit(&state, view)?;
        let (revocations, changes) = (player.revocations, player.changes.subscribe());
        drop(state);
        Ok(Self {
            viewer,
            view,
            revocations,
            changes: Some(WatchStream::new(changes)),
        })
    }

    fn notice(&self) -> Result<v1::CodexNotice, Error> {
        let state = self.viewer.progression.shared.read();
        let player = self.viewer.admit(&state, self.view)?;
        if self.view == CodexView::Operator && player.revocations != self.revocations {
            return Err(Error::NotOperator);
        }
        Ok(v1::CodexNotice {
            view: self.view.into(),
            state_version: player.record.state_version,
        })
    }
}

impl Stream for Notices {
    type Item = Result<v1::CodexNotice, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let Some(changes) = &mut self.changes else {
            return Poll::Ready(None);
        };
        let notice = ready!(Pin::new(changes).poll_next(context)).map(|()| self.notice());
        if !matches!(notice, Some(Ok(_))) {
            self.changes = None;
        }
        Poll::Ready(notice)
    }
}
