//! Progress follows a mod's id and name, and goes when its data is removed.

use harness::{Home, Mod, Server};
use outrigger_progression::synthetic;
use serde_json::{Value, json};

use super::{Caller, admin, column, grpcurl, launch};

fn start(home: &Home, name: &str) -> Server {
    let mut catalogue = synthetic::large(10, 1);
    catalogue["feats"] = json!([{ "id": "feat", "name": "Feat" }]);
    home.install(&Mod::registering("pets", &catalogue, "").manifest("name", name));
    let game = launch(home).start();
    game.wait_all_running(1);
    game
}

/// Discovers five entries from `first` on, claims for them, and pins a feat.
fn advance(game: &Server, first: usize) {
    let discover = |at| json!({ "progressionDiscover": { "id": format!("e{at}") } });
    let award = json!({ "progressionAward": { "id": "feat" } });
    let calls: Value = (first..first + 5).map(discover).chain([award]).collect();
    admin(
        game,
        "Report",
        json!({ "catalogue": "pets", "calls": calls }),
    );
    let player = Caller::local(game);
    let version = &player.call("ListQuests", json!({})).json()["stateVersion"];
    let quest = "pets/s0/milestone-5";
    let claim =
        json!({ "quest": quest, "idempotencyKey": first.to_string(), "stateVersion": version });
    let receipt = player.call("Claim", claim).json();
    assert_eq!(receipt["quest"], quest);
    assert_eq!(column(&receipt["wallet"], "currency"), "pets/coin");
    player
        .call("PinFeat", json!({ "feat": "pets/feat" }))
        .success();
}

/// The entries, the coins, the pins and how many pins are absent.
fn progress(game: &Server) -> String {
    let ask = |method| Caller::local(game).call(method, json!({})).json();
    let passport = ask("GetPassport");
    let parts = [
        column(&ask("GetCodex")["entries"], "key"),
        column(&ask("ListQuests")["wallet"], "amount"),
        column(&passport["pinned"], "key"),
        passport["absentPins"].as_array().unwrap().len().to_string(),
    ];
    parts.join(", ").replace("pets/", "")
}

#[test]
fn a_namesake_starts_empty_and_removal_takes_one_mods_progress_alone() {
    let home = Home::new();
    advance(&start(&home, "Cats"), 0);

    let game = start(&home, "Dogs");
    assert_eq!(progress(&game), ", 0, , 1");
    advance(&game, 5);
    drop(game);

    let game = start(&home, "Cats");
    assert_eq!(progress(&game), "e0 e1 e2 e3 e4, 1, feat, 1");
    grpcurl(
        &game,
        None,
        "Game/RemoveModData",
        &json!({ "modId": "pets", "name": "Cats" }),
    )
    .success();
    game.wait_all_running(1);
    assert_eq!(progress(&game), ", 0, , 1");
    drop(game);

    assert_eq!(
        progress(&start(&home, "Dogs")),
        "e5 e6 e7 e8 e9, 1, feat, 0"
    );
}
