//! Searching and installing through grpcurl, and through a game's `Control`.

use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::sync::mpsc;

use harness::v1::{self, InstallPhase, ModState};
use harness::{Home, Role, answer, assert_mentions, repository, wait_until};
use outrigger_host::Error;
use outrigger_proto::sdk::{from_json, to_json};
use serde_json::{Value, json};

use super::web_server::{send_file, send_head, serve_http};
use super::{
    create_mod, generate_key, pack_signed, publish, read_tree, run_outrigger, write_archive,
};
use crate::gameplay::{self, Dungeon};

/// Fields that `fields` lacks are zero.
fn create_request(fields: Value) -> v1::InstallRequest {
    let mut request = to_json(&v1::InstallRequest::default());
    for (name, value) in fields.as_object().unwrap() {
        request[name] = value.clone();
    }
    from_json(&request).unwrap()
}

fn install(game: &Dungeon, request: Value) -> Result<v1::InstallProgress, Error> {
    game.control().install_mods(create_request(request))
}

fn start_game(home: &Home, index: &str) -> Dungeon {
    let game = Dungeon::start_with(home, |builder| builder.index(index));
    game.wait_until_ready();
    game
}

/// Serves `site`, but passes each connection for an archive to the receiver, with the bytes still to send.
fn serve_stalling(home: &Home) -> (String, mpsc::Receiver<(TcpStream, Vec<u8>)>) {
    let (sender, stalled) = mpsc::channel();
    let url = serve_http(home.path("site"), move |path, content, stream| {
        let Some(mut content) = content.clone().filter(|_| path.ends_with(".zip")) else {
            return send_file(content, stream);
        };
        send_head(stream, "200 OK", content.len())?;
        let rest = content.split_off(10);
        stream.write_all(&content)?;
        drop(sender.send((stream.try_clone()?, rest)));
        Ok(())
    });
    (url, stalled)
}

#[test]
fn grpcurl_searches_installs_updates_and_uninstalls() {
    let home = Home::new();
    let shop = create_mod("shop", "1.0.0").manifest("dependencies", json!({ "bank": "*" }));
    publish(&home, &[create_mod("bank", "1.0.0"), shop]);
    let url = serve_http(home.path("site"), |_, content, stream| {
        send_file(content, stream)
    });
    let sidecar = home.sidecar().args(&["--index", &url]).start();
    let grpcurl = sidecar.grpcurl(Role::Sidecar);
    let page = grpcurl
        .call("Mods/Search", json!({ "limit": 1, "offset": 1 }))
        .json();
    assert_eq!(
        (&page["totalCount"], &page["packages"][0]["id"]),
        (&json!(2), &json!("shop"))
    );

    let stream = grpcurl
        .call("Mods/Install", json!({ "modId": "shop" }))
        .success();
    let messages = serde_json::Deserializer::from_str(&stream)
        .into_iter::<Value>()
        .flatten();
    let mut phases = Vec::from_iter(
        messages.map(|it| it["phase"].as_str().unwrap().replace("INSTALL_PHASE_", "")),
    );
    phases.dedup();
    assert_eq!(
        phases.join(" "),
        "QUEUED RESOLVING DOWNLOADING UNPACKING DOWNLOADING UNPACKING DONE"
    );
    assert_eq!(sidecar.mods().mods.len(), 2);
    sidecar.wait_running("shop");

    publish(&home, &[create_mod("bank", "1.1.0")]);
    assert_eq!(
        grpcurl.call("Mods/CheckUpdates", json!({})).json()["updates"][0]["version"],
        "1.1.0"
    );
    grpcurl
        .call("Mods/Install", json!({ "updateAll": true }))
        .success();
    assert_eq!(sidecar.wait_running("bank").version, "1.1.0");
    let list = grpcurl
        .call("Mods/Uninstall", json!({ "modId": "shop" }))
        .json();
    assert_eq!(list["mods"].as_array().unwrap().len(), 1);

    for (method, request, expected) in [
        (
            "Mods/Install",
            json!({}),
            ["InvalidArgument", "exactly one of"],
        ),
        (
            "Mods/Install",
            json!({ "path": "a.zip" }),
            ["InvalidArgument", "must be absolute"],
        ),
        (
            "Mods/Install",
            json!({ "modId": "shpo" }),
            ["NotFound", "\"shop\""],
        ),
        (
            "Mods/Install",
            json!({ "modId": "bank", "range": "1.0.0" }),
            ["FailedPrecondition", "downgrade"],
        ),
        (
            "Mods/Uninstall",
            json!({ "modId": "../site" }),
            ["NotFound", "unknown mod"],
        ),
    ] {
        assert_mentions(&grpcurl.call(method, request).failure(), &expected);
    }
}

