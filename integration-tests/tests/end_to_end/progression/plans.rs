//! A plan's schematic is a file in its mod's folder.

use harness::{Home, Mod, assert_mentions, repository, run, wait_until};
use serde_json::{Value, json};

use super::{Caller, column, launch};

fn hut() -> Vec<u8> {
    std::fs::read(repository().join("sdk-ts/examples/block-world/hut.litematic")).unwrap()
}

fn catalogue(schematic: &str) -> Value {
    json!({
        "categories": [{ "id": "c", "name": "C" }],
        "entries": [{ "id": "sand", "category": "c", "name": "Sand", "block": "minecraft:sand" }],
        "plans": [{ "id": "hut", "name": "Hut", "schematic": schematic }],
    })
}

#[test]
fn a_mod_names_a_file_and_the_game_gets_its_blocks() {
    let setup = "progression.givePlan('hut'); progression.discover('sand');";
    let builder = Mod::registering("builder", &catalogue("./plans/hütte 1.litematic"), setup);
    let home = Home::new().with_mod(&builder.file("plans/hütte 1.litematic", hut()));
    let game = launch(&home).start();
    game.wait_all_running(1);
    let (player, key) = (Caller::local(&game), json!({ "key": "builder/hut" }));
    let plan = &player.call("GetPlan", key.clone()).json()["plan"];
    assert_eq!(column(&plan["materials"], "name"), "Sand");
    assert_eq!(plan["materials"][0]["count"], 51);
    assert_eq!(plan["size"], json!({ "x": 13, "y": 9, "z": 11 }));
    assert_eq!(
        player.call("DownloadPlan", key).json()["name"],
        "hut.litematic"
    );

    home.write("mods/builder/plans/hütte 1.litematic", &hut()[..99]);
    wait_until("the damage to be noticed", || {
        game.stderr().contains("gzip is damaged")
    });
}

#[test]
fn a_bad_file_is_refused_by_name() {
    let faults = [
        ("absent.litematic", "cannot be read"),
        ("../other/hut.litematic", "inside the mod's folder"),
        ("/hut.litematic", "inside the mod's folder"),
        ("plans\\hut.litematic", "\"/\" between its parts"),
        (".hidden", "no part of a mod"),
        ("node_modules/hut.litematic", "no part of a mod"),
        ("plans", "must be a file"),
        ("plans/cut.litematic", "gzip is damaged"),
        ("huge.litematic", "at most 8388608 bytes"),
    ];
    let attempts = json!(faults.map(|(name, _)| catalogue(name)));
    let body =
        format!("report('told', {attempts}.map((it) => refusal(() => progression.register(it))));");
    let builder = Mod::setup("builder", &body)
        .file(".hidden", hut())
        .file("node_modules/hut.litematic", hut())
        .file("plans/cut.litematic", &hut()[..99])
        .file("huge.litematic", vec![0; 9 << 20]);
    let other = Mod::setup("other", "").file("hut.litematic", hut());
    let home = Home::new().with_mod(&builder).with_mod(&other);
    let told = home.sidecar().start().report("builder", "told");
    for (at, (name, cause)) in faults.into_iter().enumerate() {
        let parts = ["plans[0].schematic", &format!("{name:?}"), cause];
        assert_mentions(told[at].as_str().unwrap(), &parts);
    }
}

#[test]
fn the_files_of_one_setup_share_its_limit_and_check_names_the_one_past_it() {
    let mut catalogue = catalogue("");
    let plan = |at| json!({ "id": format!("p{at}"), "name": "P", "schematic": "big.litematic" });
    catalogue["plans"] = (0..5000).map(plan).collect();
    let builder = Mod::registering("builder", &catalogue, "");
    let home = Home::new().with_mod(&builder.file("big.litematic", vec![0; 7 << 20]));
    let checked = run(home.command("outrigger").args(["check", "mods/builder"]));
    let told = checked.stdout.clone() + &checked.failure();
    assert_mentions(
        &told,
        &["plans[4].schematic", "\"big.litematic\"", "together"],
    );
}
