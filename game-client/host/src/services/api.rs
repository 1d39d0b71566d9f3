//! What the implementations of the core's services share.

use std::pin::Pin;
use std::sync::Arc;

use outrigger_proto::transport::run_blocking;
use outrigger_proto::v1;
use tokio_stream::wrappers::WatchStream;
use tokio_stream::{Stream, StreamExt};
use tonic::{Response, Status};

use crate::control::Control;
use crate::error::Error;
use crate::snapshot::Snapshot;

pub type Answer<T> = Result<Response<T>, Status>;
pub type Updates<T> = Pin<Box<dyn Stream<Item = Result<T, Status>> + Send>>;

/// Implements the core's services.
#[derive(Clone)]
pub struct Api {
    pub control: Control,
}

impl Api {
    /// Applies `change`, and responds with the resulting state.
    pub async fn apply_change(
        &self,
        change: impl FnOnce(&Control) -> Result<(), Error> + Send + 'static,
    ) -> Answer<v1::GameState> {
        self.call_blocking(|control| change(control).map(|()| (*control.snapshot().state).clone()))
            .await
    }

    pub async fn call_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Control) -> Result<T, Error> + Send + 'static,
    ) -> Answer<T> {
        let control = self.control.clone();
        run_blocking(move || Ok(work(&control)?)).await
    }

    /// Streams one part of the snapshot: its current value, then each new one.
    pub fn stream_updates<T: Clone + Send + Sync + 'static>(
        &self,
        part: fn(&Snapshot) -> &Arc<T>,
    ) -> Response<Updates<T>> {
        let (control, mut sent) = (self.control.clone(), None);
        let updates = WatchStream::new(control.changes()).filter_map(move |()| {
            let now = Arc::clone(part(&control.snapshot()));
            let before = sent.replace(Arc::clone(&now));
            before
                .is_none_or(|before| !Arc::ptr_eq(&before, &now))
                .then(|| Ok(T::clone(&now)))
        });
        Response::new(Box::pin(updates))
    }
}