#[test]
fn a_game_without_an_index_installs_only_files() {
    let home = Home::new();
    let game = Dungeon::start(&home);
    assert!(!game.control().snapshot().state.has_index);
    let error = game
        .control()
        .search_mods(v1::SearchRequest::default())
        .unwrap_err();
    assert!(matches!(error, Error::Unsupported(message) if message.contains("no index")));

    let for_game = |version, range| {
        create_mod("a", version).manifest("game", json!({ "id": "dungeon", "version": range }))
    };
    let install_archive = |files| {
        write_archive(&home, "a.zip", &files);
        install(&game, json!({ "path": home.path("a.zip") }))
    };
    install_archive(for_game("2.0.0", "^1")).unwrap();
    assert_eq!(game.control().snapshot().state.mods.len(), 1);
    assert_mentions(
        &install_archive(for_game("3.0.0", "^2"))
            .unwrap_err()
            .to_string(),
        &["^2 of the game"],
    );
    install_archive(for_game("1.0.0", "^1")).unwrap_err();
    game.wait_until(|it| {
        it.state
            .install
            .as_ref()
            .is_some_and(|it| it.needs_force && it.error.contains("downgrade"))
    });

    let request = v1::UninstallRequest {
        mod_id: "a".to_owned(),
        force: false,
    };
    game.control().uninstall_mod(request).unwrap();
    assert_eq!(game.control().snapshot().state.mods, []);
}

#[test]
fn an_update_keeps_grants_gains_none_and_obeys_the_games_pin() {
    let home = Home::new();
    let [own_key, other_key] = ["own.key", "other.key"].map(|path| generate_key(&home, path));
    let contract = repository().join("integration-tests/tests/end_to_end/gameplay/dungeon.proto");
    fs::copy(contract, home.path("game.proto")).unwrap();
    let publish_signed = |version, key, permissions: &[&str]| {
        let files = create_mod("a", version).manifest("permissions", permissions);
        files.write(&home.path("source"));
        run_outrigger(
            &home,
            &format!("pack source --game game.proto --key {key} -o site/"),
        )
        .success();
        run_outrigger(&home, "index site").success();
    };
    publish_signed("1.0.0", "own.key", &["stage"]);
    let game = start_game(&home, home.path("site").to_str().unwrap());
    install(&game, json!({ "modId": "a" })).unwrap();
    game.wait_for_state("a", ModState::Running);
    game.update_mod(json!({ "modId": "a", "permissions": { "stage": true } }));

    publish_signed("1.1.0", "own.key", &["stage", "cheat"]);
    assert_eq!(
        game.control().check_updates().unwrap().updates[0].new_permissions,
        ["cheat"]
    );
    install(&game, json!({ "updateAll": true })).unwrap();
    let status = game.control().snapshot().state.mods[0].clone();
    assert_eq!(status.info.unwrap().version, "1.1.0");
    assert_eq!(status.permissions, [("stage".to_owned(), true)].into());

    // The files on disk now name the other key, and the game's pin still decides.
    pack_signed(&home, &create_mod("a", "2.0.0"), "other.key", "mods/");
    game.wait_for_state("a", ModState::Blocked);
    pack_signed(&home, &create_mod("a", "3.0.0"), "other.key", "other.zip");
    let error = install(
        &game,
        json!({ "path": home.path("other.zip"), "force": true }),
    )
    .unwrap_err();
    assert_mentions(&error.to_string(), &[&own_key, &other_key]);
    install(
        &game,
        json!({ "modId": "a", "range": "1.1.0", "force": true }),
    )
    .unwrap();
    game.wait_for_state("a", ModState::Running);
}

