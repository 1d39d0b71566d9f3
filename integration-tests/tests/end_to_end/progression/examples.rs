//! The mod API, and the three example mods as a player drives them.

use harness::{Bot, ChartPlan, Home, Mod, Role, Server, assert_mentions, wait_for, wait_until};
use outrigger_progression::synthetic;
use serde_json::{Value, json};

use super::{Caller, column, example, launch, play};

fn start(home: &Home) -> Server {
    let game = launch(home).start();
    game.wait_all_running(1);
    game
}

fn set_option(game: &Server, mod_id: &str, option: &str, text: &str) {
    let request = json!({ "modId": mod_id, "options": { option: { "text": text } } });
    game.grpcurl(Role::Game)
        .call("Game/UpdateMod", request)
        .success();
}

fn wait_discovered(player: &Caller, key: &str) {
    wait_until(key, || {
        player
            .call("GetEntry", json!({ "key": key }))
            .stdout
            .contains(key)
    });
}

/// The wallet after claiming a quest.
fn claim(player: &Caller, quest: &str) -> Value {
    let version = player.call("ListQuests", json!({})).json()["stateVersion"].clone();
    let request = json!({ "quest": quest, "idempotencyKey": quest, "stateVersion": version });
    player.call("Claim", request).json()["wallet"].clone()
}

#[test]
fn watching_charts_discovers_them_and_completes_a_pack() {
    let home = Home::new().with_mod(&example("chart-packs"));
    let titles = ["First Paddle", "Slack Water", "Lagoon Lights", "Landfall"];
    let songs = (1..).zip(titles).map(|(seed, title)| {
        let plan = ChartPlan {
            title: title.to_owned(),
            notes: 20,
            seed,
            ..ChartPlan::default()
        };
        home.write_song(&plan, &[Bot::new("Bot", 10.0, seed)])
    });
    home.import(&songs.collect::<Vec<_>>());
    let game = start(&home);
    let player = Caller::local(&game);
    for chart_id in 1..=4 {
        play(&game, json!({ "chartId": chart_id }));
    }
    let songs = || {
        player
            .call("GetCodex", json!({ "set": "chart-packs/lagoon" }))
            .json()
    };
    wait_until("four songs", || {
        column(&songs()["entries"], "name") == titles.join(" ")
    });
    assert_eq!(
        column(&claim(&player, "chart-packs/lagoon/songs"), "amount"),
        "20"
    );
    assert_eq!(player.statistic("_game/watched"), 4);
}

#[test]
fn spelling_words_completes_the_word_quests() {
    let home = Home::new().with_mod(&example("word-collection"));
    let game = start(&home);
    let player = Caller::local(&game);
    let sets = player.call("ListQuests", json!({})).json()["sets"].clone();
    assert_eq!(column(&sets, "name").trim(), "Harbour Orchard");
    let quest_counts = [0, 1].map(|set| sets[set]["quests"].as_array().unwrap().len());
    assert_eq!(quest_counts, [5, 4]);

    set_option(
        &game,
        "word-collection",
        "spell",
        "Unload, refloat, outrigger, forecastle, unfathomable",
    );
    wait_discovered(&player, "word-collection/unfathomable");
    assert_eq!(
        player
            .call("GetCodex", json!({ "category": "word-collection/words" }))
            .json()["discovered"],
        4
    );
    assert_eq!(
        column(
            &claim(&player, "word-collection/harbour/prefixes"),
            "amount"
        ),
        "20 1"
    );
    assert_eq!(
        column(
            &claim(&player, "word-collection/prefix-hunter/tier-1"),
            "amount"
        ),
        "30 1"
    );
    game.wait_log(&["[word-collection] harbour/prefixes paid 20 ink"]);
}

