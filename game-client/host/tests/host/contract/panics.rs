//! A panic in a kit or in a render callback is logged, and the host goes on working.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use outrigger_host::kit::{CheckedCall, Core, Entry, Kit, KitAddress, KitSetup, Request};
use outrigger_host::{Element, SnapshotPart};
use v1::query_answer::Outcome;

use super::*;
use crate::storage::write;

/// Panics in every method while its flag is set.
struct FaultyKit(Arc<AtomicBool>);

impl FaultyKit {
    fn panic_in(&self, method: &str) {
        assert!(!self.0.load(SeqCst), "a bug in {method}");
    }
}

impl KitSetup for FaultyKit {
    fn name(&self) -> &str {
        ""
    }

    fn start(self: Box<Self>, _: &mut Core, _: KitAddress) -> Box<dyn Kit> {
        self
    }
}

impl Kit for FaultyKit {
    fn handles_call(&self, entry: &Entry) -> bool {
        entry.name() == "enemies.find"
    }

    fn call(&mut self, _: &mut Core, _: Request, _: &CheckedCall) {
        self.panic_in("call");
    }

    fn settle(&mut self, _: &mut Core) {
        self.panic_in("settle");
    }

    fn publish(&mut self, _: &mut v1::GameState) -> Option<SnapshotPart> {
        self.panic_in("publish");
        None
    }
}

/// Checks that a hook's deadline still passes, and that a write is still saved.
fn assert_host_works(rig: &mut Rig) {
    let hook = any(SPLIT, 1);
    let ticket = rig
        .game
        .ask::<Enemy>(&hook, Duration::from_millis(5))
        .unwrap();
    assert!(matches!(next_polled(rig), Polled::Answers(it) if it.ticket == ticket));
    rig.call("a", 1, write("gold", Some("5")));
    assert_eq!(rig.delivery().1, "storage.saved");
    rig.control.update_mod(enable("a", false)).unwrap();
    assert!(!rig.control.snapshot().state.mods[0].enabled);
}

#[test]
fn a_panicking_kit_rejects_its_query_and_stops_nothing_else() {
    let is_faulty = Arc::<AtomicBool>::default();
    let kit = FaultyKit(Arc::clone(&is_faulty));
    let mut rig = Rig::with(&["a"], Arc::default(), |it| {
        it.contract(contract()).kit(kit)
    });
    rig.commit("a", 1, vec![]);
    is_faulty.store(true, SeqCst);
    call_game(&rig, "a", 7, &any(FIND, 1));
    let reason = "the game's handler panicked".to_owned();
    assert_eq!(next_answer(&mut rig), (7, Outcome::Refusal(reason)));
    rig.log
        .find("error outrigger: a kit panicked: a bug in call");
    assert_host_works(&mut rig);
}

#[test]
fn panicking_render_callbacks_stop_nothing_else() {
    let render = |snapshot: &Snapshot| -> SnapshotPart {
        assert!(snapshot.tabs.tabs.is_empty(), "a bug in render");
        Arc::new(snapshot.revision)
    };
    let render_element = |_: Element| -> SnapshotPart { panic!("a bug in render_elements") };
    let set_up = |it: Builder| {
        it.contract(contract())
            .render(render)
            .render_elements(render_element)
    };
    let mut rig = Rig::with(&["a"], Arc::default(), set_up);
    let snapshot = rig.commit("a", 1, vec![tab("t", 0)]);
    assert_eq!(keys(&snapshot), ["a/t"]);
    assert!(
        snapshot
            .part::<u64>()
            .is_some_and(|it| *it < snapshot.revision)
    );
    rig.log
        .find("the game's render callback panicked: a bug in render");
    rig.log.find("panicked: a bug in render_elements");
    assert_host_works(&mut rig);
}
