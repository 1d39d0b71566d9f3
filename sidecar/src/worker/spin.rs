//! Staying awake for an answer that is about to come.

use std::future::pending;
use std::sync::LazyLock;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

/// Long enough for a worker to wake and run a quick handler.
const SPIN: Duration = Duration::from_micros(60);

/// With one core, the worker could not run meanwhile.
static HAS_SPARE_CORE: LazyLock<bool> =
    LazyLock::new(|| available_parallelism().is_ok_and(|cores| cores.get() > 1));

/// Waits for `answer`, at first without letting the thread sleep: being woken would take a third
/// of an event's whole round trip. Other tasks run meanwhile.
pub async fn spin_for<T>(answer: impl Future<Output = T>) -> T {
    let spinning = async {
        let start = Instant::now();
        while *HAS_SPARE_CORE && start.elapsed() < SPIN {
            tokio::task::yield_now().await;
        }
        pending().await
    };
    tokio::select! {
        biased;
        answer = answer => answer,
        never = spinning => never,
    }
}
