//! Spreads slow work over the cores, below the game's priority.

use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;

use outrigger_proto::Priority;

/// How many results a worker may be ahead. It bounds memory.
const AHEAD: usize = 16;

/// Maps `items` on worker threads, while `consume` takes the results in the
/// items' order. Each worker has its own `State`. They stop when `consume` returns.
pub fn map_in_order<Item: Sync, State: Default, Mapped: Send, Out>(
    items: &[Item],
    map: impl Fn(&mut State, &Item) -> Mapped + Sync,
    consume: impl FnOnce(&mut dyn Iterator<Item = Mapped>) -> Out,
) -> Out {
    // Asking reads several files, which takes longer than judging a play.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let count = CORES.min(items.len());
    thread::scope(|scope| {
        let start = |first: usize| {
            let (sender, results) = sync_channel(AHEAD);
            let map = &map;
            scope.spawn(move || {
                Priority::Background.adopt();
                let mut state = State::default();
                let mut share = items.iter().skip(first).step_by(count);
                share.try_for_each(|item| sender.send(map(&mut state, item)).ok())
            });
            results
        };
        let workers: Vec<Receiver<Mapped>> = (0..count).map(start).collect();
        let turns = workers.iter().cycle().take(items.len());
        consume(&mut turns.map(|worker| worker.recv().expect("a worker panicked")))
    })
}
