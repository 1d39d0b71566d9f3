use outrigger_host::MemoryStore;
use outrigger_host::kit::{CheckedCall, Core, Entry, Kit, KitAddress, KitSetup, Request};
use outrigger_host::v1::SidecarState;
use tempfile::TempDir;

use super::*;

fn builder(folder: &TempDir, log: &Log) -> Builder {
    let builder = Host::builder().run_dir(folder.path()).logger(log.logger());
    builder.store(Arc::new(MemoryStore::default()))
}

fn refusal(set_up: impl FnOnce(Builder, &TempDir) -> Builder) -> String {
    let folder = TempDir::new().unwrap();
    let started = set_up(builder(&folder, &Log::default()), &folder).start();
    started.expect_err("it does not start").to_string()
}

fn with_progression() -> Contract {
    let kits = vec!["progression".to_owned()];
    contract().amended(|info| info.kits = kits).unwrap()
}

/// Claims to be a kit, and handles nothing.
struct Forgetful;

impl KitSetup for Forgetful {
    fn name(&self) -> &str {
        "progression"
    }

    fn start(self: Box<Self>, _: &mut Core, _: KitAddress) -> Box<dyn Kit> {
        self
    }
}

impl Kit for Forgetful {
    fn handles_call(&self, _: &Entry) -> bool {
        false
    }

    fn call(&mut self, _: &mut Core, _: Request, _: &CheckedCall) {}
}

#[test]
fn a_broken_contract_a_missing_kit_or_a_forgotten_handler_stops_the_start() {
    let broken = refusal(|builder, folder| {
        let path = folder.path().join("arena.proto");
        std::fs::write(&path, ARENA.replace("package arena;", "package;")).unwrap();
        builder.contract(path)
    });
    assert!(broken.contains("arena.proto:3"), "{broken}");
    let missing = refusal(|builder, _| builder.contract(with_progression()));
    assert!(missing.contains("has the progression kit"), "{missing}");
    let forgotten = refusal(|builder, _| builder.contract(with_progression()).kit(Forgetful));
    assert_eq!(forgotten, "the call progression.discover has no handler");
}

#[test]
fn a_game_with_no_contract_announces_only_the_kits_that_it_has() {
    let contract = Rig::new(&[]).hello.contract.unwrap();
    assert_eq!(contract.info.unwrap().kits, ["rhythm"]);
}

#[test]
fn a_game_without_the_rhythm_kit_offers_nothing_of_it() {
    let mut rig = arena(&["a"]);
    let panels = json!([{ "kind": "text", "text": "Hello" }]);
    let extension = json!({ "tab": "info", "slot": "top", "order": 0, "panels": panels });
    let now = rig.commit("a", 2, vec![call("tabs.extend", extension)]);
    let (_, name, rejected) = rig.delivery();
    assert_eq!(
        (name, &rejected["id"]),
        ("declaration.rejected", &json!("info/top"))
    );
    assert_eq!(now.state.judgements, []);
    assert_eq!(now.tabs.game_tabs.len(), 1);
    assert_eq!(now.tabs.game_tabs[0].title, "Inventory");
    rig.set(json!({ "rate": 1.5 })).unwrap_err();
    rig.set(json!({ "language": "fr" })).unwrap();
    rig.control.select(1, None).unwrap_err();
}

#[test]
fn a_game_attaches_by_itself_only_to_its_own_sidecar() {
    let (folder, log) = (TempDir::new().unwrap(), Log::default());
    let sidecar = Sidecar::start(folder.path());
    let (host, _) = builder(&folder, &log).contract(contract()).start().unwrap();
    log.find("serves a game with no contract, and this is the game \"arena\"");
    let has_given_up = |now: &Snapshot| sidecar_status(now).state() == SidecarState::Quarantined;
    host.control().wait_for(DEADLINE, has_given_up).unwrap();
    assert!(sidecar.sessions.try_recv().is_err());
    drop(host);
    let _host = builder(&folder, &log).start().unwrap();
    log.find("running its mods in place of the installed ones: a");
}
