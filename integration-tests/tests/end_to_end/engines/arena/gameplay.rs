//! The example mods that change the game, each played in the real window.

use harness::os::{self, Signal};
use harness::v1::{self, ConflictKind};
use harness::{Home, Mod, Server, answer, assert_mentions, wait_for, wait_until};
use outrigger_proto::sdk::to_json;
use serde_json::{Value, json};

use super::Screen;

/// Reports what happens. The action with a species' name as its id spawns one near the canoe.
const WITNESS: &str = r#"
import { enemies } from "@outrigger/game";
import { tabs } from "@outrigger/sdk";
const report = (name, value) => console.log(name, JSON.stringify(value ?? null));
export default { setup(ctx) {
  const buttons = ["Kraken", "Shark", "Nessie"].map((id) => ({ id, label: id }));
  tabs.register({ id: "main", title: "Main", order: 0, panels: [{ kind: "buttons", buttons }] });
  ctx.on("ui.action", ({ id }) => enemies.spawn({ name: id, at: { x: 0.5, y: 0.35 } }));
  ctx.on("spawn.failed", (failure) => report("failure", failure));
  ctx.on("wave.started", (wave) => report("wave", wave));
  ctx.on("run.ended", ({ score }) => report("sunk", score));
  ctx.on("enemy.hit", (hit) => report("hit", hit));
  ctx.on("enemy.defeated", () => report("defeated"));
  ctx.on("enemies.moved", (positions) => report("steered", positions.enemies.some((it) => it.steered)));
  // Keeps the canoe afloat.
  ctx.answer("loot.roll", () => ({ kind: "heart" }));
} };"#;

const KRAKEN_ARM_COLOR: [u8; 3] = [176, 58, 118];
const DIAL_RIM_COLOR: [u8; 3] = [79, 224, 203];

fn create_home() -> Home {
    Home::new().with_mod(&Mod::new("witness", WITNESS))
}

fn click_button(game: &Server, mod_id: &str, id: &str) {
    let request = v1::ActRequest {
        mod_id: mod_id.into(),
        id: id.into(),
        ..Default::default()
    };
    answer(game.tabs_client().act(request)).unwrap();
}

/// Waits for a report that is newer than this call and that `predicate` accepts.
#[track_caller]
fn wait_for_report(screen: &Screen, name: &str, predicate: impl Fn(&Value) -> bool) -> Value {
    let initial_count = screen.game.reports("witness", name).len();
    wait_for(&format!("a matching report of {name}"), || {
        let reports = screen.game.reports("witness", name);
        reports.into_iter().skip(initial_count).find(&predicate)
    })
}

fn wait_for_notices(game: &Server, text: &str, count: usize) {
    wait_until(text, || game.stdout().matches(text).count() >= count);
}

#[test]
#[ignore = "make test-engines"]
fn a_boss_without_code_is_patched_drawn_and_steered() {
    let home = create_home();
    let screen = Screen::open(&home, &["kraken-pack", "rebalance", "kraken-tactics"]);
    let game = &screen.game;
    let state = game.wait_game("the mods to be ready", |state| state.ready);
    assert_eq!(game.wait_running("kraken-pack").pid, 0);
    let [conflict] = &state.conflicts[..] else {
        panic!("expected one conflict, got {:?}", state.conflicts);
    };
    assert_eq!(conflict.kind(), ConflictKind::PatchedTwice);
    assert_eq!(conflict.mods, ["kraken-pack", "rebalance"]);

    click_button(game, "witness", "Kraken");
    game.report("witness", "failure");
    screen.start_run();
    click_button(game, "witness", "Nessie");
    let expected = [
        json!({ "name": "Kraken", "reason": "notPlaying" }),
        json!({ "name": "Nessie", "reason": "unknownSpecies" }),
    ];
    assert_eq!(game.wait_reports("witness", "failure", 2), expected);

    click_button(game, "witness", "Kraken");
    wait_for_report(&screen, "steered", |is_steered| is_steered == true);
    wait_until("the sprite", || {
        screen.count_pixels(KRAKEN_ARM_COLOR, 0) > 200
    });
    for (name, health) in [("Kraken", 1200), ("Crab", 30)] {
        wait_until(&format!("a hit on a {name} with {health} health"), || {
            let hits = game.reports("witness", "hit");
            let mut enemies = hits.iter().map(|hit| &hit["enemy"]);
            enemies.any(|enemy| enemy["name"] == name && enemy["health"] == health)
        });
    }
    assert!(!game.stderr().contains("cannot load"), "{}", game.stderr());
}

