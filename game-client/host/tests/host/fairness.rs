//! A mod's backlog is its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use outrigger_host::Extension;
use outrigger_host::check::Declarations;

use crate::extension::{award, setup};
use crate::rig::*;

/// Each of the hog's calls takes 20 ms, so these would take a minute.
const HOG_CALLS: u32 = 3000;

#[derive(Default)]
struct Tally {
    hog: AtomicU32,
    healthy: AtomicU32,
    gate: Arc<Gate>,
}

impl Extension for Tally {
    fn commit(&self, _: &v1::WorkerId, _: &Arc<Declarations>, _: Vec<v1::call::Call>) {}

    fn call(&self, worker: &v1::WorkerId, _: v1::call::Call) -> Result<(), String> {
        self.gate.pass();
        if worker.mod_id == "hog" {
            std::thread::sleep(Duration::from_millis(20));
            self.hog.fetch_add(1, SeqCst);
        } else {
            self.healthy.fetch_add(1, SeqCst);
        }
        Ok(())
    }

    fn withdraw(&self, _: &str) {}
}

fn rig(tally: &Arc<Tally>) -> Rig {
    let mods = ["healthy", "hog"];
    let mut rig = Rig::with(&mods, Arc::default(), |it| it.extension(tally.clone()));
    for mod_id in mods {
        rig.commit(mod_id, 1, setup());
    }
    rig
}

#[test]
fn a_backlog_holds_up_neither_another_mod_nor_the_exit() {
    let tally = Arc::<Tally>::default();
    let mut rig = rig(&tally);
    (0..HOG_CALLS).for_each(|_| rig.call("hog", 0, award("first")));
    (0..100).for_each(|_| rig.call("healthy", 0, award("first")));
    rig.sync();
    let log = rig.log.clone();
    drop(rig);
    assert_eq!(tally.healthy.load(SeqCst), 100);
    assert!(tally.hog.load(SeqCst) < HOG_CALLS / 2);
    log.find("calls of mods with a backlog were dropped at exit");
}

#[test]
fn credit_comes_only_when_the_calls_before_it_are_handled() {
    let tally = Arc::<Tally>::default();
    let mut rig = rig(&tally);
    let closed = tally.gate.close();
    let call = Some(award("first").into());
    rig.send_batch(
        "hog",
        vec![v1::NumberedCall { number: 0, call }],
        rig.get_window_bytes(),
    );
    eventually(|| tally.gate.waiting.load(SeqCst) == 1);
    assert_eq!(rig.heard(), [""; 0]);
    drop(closed);
    assert_eq!(rig.next(), rig.create_credit("hog"));
}
