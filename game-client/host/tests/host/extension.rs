//! An extension hears of each worker's life in order, and can answer it.

use std::sync::{Arc, Mutex, OnceLock};

use outrigger_host::check::{Declarations, KitChecks};
use outrigger_host::{Extension, ModSender};
use outrigger_proto_progression::{KIT_NAME, ProgressionDeclarations};

use crate::rig::*;

#[derive(Default)]
struct Diary {
    entries: Mutex<Vec<String>>,
    workers: Mutex<Vec<v1::WorkerId>>,
    mods: OnceLock<ModSender>,
    gate: Arc<Gate>,
}

impl Extension for Diary {
    fn register_checks(&self, checks: &mut KitChecks) {
        checks.register::<ProgressionDeclarations>(KIT_NAME);
    }

    fn start(&self, mods: ModSender) {
        self.mods.get_or_init(|| mods);
    }

    fn commit(
        &self,
        worker: &v1::WorkerId,
        declarations: &Arc<Declarations>,
        calls: Vec<v1::call::Call>,
    ) {
        self.gate.pass();
        self.workers.lock().unwrap().push(worker.clone());
        self.entries.lock().unwrap().push(format!(
            "commit {} {}",
            ProgressionDeclarations::get_catalogue(declarations).is_some(),
            calls.len()
        ));
    }

    fn call(&self, _: &v1::WorkerId, _: v1::call::Call) -> Result<(), String> {
        self.entries.lock().unwrap().push("call".to_owned());
        Err("no such luck".to_owned())
    }

    fn withdraw(&self, mod_id: &str) {
        self.entries
            .lock()
            .unwrap()
            .push(format!("withdraw {mod_id}"));
    }
}

pub fn award(id: &str) -> v1::Call {
    call("progression.award", json!({ "id": id }))
}

pub fn setup() -> Vec<v1::Call> {
    let feat = v1::FeatDeclaration {
        id: "first".into(),
        name: "First".into(),
        ..Default::default()
    };
    let catalogue = v1::CatalogueDeclaration {
        feats: vec![feat],
        ..Default::default()
    };
    vec![
        v1::Call {
            call: Some(v1::call::Call::ProgressionRegister(catalogue)),
        },
        award("first"),
        dot(),
    ]
}

fn is_running(now: &Snapshot) -> bool {
    now.state.mods[0].info.as_ref().unwrap().state() == v1::ModState::Running
}

#[test]
fn it_gets_checked_calls_in_order_without_holding_the_bridge_up() {
    let diary = Arc::<Diary>::default();
    let mut rig = Rig::with(&["a"], Arc::default(), |builder| {
        builder.extension(diary.clone())
    });
    let closed = diary.gate.close();
    rig.commit("a", 1, setup());
    rig.call("a", 0, award("undeclared"));
    rig.call("a", 0, award("first"));
    assert!(!is_running(&rig.sync()));
    drop(closed);
    rig.until(is_running);
    rig.log.find("[a] no such luck");
    drop(rig);
    assert_eq!(
        *diary.entries.lock().unwrap(),
        ["commit true 1", "call", "withdraw a"]
    );
}

#[test]
fn an_event_for_an_earlier_sidecars_worker_goes_nowhere() {
    let diary = Arc::<Diary>::default();
    let mut rig = Rig::with(&["a"], Arc::default(), |builder| {
        builder.extension(diary.clone())
    });
    rig.commit("a", 1, vec![]);
    rig.link
        .to_game
        .send(Err(tonic::Status::internal("gone")))
        .unwrap();
    rig.next_session(&["a"]);
    rig.commit("a", 1, vec![]);
    rig.until(is_running);
    for (write_id, worker) in (1..).zip(diary.workers.lock().unwrap().iter()) {
        diary
            .mods
            .get()
            .unwrap()
            .send(worker, Event::StorageSaved(v1::StorageSaved { write_id }));
    }
    assert_eq!(
        rig.delivery(),
        (worker("a", 1), "storage.saved", json!({ "writeId": 2 }))
    );
}

#[test]
fn every_attached_extension_hears_the_calls() {
    let diaries = [(); 2].map(|()| Arc::<Diary>::default());
    let mut rig = Rig::with(&["a"], Arc::default(), |builder| {
        builder
            .extension(diaries[0].clone())
            .extension(diaries[1].clone())
    });
    rig.commit("a", 1, setup());
    rig.call("a", 0, award("first"));
    for diary in diaries {
        eventually(|| *diary.entries.lock().unwrap() == ["commit true 1", "call"]);
    }
}