#[test]
#[ignore = "make test-engines"]
fn two_damage_rules_stack_and_one_follows_its_option() {
    let home = create_home();
    let screen = Screen::open(&home, &["double-damage", "extra-barbs"]);
    // A harpoon takes 8 to 13, so the results of the two factors do not overlap.
    let has_factor = |factor: u64, hit: &Value| {
        let multiplier = if hit["critical"] == true { 3 } else { 1 };
        (8..=13).any(|base| hit["damage"] == base * multiplier * factor + 5)
    };
    screen.start_run();
    let hits = screen.game.wait_reports("witness", "hit", 3);
    assert!(hits.iter().all(|hit| has_factor(2, hit)), "{hits:?}");
    let options = json!({ "factor": 5 });
    (screen.game).update_mod(json!({ "modId": "double-damage", "options": options }));
    wait_for_report(&screen, "hit", |hit| has_factor(5, hit));
}

#[test]
#[ignore = "make test-engines"]
fn a_tally_survives_a_throw_and_belongs_to_its_saved_run() {
    let home = create_home();
    let screen = Screen::open(&home, &["run-tally"]);
    let read_tally = |game: &Server| {
        let tabs = to_json(&game.resolve());
        tabs["gameTabs"][0]["top"][0]["metrics"]["fields"][0]["number"].as_f64()
    };
    let wait_for_tally = |game: &Server, expected: usize| {
        let description = format!("a tally of {expected}");
        wait_until(&description, || read_tally(game) == Some(expected as f64));
    };
    let game = &screen.game;
    screen.start_run();
    game.report("witness", "defeated");
    screen.input("key p key F5");
    wait_for_notices(game, "Saved.", 1);
    let saved_count = wait_for("the tally to match the fight", || {
        let count = game.reports("witness", "defeated").len();
        (read_tally(game) == Some(count as f64)).then_some(count)
    });

    let first_pid = game.mod_info("run-tally").pid;
    click_button(game, "run-tally", "throw");
    assert_mentions(&game.wait_fault("run-tally").message, &["asked for this"]);
    wait_until("a restart", || {
        game.wait_running("run-tally").pid != first_pid
    });
    wait_for_tally(game, saved_count);

    screen.input("key p");
    wait_until("a higher tally", || {
        read_tally(game) > Some(saved_count as f64)
    });
    screen.input("key F9");
    wait_for_notices(game, "Loaded.", 1);
    wait_for_tally(game, saved_count);

    let family = os::family(game.pid());
    game.signal(Signal::KILL);
    os::wait_gone(&family);
    drop(screen);
    let screen = Screen::open(&home, &["run-tally"]);
    screen
        .game
        .wait_game("the mods to be ready", |state| state.ready);
    screen.input("sleep 1 key F9");
    wait_for_tally(&screen.game, saved_count);

    // Sharks end the loaded run, and Enter then starts a new one.
    screen.input("key p");
    let score = wait_for("the canoe to sink", || {
        (0..5).for_each(|_| click_button(&screen.game, "witness", "Shark"));
        screen.game.reports("witness", "sunk").pop()
    });
    assert!(score.as_u64() >= Some(10 * saved_count as u64), "{score}");
    screen.input("key Return");
    wait_for_tally(&screen.game, 0);
}

#[test]
#[ignore = "make test-engines"]
fn a_key_that_the_player_rebinds_toggles_an_overlay() {
    let home = create_home();
    let screen = Screen::open(&home, &["sonar"]);
    let game = &screen.game;
    game.wait_game("the mods to be ready", |state| state.ready);
    game.update_mod(json!({ "modId": "sonar", "permissions": { "stage": true } }));
    let is_visible = || screen.count_pixels(DIAL_RIM_COLOR, 500) > 200;
    assert!(!is_visible());
    screen.input("sleep 1 key m");
    wait_until("the overlay to show", is_visible);

    // The key's row in the first card of the Mods tab.
    screen.input("mousemove 1040 151 click 1 sleep 0.5 key k");
    game.wait_game("the new binding", |state| {
        to_json(state)["mods"][0]["values"]["toggle"] == "k"
    });
    // If the old key still applied, the second press would show the overlay again.
    screen.input("key m sleep 1 key k sleep 2");
    wait_until("the overlay to hide", || !is_visible());
}
