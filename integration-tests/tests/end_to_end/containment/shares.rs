//! A mod pays for what it causes, and loses nothing to a reload. The tests stand in for the game.

use harness::v1::ModState;
use harness::v1::game_message::Message;
use harness::v1::sidecar_message::Message as ToGame;
use harness::{Home, Mod, StandIn, assert_mentions};
use serde_json::json;

fn start(home: &Home, sends_receipts: bool, mods: usize) -> StandIn {
    let game = StandIn::start(home.sidecar(), &Default::default(), sends_receipts);
    game.wait_commits(mods);
    game
}

fn caller(id: &str, calls: usize) -> Mod {
    let body = format!("for (let at = 0; at < {calls}; at++) storage.set('at', at);");
    Mod::setup(
        id,
        &format!("ctx.on('library.chartAdd', () => {{ {body} }});"),
    )
}

#[test]
fn a_mod_whose_calls_the_game_is_behind_on_waits_alone() {
    let home = Home::new()
        .with_mod(&caller("loud", 1000))
        .with_mod(&caller("quiet", 1));
    let game = start(&home, true, 2);
    for round in 1..=20 {
        game.publish([("library.chartAdd", json!({ "chartId": 1 }))]);
        game.wait_calls("loud", 256);
        game.wait_calls("quiet", round);
    }
    let calls = game.wait_calls("loud", 256);
    assert_eq!(calls.len(), 256);
    assert_eq!(calls.iter().filter(|call| call.wants_receipt).count(), 2);

    let receipt = Message::Receipt(calls[0].worker.clone().unwrap());
    game.send(receipt);
    assert_eq!(game.wait_calls("loud", 384).len(), 384);
    assert_eq!(game.sidecar.mod_info("loud").fault, None);
}

#[test]
fn no_mod_waits_for_a_receipt_that_cannot_come() {
    for sends_receipts in [false, true] {
        let home = Home::new().with_mod(&caller("loud", 1000));
        let mut game = start(&home, sends_receipts, 1);
        game.publish([("library.chartAdd", json!({ "chartId": 1 }))]);
        if sends_receipts {
            game.hang_up();
        }
        game.wait_calls("loud", 1000);
    }
}

#[test]
fn a_reload_hands_on_the_events_that_the_old_version_had_not_reached() {
    let version = |name: &str, pause_ms: u32| {
        let body = format!(
            r#"ctx.on("play.start", ({{ resumed }}) => report("{name} started", resumed));
            ctx.on("library.chartAdd", ({{ chartId }}) => {{
              for (const end = Date.now() + {pause_ms}; Date.now() < end;);
              report("chart", chartId);
            }});
            ctx.on("play.end", () => report("ended", "{name}"));"#
        );
        Mod::setup("slow", &body)
    };
    let home = Home::new().with_mod(&version("old", 200));
    let sidecar = home
        .sidecar()
        .budget("sustainedCores=4,handlerCpuMs=60000")
        .start();
    sidecar.wait_running("slow");
    sidecar.emit("", "play.start", json!({ "chartId": 1, "rate": 1 }));
    for chart_id in 1..=200 {
        sidecar.emit("", "library.chartAdd", json!({ "chartId": chart_id }));
    }
    sidecar.emit("", "play.end", json!({ "chartId": 1 }));
    home.install(&version("new", 0));

    assert_eq!(sidecar.report("slow", "ended"), "new");
    assert_eq!(sidecar.report("slow", "new started"), true);
    assert_eq!(
        json!(sidecar.reports("slow", "chart")),
        json!(Vec::from_iter(1..=200))
    );
}

#[test]
fn what_the_game_holds_for_a_mod_counts_against_its_memory() {
    let declaring = |id: &str, entries: usize| {
        let body = format!(
            r#"const entries = Array.from({{ length: {entries} }}, (_, at) => ({{ id: `e${{at}}`, category: "c", name: "n" }}));
            const categories = [{{ id: "c", name: "C" }}];
            report("refusal", refusal(() => progression.register({{ categories, entries }})));"#
        );
        Mod::setup(id, &body)
    };
    let home = Home::new().with_mod(&declaring("modest", 10_000));
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.report("modest", "refusal"), json!(null));
    let cost = sidecar.wait_running("modest").cost.unwrap();
    assert!((1 << 20..4 << 20).contains(&cost.held_bytes), "{cost:?}");

    let body = r#"const entries = Array(400_000).fill({ id: "e" });
        report("refusal", refusal(() => progression.register({ entries })));"#;
    let home = Home::new().with_mod(&Mod::setup("greedy", body));
    let sidecar = home.sidecar().budget("memoryMb=40,setupMs=60000").start();
    let refusal = sidecar.report("greedy", "refusal");
    assert_mentions(refusal.as_str().unwrap(), &["hold", "40 MB (memoryMb)"]);
}

#[test]
fn removing_a_mods_data_deletes_its_files_and_lifts_its_quarantine() {
    let fragile = |id| {
        let body = r#"report("found", storage.get("bad"));
            if (storage.get("bad")) throw new Error("bad value");
            ctx.on("library.chartAdd", () => { storage.set("bad", true); throw new Error("once"); });"#;
        Mod::setup(id, body)
    };
    let home = Home::new()
        .with_mod(&fragile("a"))
        .with_mod(&fragile("a-b"));
    let game = start(&home, false, 2);
    game.publish([("library.chartAdd", json!({ "chartId": 1 }))]);
    let [removed, kept] = ["a", "a-b"].map(|id| {
        let fault = game
            .sidecar
            .wait_state(id, ModState::Quarantined)
            .fault
            .unwrap();
        std::path::PathBuf::from(fault.recording)
    });
    let cache = removed.ancestors().nth(2).unwrap();
    let marker = cache.join("compiled/a/marker");
    std::fs::write(&marker, "").unwrap();

    game.send(Message::DataRemoved("a".into()));
    game.wait_commits(3);
    let mut order = game
        .messages()
        .skip_while(|it| *it != ToGame::DataRemoved("a".into()));
    assert!(order.any(|it| matches!(it, ToGame::Commit(_))));
    assert_eq!(game.sidecar.wait_running("a").fault, None);
    assert_eq!(
        [&removed, &marker, &kept].map(|file| file.exists()),
        [false, false, true]
    );
}

#[test]
fn what_the_game_holds_for_mods_counts_towards_the_cap_on_all() {
    // Each quest has its own copy of the set's members, so the worker's part is small.
    let body = r#"const members = Array.from({ length: 20_000 }, (_, at) => `e${at}`);
        const quests = Array.from({ length: 32 }, (_, at) => ({ id: `q${at}`, title: "Q", criterion: { category: "c" }, reward: { gold: 1 } }));
        progression.register({
          currencies: [{ id: "gold", name: "Gold" }],
          categories: [{ id: "c", name: "C" }],
          entries: members.map((id) => ({ id, category: "c", name: "n" })),
          sets: Array.from({ length: 12 }, (_, at) => ({ id: `s${at}`, name: "S", members, quests })),
        });"#;
    let ids = ["a", "b", "c"];
    let home = ids
        .iter()
        .fold(Home::new(), |home, id| home.with_mod(&Mod::setup(id, body)));
    let sidecar = home
        .sidecar()
        .budget("totalMemoryMb=128,setupMs=60000")
        .start();
    let fault = harness::wait_for("a fault", || {
        sidecar.mods().mods.into_iter().find_map(|it| it.fault)
    });
    assert_mentions(&fault.message, &["totalMemoryMb"]);
}