#[test]
fn a_game_with_trusted_keys_finds_and_installs_nothing_else() {
    let home = Home::new();
    let key = generate_key(&home, "my.key");
    pack_signed(&home, &create_mod("signed", "1.0.0"), "my.key", "site/");
    publish(&home, &[create_mod("unsigned", "1.0.0")]);
    let game = Dungeon::start_with(&home, |builder| {
        builder
            .index(home.path("site").to_str().unwrap())
            .trusted_keys([key])
    });
    game.wait_until_ready();
    let found = game
        .control()
        .search_mods(v1::SearchRequest::default())
        .unwrap();
    assert_eq!(
        Vec::from_iter(found.packages.into_iter().map(|it| it.id)),
        ["signed"]
    );
    let error = install(&game, json!({ "modId": "unsigned" })).unwrap_err();
    assert_mentions(&error.to_string(), &["key that the game trusts"]);
    install(&game, json!({ "modId": "signed" })).unwrap();
}

#[test]
fn events_flow_during_a_download_whose_progress_is_in_the_state() {
    let echo = gameplay::create_mod(
        "echo",
        r#"ctx.on("command.typed", ({ text }) => say(text));"#,
    );
    let home = Home::new().with_mod(&echo);
    publish(&home, &[create_mod("a", "1.0.0"), create_mod("b", "1.0.0")]);
    let (url, stalled) = serve_stalling(&home);
    let mut game = start_game(&home, &url);
    let wait_for_phase = |game: &Dungeon, phase| {
        let snapshot = game.wait_until(|it| {
            it.state
                .install
                .as_ref()
                .is_some_and(|it| it.phase() == phase)
        });
        snapshot.state.install.clone().unwrap()
    };
    install(&game, json!({ "modId": "a", "background": true })).unwrap();
    let progress = wait_for_phase(&game, InstallPhase::Downloading);
    assert!(progress.mod_id == "a" && progress.downloaded_bytes < progress.total_bytes);
    game.emit("command.typed", "hello");
    assert_eq!(game.next_said(), "hello");
    let (mut stream, rest) = stalled.recv().unwrap();
    stream.write_all(&rest).unwrap();
    let progress = wait_for_phase(&game, InstallPhase::Done);
    assert_eq!(progress.downloaded_bytes, progress.total_bytes);
    game.wait_for_state("a", ModState::Running);

    install(&game, json!({ "modId": "b", "background": true })).unwrap();
    wait_for_phase(&game, InstallPhase::Downloading);
    game.sidecar.signal(harness::os::Signal::KILL);
    assert_mentions(
        &wait_for_phase(&game, InstallPhase::Failed).error,
        &["sidecar stopped"],
    );
}

#[test]
fn cancelling_the_call_cancels_the_install() {
    let home = Home::new();
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(20_000));
    publish(&home, &[create_mod("a", "1.0.0").file("noise.bin", noise)]);
    let (url, stalled) = serve_stalling(&home);
    let sidecar = home.sidecar().args(&["--index", &url]).start();
    let request = create_request(json!({ "modId": "a" }));
    let progress = answer(sidecar.mods_client().install(request)).unwrap();
    let (mut stream, rest) = stalled.recv().unwrap();
    drop(progress);
    let mut bytes = rest.into_iter();
    wait_until("the install to fail", || {
        let _ = stream.write_all(&[bytes.next().unwrap()]);
        sidecar
            .mods()
            .install
            .is_some_and(|it| it.error.contains("cancelled"))
    });
    assert!(read_tree(&home.path("mods")).is_empty());
}
