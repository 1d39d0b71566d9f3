//! The operator matrix, over grpcurl.

use harness::{Home, Process, Role, Server, assert_mentions, wait_until};
use serde_json::{Value, json};

use super::{Caller, admin, column, example, grpcurl, launch};

const MAP: &str = "block-world/island";

/// "guest" and "keeper" have both found sand, and only "keeper" has the right.
fn start(home: &Home) -> (Server, [Option<String>; 2]) {
    let game = launch(home).start();
    game.wait_all_running(1);
    let credentials = ["guest", "keeper"].map(|player| {
        let credential = Caller::admitted(&game, player).credential;
        report(
            &game,
            player,
            json!({ "progressionDiscover": { "id": "sand" } }),
        );
        credential
    });
    admin(
        &game,
        "SetOperator",
        json!({ "player": "keeper", "operator": true }),
    );
    (game, credentials)
}

fn home() -> Home {
    Home::new().with_mod(&example("block-world"))
}

fn report(game: &Server, player: &str, call: Value) {
    admin(
        game,
        "Report",
        json!({ "player": player, "catalogue": "block-world", "calls": [call] }),
    );
}

/// The answer or error of each call that has a view.
fn survey(caller: &Caller, view: &str) -> Vec<String> {
    let lists = [
        "GetCodex",
        "Search",
        "ListRecipes",
        "ListQuests",
        "ListFeats",
        "ListPlans",
        "ListMaps",
    ];
    let lists = lists.map(|method| (method, json!({ "view": view })));
    let items = [
        ("GetEntry", "block-world/starfall"),
        ("GetMap", MAP),
        ("GetMinimap", MAP),
    ];
    let items = items.map(|(method, key)| (method, json!({ "view": view, "key": key })));
    let answers = lists
        .into_iter()
        .chain(items)
        .map(|(method, request)| caller.call(method, request));
    answers
        .map(|answer| answer.stdout + &answer.stderr)
        .collect()
}

const PLAYER: &str = "CODEX_VIEW_PLAYER";
const OPERATOR: &str = "CODEX_VIEW_OPERATOR";
const SECRETS: [&str; 6] = [
    "Starfall", "Basalt", "Wet feet", "Beacon", "Summit", "Lantern",
];

#[test]
fn a_player_without_the_right_gets_no_unknown_and_no_operator_tool() {
    let home = home();
    let (game, [credential, _]) = start(&home);
    let guest = Caller {
        game: &game,
        credential,
    };
    let seen = survey(&guest, PLAYER).concat();
    assert_mentions(&seen, &["Sand"]);
    assert!(
        SECRETS.iter().all(|secret| !seen.contains(secret)),
        "{seen}"
    );
    for refusal in survey(&guest, OPERATOR) {
        assert_mentions(&refusal, &["PermissionDenied"]);
    }
    let grant = json!({ "player": "guest", "operator": true });
    let as_admin = guest.header().map(|it| it.replace("player", "admin"));
    for header in [None, guest.header(), as_admin] {
        let refused = grpcurl(&game, header, "ProgressionAdmin/SetOperator", &grant);
        assert_mentions(&refused.failure(), &["PermissionDenied"]);
    }
    let stranger = Caller {
        game: &game,
        credential: Some("guest".to_owned()),
    };
    assert_mentions(
        &stranger.call("GetCodex", json!({})).failure(),
        &["Unauthenticated"],
    );
}

#[test]
fn an_operator_sees_all_marked_records_nothing_and_is_a_player_in_the_player_view() {
    let home = home();
    let (game, credentials) = start(&home);
    let [guest, keeper] = credentials.map(|credential| Caller {
        game: &game,
        credential,
    });
    let whole = survey(&keeper, OPERATOR);
    whole
        .iter()
        .for_each(|answer| assert_mentions(answer, &[OPERATOR]));
    assert_mentions(&whole.concat(), &SECRETS);
    assert_eq!(whole[0].matches(r#""discovered": true"#).count(), 1);
    assert_eq!(survey(&keeper, PLAYER), survey(&guest, PLAYER));
}

#[test]
fn revoking_ends_the_open_stream_and_the_view() {
    let home = home();
    let (game, [_, credential]) = start(&home);
    let keeper = Caller {
        game: &game,
        credential,
    };
    let (header, request) = (
        keeper.header().unwrap(),
        json!({ "view": OPERATOR }).to_string(),
    );
    let flags = ["-H", &header, "-d", &request];
    let mut watch = game
        .grpcurl(Role::Game)
        .command(&flags, &["outrigger.v1.Progression/Watch"]);
    let watch = Process::spawn(&mut watch);
    wait_until("the first notice", || watch.stdout().contains(OPERATOR));
    admin(&game, "SetOperator", json!({ "player": "keeper" }));
    assert_mentions(&watch.finish().failure(), &["PermissionDenied"]);
    assert_mentions(&survey(&keeper, OPERATOR)[0], &["PermissionDenied"]);
}

#[test]
fn a_discovery_survives_the_mods_absence_and_a_killed_game() {
    let home = home();
    let (game, [credential, _]) = start(&home);
    let codex = |game: &Server| {
        let guest = Caller {
            game,
            credential: credential.clone(),
        };
        column(&guest.call("GetCodex", json!({})).json()["entries"], "key")
    };
    game.update_mod(json!({ "modId": "block-world", "enabled": false }));
    wait_until("the catalogue to go", || codex(&game).is_empty());
    game.update_mod(json!({ "modId": "block-world", "enabled": true }));
    wait_until("the catalogue to return", || {
        codex(&game) == "block-world/sand"
    });
    let game = game.restart_as(launch(&home));
    game.wait_all_running(1);
    assert_eq!(codex(&game), "block-world/sand");
}

#[test]
fn a_locked_map_is_locked_from_every_entry_point() {
    let home = home();
    let (game, [credential, _]) = start(&home);
    let guest = Caller {
        game: &game,
        credential,
    };
    let step = json!({ "map": "island", "x": 2, "y": 3, "color": "#123456" });
    report(&game, "guest", json!({ "progressionExplore": step }));
    let ways_in = || {
        let page = |target: &str| guest.fetch(target, None).1;
        [
            guest
                .call("GetMap", json!({ "key": MAP }))
                .stdout
                .contains("#123456"),
            guest.call("ListMaps", json!({})).stdout.contains(MAP),
            guest
                .call("GetOverview", json!({}))
                .stdout
                .contains("CODEX_FEATURE_MAP"),
            page(&format!("/codex/map?key={MAP}")).contains("#123456"),
            page("/codex/atlas").contains("#123456"),
            page("/codex/plans").contains("/codex/atlas"),
        ]
    };
    assert_eq!(ways_in(), [false; 6]);
    assert_eq!(guest.fetch(&format!("/codex/map?key={MAP}"), None).0, 403);
    report(
        &game,
        "guest",
        json!({ "progressionGrant": { "id": "map" } }),
    );
    assert_eq!(ways_in(), [true; 6]);
    assert_eq!(
        guest.fetch(&format!("/codex/minimap?key={MAP}"), None).0,
        403
    );
}
