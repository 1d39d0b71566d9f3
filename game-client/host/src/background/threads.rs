//! Starts and joins the host's threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use outrigger_proto::Priority;
use outrigger_proto::log::Logger;
use parking_lot::Mutex;

use super::panics::PanicReporter;

/// Every thread that a host has started, so that none outlives it.
#[derive(Clone, Debug)]
pub struct Threads(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    handles: Mutex<Vec<JoinHandle<()>>>,
    running_count: AtomicUsize,
    panics: PanicReporter,
}

impl Threads {
    pub(crate) fn new(logger: Logger) -> Self {
        Self(Arc::new(Shared {
            handles: Mutex::default(),
            running_count: AtomicUsize::new(0),
            panics: PanicReporter::new(logger),
        }))
    }

    /// Starts a thread, which must end when the host stops. A panic in `run` is logged.
    pub fn spawn(&self, name: &str, priority: Priority, run: impl FnOnce() + Send + 'static) {
        let (threads, component) = (self.clone(), format!("the host's {name} thread"));
        let builder = thread::Builder::new().name(format!("outrig-{name}"));
        let thread = builder.spawn(move || {
            threads.0.running_count.fetch_add(1, Relaxed);
            priority.adopt();
            threads.catch_panic(&component, run);
            threads.0.running_count.fetch_sub(1, Relaxed);
        });
        let mut handles = self.0.handles.lock();
        handles.retain(|thread| !thread.is_finished());
        handles.push(thread.expect("the system can start a thread"));
    }

    /// Runs `work` on the calling thread. If it panics, logs that `component` did and returns `None`.
    pub fn catch_panic<T>(&self, component: &str, work: impl FnOnce() -> T) -> Option<T> {
        self.0.panics.catch(component, work)
    }

    /// The number of threads that are running.
    pub fn count(&self) -> usize {
        self.0.running_count.load(Relaxed)
    }

    /// Waits for every thread, including those that start meanwhile.
    pub(crate) fn join(&self) {
        let pop_handle = || self.0.handles.lock().pop();
        while let Some(thread) = pop_handle() {
            // `spawn` has caught and logged any panic.
            let _ = thread.join();
        }
    }
}
