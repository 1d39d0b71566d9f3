//! `index`, `search`, `install` and `update` on an index in a directory.

use std::fs;

use harness::{Home, assert_mentions, repository};
use serde_json::{Value, json};

use super::{assert_rejected, create_mod, list_versions, publish, run_outrigger, write_archive};

#[test]
fn a_mod_is_found_installed_with_its_dependencies_and_updated() {
    let home = Home::new();
    let shop =
        |version| create_mod("shop", version).manifest("dependencies", json!({ "bank": "^1" }));
    let bank =
        |version| create_mod("bank", version).manifest("description", "Keeps GOLD for a shop");
    publish(
        &home,
        &[shop("1.0.0"), shop("1.1.0"), bank("1.0.0"), bank("2.0.0")],
    );
    let run_json = |arguments| {
        run_outrigger(
            &home,
            &format!("{arguments} --index site --mods mods --json"),
        )
        .json()
    };
    let list_ids =
        |mods: &Value| Vec::from_iter(mods.as_array().unwrap().iter().map(|it| it["id"].clone()));
    assert_eq!(list_ids(&run_json("search shop")), ["shop", "bank"]);
    assert_eq!(list_ids(&run_json("search Gold keeps")), ["bank"]);

    assert_eq!(
        list_ids(&run_json("install shop@~1.0")["changes"]),
        ["bank", "shop"]
    );
    assert_eq!(list_versions(&home), ["bank 1.0.0", "shop 1.0.0"]);
    let found = &run_json("search bank")[0];
    assert_eq!(
        [&found["version"], &found["installedVersion"]],
        ["2.0.0", "1.0.0"]
    );

    publish(
        &home,
        &[shop("1.2.0").manifest("permissions", json!(["stage"]))],
    );
    let preview = run_json("update --dry-run");
    assert_eq!(list_versions(&home), ["bank 1.0.0", "shop 1.0.0"]);
    assert_eq!(run_json("update"), preview);
    assert_eq!(preview["changes"][0]["newPermissions"], json!(["stage"]));
    assert_mentions(
        preview["blocked"][0]["reason"].as_str().unwrap(),
        &["needs bank ^1"],
    );
    assert_eq!(list_versions(&home), ["bank 1.0.0", "shop 1.2.0"]);
    assert_eq!(run_json("update shop")["changes"], json!([]));

    assert_rejected(
        &home,
        "install shop@1.0.0 --index site",
        &["downgrade", "1.2.0", "--force"],
    );
    run_json("install shop@1.0.0 --force");
    assert_eq!(list_versions(&home), ["bank 1.0.0", "shop 1.0.0"]);
    home.write("mods/shop/main.ts", "// edited");
    assert_rejected(
        &home,
        "update shop --index site",
        &["was edited", "--force"],
    );
}

#[test]
fn a_request_with_no_solution_is_explained() {
    let home = Home::new();
    let needing =
        |id, other: &str| create_mod(id, "1.0.0").manifest("dependencies", json!({ other: "^1" }));
    let for_game = |version, range| {
        create_mod("map", version).manifest("game", json!({ "id": "dungeon", "version": range }))
    };
    publish(
        &home,
        &[
            needing("egg", "hen"),
            needing("hen", "egg"),
            needing("orphan", "gone"),
            create_mod("day", "1.0.0").manifest("conflicts", json!({ "night": "*" })),
            create_mod("night", "1.0.0"),
            for_game("1.0.0", "^1"),
            for_game("2.0.0", "^2"),
        ],
    );
    let contract = repository().join("integration-tests/tests/end_to_end/gameplay/dungeon.proto");
    fs::copy(contract, home.path("game.proto")).unwrap();
    for id in ["day", "map"] {
        run_outrigger(
            &home,
            &format!("install {id} --index site --mods mods --game game.proto"),
        )
        .success();
    }
    assert_eq!(list_versions(&home), ["day 1.0.0", "map 1.0.0"]);
    for (arguments, expected) in [
        ("install egg", "a cycle, egg -> hen -> egg"),
        (
            "install orphan",
            "orphan 1.0.0 needs gone ^1, which is not in the index",
        ),
        ("install night", "day 1.0.0 conflicts with night *"),
        ("install night@^3", "there is only night 1.0.0"),
        ("install night@one", "\"one\" is no version range"),
        ("install nigth", "did you mean \"night\""),
        ("update night", "unknown installed mod \"night\""),
        (
            "update map --game game.proto",
            "map 2.0.0 needs version ^2 of the game, which is at 1.0.0",
        ),
        ("update map --game other", "is for the game \"dungeon\""),
    ] {
        assert_rejected(&home, &format!("{arguments} --index site"), &[expected]);
    }
    assert_rejected(&home, "install night", &["--index"]);
}

#[test]
fn an_index_that_is_invalid_or_untrue_installs_nothing() {
    let home = Home::new();
    publish(
        &home,
        &[create_mod("a", "1.0.0").manifest("permissions", json!(["stage"]))],
    );
    fs::copy(home.path("site/mod 0.zip"), home.path("outside.zip")).unwrap();
    let text = fs::read_to_string(home.path("site/index.json")).unwrap();
    let outside = "does not lead outside";
    for (key, value, expected) in [
        ("file", json!("../outside.zip"), outside),
        ("file", json!("x/../../outside.zip"), outside),
        ("file", json!("..\\outside.zip"), outside),
        ("file", json!(home.path("outside.zip")), outside),
        ("file", json!("file:outside.zip"), outside),
        ("size", json!(1_u64 << 40), "size: must be at most"),
        ("sha256", json!("abc"), "sha256: must be 64"),
        ("name", json!("a".repeat(65)), "name: must be at most 64"),
        ("version", json!("one"), "version: must be like"),
        (
            "dependencies",
            json!({ "../b": "*" }),
            "dependencies: must be mods' ids",
        ),
        ("conflicts", json!({ "b": "any" }), "is no version range"),
        (
            "version",
            json!("9.0.0"),
            "differs from the index's entry for it in \"version\"",
        ),
        ("permissions", json!([]), "in \"permissions\""),
        ("publisherKey", json!("0".repeat(64)), "in \"publisherKey\""),
    ] {
        let mut index: Value = serde_json::from_str(&text).unwrap();
        index["mods"][0][key] = value;
        home.write("site/index.json", index.to_string());
        assert_rejected(&home, "install a --index site", &[expected]);
    }
    home.write("site/index.json", r#"{ "version": 2, "mods": {} }"#);
    assert_rejected(&home, "install a --index site", &["format version 2"]);
    home.write(
        "site/index.json",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    run_outrigger(&home, "install a --index site/index.json --mods mods").success();
}

#[test]
fn index_keeps_the_old_file_if_an_archive_is_unusable() {
    let home = Home::new();
    publish(&home, &[create_mod("a", "1.0.0")]);
    let before = fs::read(home.path("site/index.json")).unwrap();
    home.write("site/copy.zip", "PK");
    assert_mentions(
        &run_outrigger(&home, "index site").failure(),
        &["copy.zip", "not a zip archive"],
    );
    write_archive(&home, "site/copy.zip", &create_mod("a", "1.0.0"));
    assert_mentions(
        &run_outrigger(&home, "index site").failure(),
        &["a 1.0.0 is in both copy.zip and mod 0.zip"],
    );
    assert_eq!(fs::read(home.path("site/index.json")).unwrap(), before);
}