#[test]
fn travelling_the_block_world_opens_its_recipes_plans_and_atlas() {
    let home = Home::new().with_mod(&example("block-world"));
    let game = start(&home);
    let player = Caller::local(&game);
    for trip in ["South-west", "North-west", "Inland", "East"] {
        set_option(&game, "block-world", "travel", trip);
    }
    let plans = wait_for("both plans", || {
        let plans = player.call("ListPlans", json!({})).json()["plans"].clone();
        (column(&plans, "name") == "Stilt hut Beacon").then_some(plans)
    });
    assert_eq!(column(&plans[1]["materials"], "name"), "Basalt Lantern");
    assert_eq!(
        player.call("ListRecipes", json!({})).json()["recipes"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    let map = player
        .call("GetMap", json!({ "key": "block-world/island" }))
        .json();
    assert_eq!(
        column(&map["markers"], "name"),
        "Landing Palm grove Clay pond Black cliffs"
    );
    assert!(has_wet_feet(&player));
    assert_eq!(player.statistic("block-world/trek"), 12);
}

fn has_wet_feet(player: &Caller) -> bool {
    let feats = player.call("ListFeats", json!({})).success();
    feats.contains("Wet feet")
}

#[test]
fn the_sea_is_not_the_pond() {
    let home = Home::new().with_mod(&example("block-world"));
    let game = start(&home);
    set_option(&game, "block-world", "travel", "North-west");
    let player = Caller::local(&game);
    wait_discovered(&player, "block-world/gecko");
    assert!(!has_wet_feet(&player));
}

#[test]
fn a_play_teaches_words_that_are_not_known_yet() {
    let home = Home::new()
        .with_library()
        .with_mod(&example("word-collection"));
    let game = start(&home);
    let player = Caller::local(&game);
    let words = || {
        player
            .call("GetCodex", json!({ "category": "word-collection/words" }))
            .json()["discovered"]
            .clone()
    };
    set_option(&game, "word-collection", "spell", "unload refloat windless");
    wait_until("the spelled words", || words() == 3);
    play(&game, json!({ "chartId": 1 }));
    wait_until("three more", || words() == 6);
}

#[test]
fn a_mod_hears_of_favourites_and_is_refused_ids_that_it_did_not_declare() {
    let mut catalogue = synthetic::large(10, 1);
    catalogue["categories"][0]["favourite"] = json!({ "cooldownHours": 24 });
    catalogue["entries"][0]["bonus"] = json!({ "loot": 0.05 });
    let setup = r#"progression.discover("e0");
        report("refused", refusal(() => progression.discover("absent")));
        ctx.on("progression.favourites", (favourites) => report("favourites", favourites));"#;
    let home = Home::new().with_mod(&Mod::registering("pets", &catalogue, setup));
    let game = start(&home);
    assert_mentions(
        game.report("pets", "refused").as_str().unwrap(),
        &["progression.discover", "id", "absent"],
    );
    let choice = json!({ "category": "pets/c0", "entry": "pets/e0" });
    Caller::local(&game).call("SetFavourite", choice).success();
    let chosen = json!({ "entries": { "c0": "e0" }, "bonuses": { "loot": 0.05 } });
    let none = json!({ "entries": {}, "bonuses": {} });
    assert_eq!(
        game.wait_reports("pets", "favourites", 2),
        [none, chosen.clone()]
    );
    let game = game.restart_as(launch(&home));
    assert_eq!(game.report("pets", "favourites"), chosen);
}

#[test]
fn a_catalogue_of_fifty_thousand_entries_arrives_within_the_default_budgets() {
    let catalogue = synthetic::large(50_000, 500);
    let home = Home::new().with_mod(&Mod::registering(
        "big",
        &catalogue,
        "progression.discover('e49999');",
    ));
    let game = start(&home);
    let codex = Caller::local(&game).call("GetCodex", json!({})).json();
    assert_eq!(column(&codex["entries"], "key"), "big/e49999");
    assert_eq!(game.mod_info("big").fault, None);
}

#[test]
fn outrigger_check_refuses_a_bad_quest_with_its_path_and_code() {
    let mut catalogue = synthetic::large(10, 1);
    catalogue["sets"][0]["quests"][1]["reward"] = json!({});
    let home = Home::new().with_mod(&Mod::registering("stingy", &catalogue, ""));
    let checked = harness::run(home.command("outrigger").args(["check", "mods/stingy"]));
    let told = checked.stdout.clone() + &checked.failure();
    assert_mentions(
        &told,
        &["sets[0].quests[1].reward", "[quest-without-reward]"],
    );
}
