//! Starting, attaching and ending.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use harness::os::{self, Signal};
use harness::v1::{ModState, SidecarState};
use harness::{Home, Mod, Role, Server, assert_mentions, wait_until};
use serde_json::json;
use tonic::Code;

fn home_with_a_tab() -> Home {
    Home::new().with_mod(&Mod::setup("plain", r#"textTab("main");"#))
}

/// Runs a shell line in the home, with the sidecar's program as `$0`.
fn sidecar_in_shell(home: &Home, line: &str) -> Server {
    let mut shell = std::process::Command::new("sh");
    shell.env("OUTRIGGER_CACHE_DIR", home.path("cache"));
    shell.args(["-c", line]).arg(harness::program("outrigger"));
    Server::start(
        shell.current_dir(home.path("")),
        Role::Sidecar,
        &home.path("run"),
    )
}

#[test]
fn a_killed_game_leaves_no_process_not_even_a_spinning_or_a_stopped_one() {
    let spinner = Mod::setup(
        "spinner",
        r#"ctx.on("library.chartAdd", () => { report("spinning"); for (;;); });"#,
    );
    let home = home_with_a_tab().with_mod(&spinner);
    let game = home
        .game()
        .budget("handlerCpuMs=600000,handlerWallMs=600000,sustainedCores=2")
        .start();
    game.wait_all_running(2);
    os::signal(game.mod_info("plain").pid, Signal::STOP);
    game.emit("spinner", "library.chartAdd", json!({}));
    game.report("spinner", "spinning");

    let family = os::family(game.pid());
    assert_eq!(family.len(), 4);
    game.signal(Signal::KILL);
    os::wait_gone(&family);
}

#[test]
fn a_killed_game_takes_even_a_hung_sidecar_with_it() {
    let home = home_with_a_tab();
    let game = home.game().start();
    game.wait_all_running(1);
    let family = os::family(game.pid());
    os::signal(game.mods().sidecar_pid, Signal::STOP);
    game.signal(Signal::KILL);
    os::wait_gone(&family);
}

/// The kernel wakes a stopped child by itself only when it leads a process group.
#[test]
fn a_stopped_sidecar_ends_with_any_parent() {
    let home = home_with_a_tab();
    let server = sidecar_in_shell(&home, r#""$0" serve --child --mods mods --run-dir run; :"#);
    let sidecar = server.mods().sidecar_pid;
    assert_ne!(sidecar, server.pid());
    os::signal(sidecar, Signal::STOP);
    drop(server);
    os::wait_gone(&[sidecar]);
}

#[test]
fn a_game_that_is_asked_to_stop_cleans_up() {
    for signal in [Signal::TERM, Signal::INT] {
        let home = home_with_a_tab();
        let game = home.game().start();
        game.wait_all_running(1);
        let family = os::family(game.pid());
        game.signal(signal);
        game.finish().success();
        os::wait_gone(&family);
        assert!(!home.path("run/game.sock").exists() && !home.path("run/sidecar.sock").exists());
        assert!(!game.stderr().contains("error"), "{}", game.stderr());
    }
}

#[test]
fn stale_sockets_are_replaced() {
    let home = home_with_a_tab();
    let game = home.game().start();
    let sidecar = game.mods().sidecar_pid;
    game.signal(Signal::STOP);
    os::signal(sidecar, Signal::KILL);
    os::wait_gone(&[sidecar]);
    drop(game);
    assert!(home.path("run/game.sock").exists() && home.path("run/sidecar.sock").exists());
    home.game().start().wait_tabs(&["plain/main"]);
}

#[test]
fn a_run_directory_may_be_too_long_for_a_socket_address() {
    let home = home_with_a_tab();
    let game = home
        .game()
        .run_dir(home.path(&"long name ".repeat(20)))
        .start();
    game.wait_tabs(&["plain/main"]);
}

#[test]
fn two_games_run_side_by_side_but_share_no_run_directory_or_library() {
    let (home, other) = (home_with_a_tab(), home_with_a_tab());
    let (first, second) = (home.game().start(), other.game().start());
    let third = Home::new();
    let same_run_dir = third.game().run_dir(home.path("run"));
    assert_mentions(
        &same_run_dir.run().failure(),
        &["another game", "run directory"],
    );
    let same_library = home.game().run_dir(home.path("other-run")).run().failure();
    assert_mentions(&same_library, &[home.path("data").to_str().unwrap()]);
    first.wait_tabs(&["plain/main"]);
    second.wait_tabs(&["plain/main"]);
}

#[test]
fn a_game_of_another_protocol_version_is_refused_by_number() {
    let home = home_with_a_tab();
    let sidecar = home.sidecar().start();
    let refusal = sidecar.attach(2).unwrap_err();
    assert_eq!(refusal.code(), Code::FailedPrecondition);
    assert_mentions(refusal.message(), &["version", "1", "2"]);
    sidecar.attach(1).unwrap();
}

#[test]
fn a_game_attaches_to_a_running_sidecar_which_outlives_it_and_takes_no_second() {
    let home = home_with_a_tab();
    let sidecar = home.sidecar().start();
    sidecar.wait_running("plain");
    for _ in 0..2 {
        let game = home.game().start();
        game.wait_tabs(&["plain/main"]);
        assert_eq!(game.state().sidecar.unwrap().pid, sidecar.pid());
        assert_eq!(sidecar.attach(1).unwrap_err().code(), Code::AlreadyExists);
        drop(game);
        wait_until("the session to end", || !sidecar.mods().game_attached);
        sidecar.wait_running("plain");
    }
}

#[test]
fn a_game_whose_sidecar_cannot_start_says_why_and_runs_on() {
    let home = home_with_a_tab().with_library();
    let quitter = home.write("quitter", "#!/bin/sh\necho 'no luck today' >&2\nexit 7\n");
    fs::set_permissions(&quitter, fs::Permissions::from_mode(0o755)).unwrap();
    let cases: [(_, &[&str]); 3] = [
        (home.path("absent"), &["OUTRIGGER_SIDECAR"]),
        (home.write("not-executable", ""), &["denied"]),
        (quitter, &["7", "no luck today"]),
    ];
    for (sidecar, evidence) in cases {
        let game = home.game().env("OUTRIGGER_SIDECAR", &sidecar).start();
        let status = game.wait_sidecar("be given up", |status| {
            status.state() == SidecarState::Quarantined
        });
        assert_mentions(
            &status.fault,
            &[&[sidecar.to_str().unwrap()], evidence].concat(),
        );
        game.wait_log(&[sidecar.to_str().unwrap()]);
        assert_eq!(game.ranking(1)["total"], 3);
        game.play(1, 1000.0);
        game.wait_game("the playback to end", |state| state.playing.is_none());
    }
}

#[test]
fn a_low_limit_on_open_files_keeps_no_mod_from_starting() {
    let home = Home::new();
    let ids: Vec<String> = (0..12).map(|number| format!("m{number}")).collect();
    ids.iter().for_each(|id| home.install(&Mod::setup(id, "")));
    let line = r#"ulimit -Sn 40 && exec "$0" serve --mods mods --run-dir run"#;
    let sidecar = sidecar_in_shell(&home, line);
    for id in &ids {
        let info = sidecar.wait_mod(id, "settle", |info| info.state() != ModState::Starting);
        assert_eq!(info.fault, None);
    }
}
