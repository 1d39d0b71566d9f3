//! A tester with grpcurl and no `.proto` file.

use harness::{Home, Mod, Process, Role, assert_mentions, wait_until};
use serde_json::json;

fn greeter() -> Mod {
    Mod::setup(
        "greeter",
        r#"const notes = { label: "Notes", source: { kind: "chart", metric: "notes" } };
        tabs.register({ id: "main", title: "Hello", order: 0, panels: [{ kind: "metrics", title: "Chart", fields: [notes] }] });
        ctx.on("chart.selected", ({ chartId }) => report("selected", chartId));
        ctx.on("play.end", ({ abandoned }) => report("ended", abandoned));"#,
    )
}

#[test]
fn both_servers_list_and_describe_themselves_and_are_healthy() {
    let home = Home::new();
    let game = home.game().start();
    let servers: [(_, &[&str]); 2] = [
        (Role::Game, &["Game", "Tabs", "Leaderboard", "Library"]),
        (Role::Sidecar, &["Session", "Mods"]),
    ];
    for (role, services) in servers {
        let grpcurl = game.grpcurl(role);
        let (listed, described) = (
            grpcurl.ask(&["list"]).success(),
            grpcurl.ask(&["describe"]).success(),
        );
        for service in services {
            assert_mentions(&listed, &[&format!("outrigger.v1.{service}\n")]);
            assert_mentions(&described, &[&format!("service {service} {{")]);
        }
        assert_mentions(
            &grpcurl.ask(&["grpc.health.v1.Health/Check"]).success(),
            &["\"SERVING\""],
        );
    }
    let query = game
        .grpcurl(Role::Game)
        .ask(&["describe", "outrigger.v1.RankingQuery"])
        .success();
    assert_mentions(&query, &["// How many entries to return.", "max: 100"]);
}

#[test]
fn the_game_is_driven_by_its_calls() {
    let home = Home::new().with_library().with_mod(&greeter());
    let game = home.game().start();
    game.wait_all_running(1);
    let grpcurl = game.grpcurl(Role::Game);
    let watch = Process::spawn(&mut grpcurl.command(&[], &["outrigger.v1.Tabs/Watch"]));

    assert_eq!(
        grpcurl.call("Tabs/List", json!({})).json()["tabs"][0]["key"],
        "greeter/main"
    );
    assert_eq!(
        grpcurl.call("Game/Select", json!({ "chartId": 1 })).json()["selected"]["title"],
        "Etude"
    );
    assert_eq!(game.report("greeter", "selected"), 1);
    let resolved = grpcurl.call("Tabs/Resolve", json!({ "chartId": 2 })).json();
    assert_eq!(
        resolved["tabs"][0]["panels"][0]["metrics"]["fields"][0]["text"],
        "40"
    );
    wait_until("the watch to show the selection", || {
        watch.stdout().contains(r#""text": "120""#)
    });
    let page = grpcurl
        .call("Leaderboard/Query", json!({ "chartId": 1, "offset": 2 }))
        .json();
    assert_eq!(page["entries"][0]["playerName"], "Wild Bot");
    grpcurl
        .call("Game/Play", json!({ "speed": 1000, "wait": true }))
        .success();
    assert_eq!(game.report("greeter", "ended"), false);
}

#[test]
fn a_wrong_request_gets_a_code_and_a_reason() {
    let home = Home::new().with_library().with_mod(&greeter());
    let game = home.game().start();
    game.wait_all_running(1);
    #[rustfmt::skip]
    let cases = [
        (Role::Game, "Game/Select", json!({}), ["InvalidArgument", "chartId"]),
        (Role::Game, "Game/Select", json!({ "chartId": 99 }), ["NotFound", "unknown chart 99"]),
        (Role::Game, "Game/Select", json!({ "chartId": 1, "rate": "NaN" }), ["InvalidArgument", "rate"]),
        (Role::Game, "Game/Play", json!({ "chartId": 1, "replayId": 99 }), ["NotFound", "99"]),
        (Role::Game, "Game/UpdateMod", json!({ "modId": "nobody", "enabled": true }), ["NotFound", "nobody"]),
        (Role::Game, "Tabs/Resolve", json!({ "chartId": 99 }), ["NotFound", "unknown chart 99"]),
        (Role::Game, "Leaderboard/Query", json!({ "chartId": 1, "limit": 101 }), ["InvalidArgument", "from 1 to 100, got 101"]),
        (Role::Game, "Leaderboard/Query", json!({ "chartId": 1, "judgement": "kind" }), ["NotFound", "kind"]),
        (Role::Sidecar, "Mods/Emit", json!({}), ["InvalidArgument", "event"]),
        (Role::Sidecar, "Mods/Reload", json!({ "modId": "greter" }), ["NotFound", "greter"]),
        (Role::Sidecar, "Mods/SetEnabled", json!({ "modId": "greter" }), ["NotFound", "greter"]),
        (Role::Sidecar, "Session/Run", json!({ "hello": { "protocolVersion": 1 } }), ["AlreadyExists", "game"]),
    ];
    for (role, method, request, mentions) in cases {
        assert_mentions(
            &game.grpcurl(role).call(method, request).failure(),
            &mentions,
        );
    }
    assert_eq!(game.tab_keys(), ["greeter/main"]);
}

#[test]
fn a_sidecar_with_no_game_is_driven_by_its_calls() {
    let home = Home::new().with_mod(&greeter());
    let sidecar = home.sidecar().start();
    let pid = sidecar.wait_running("greeter").pid;
    let grpcurl = sidecar.grpcurl(Role::Sidecar);

    let list = grpcurl.call("Mods/List", json!({})).json();
    assert_eq!(list["sidecarPid"], sidecar.pid());
    let facts = ["id", "state", "pid", "restarts"].map(|name| &list["mods"][0][name]);
    assert_eq!(
        json!(facts),
        json!(["greeter", "MOD_STATE_RUNNING", pid, 0])
    );

    let event = json!({ "event": { "chartSelected": { "chartId": 7 } } });
    assert_eq!(grpcurl.call("Mods/Emit", event).json()["listeners"], 1);
    assert_eq!(sidecar.report("greeter", "selected"), 7);
    assert_mentions(
        &grpcurl
            .call("Mods/Logs", json!({ "modId": "greeter" }))
            .success(),
        &["selected 7"],
    );

    let reloaded = grpcurl.call("Mods/Reload", json!({})).json();
    assert_eq!(reloaded["mods"][0]["state"], "MOD_STATE_RUNNING");
    assert_ne!(reloaded["mods"][0]["pid"], pid);
    let disabled = grpcurl
        .call(
            "Mods/SetEnabled",
            json!({ "modId": "greeter", "enabled": false }),
        )
        .json();
    assert_eq!(disabled["mods"][0]["state"], "MOD_STATE_DISABLED");
}

#[test]
fn an_emitted_event_changes_nothing_in_the_game() {
    let home = Home::new().with_library().with_mod(&greeter());
    let game = home.game().start();
    game.wait_all_running(1);
    let event = json!({ "event": { "chartSelected": { "chartId": 1 } } });
    game.grpcurl(Role::Sidecar)
        .call("Mods/Emit", event)
        .success();
    assert_eq!(game.report("greeter", "selected"), 1);
    assert_eq!(game.state().selected, None);
}
