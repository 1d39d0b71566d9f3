//! What stands between a worker and the system, and between other people and the servers.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use harness::{Grpcurl, Home, Mod, Role, assert_mentions, os, program, run};
use serde_json::json;

#[test]
fn a_mod_sees_no_global_that_reaches_outside() {
    let home = Home::new().with_mod(&Mod::setup(
        "curious",
        r#"const closed = `Deno process require Buffer global window self fetch WebSocket EventSource Worker
          BroadcastChannel localStorage sessionStorage caches navigator WebAssembly SharedArrayBuffer Atomics
          alert prompt close addEventListener reportError`.split(/\s+/);
        const fresh = new Function("return this")();
        report("open", closed.filter((name) => name in fresh || eval(`typeof ${name}`) !== "undefined"));"#,
    ));
    let sidecar = home.sidecar().start();
    assert_eq!(sidecar.report("curious", "open"), json!([]));
}

#[test]
fn a_worker_has_its_walls_a_bare_environment_and_a_low_priority() {
    let home = Home::new().with_mod(&Mod::setup("plain", ""));
    let game = home.game().env("PLAYER_SECRET", "hunter2").start();
    let worker = game.wait_running("plain");
    let mut walls = vec![
        "permissions",
        "globals",
        "environment",
        "landlock",
        "seccomp",
        "memory",
    ];
    walls.retain(|&wall| wall != "landlock" || os::has_landlock());
    assert_eq!(worker.walls, walls);
    assert_eq!(os::status(worker.pid, "Seccomp").as_deref(), Some("2"));
    assert!(os::niceness(worker.pid) > os::niceness(game.pid()).min(18));

    let environment = fs::read_to_string(format!("/proc/{}/environ", worker.pid)).unwrap();
    for variable in environment.split_terminator('\0') {
        assert!(
            ["DENO_", "NO_COLOR=", "TZ="]
                .iter()
                .any(|start| variable.starts_with(start)),
            "{variable}"
        );
    }
}

#[test]
fn native_code_in_a_worker_reaches_no_file_socket_or_program() {
    let home = Home::new().with_mod(&Mod::setup("pry", ""));
    let _unix = UnixListener::bind(home.path("listener.sock")).unwrap();
    let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    home.write("secret.txt", "secret");
    let engine = home.path(&format!("pry-{}", tcp.local_addr().unwrap().port()));
    for copy in [&engine, &home.path("other-program")] {
        // By another process: a file that this one holds open for writing cannot be run.
        run(Command::new("cp")
            .arg(program("examples/prying_engine"))
            .arg(copy))
        .success();
    }

    let walled = home
        .sidecar()
        .env("OUTRIGGER_ENGINE", &engine)
        .start()
        .wait_fault("pry");
    let reached = if os::has_landlock() {
        "reached []"
    } else {
        "reached [own read list write edit]"
    };
    assert_mentions(&walled.message, &[reached]);
    let free = run(&mut Command::new(&engine)).failure();
    assert_eq!(
        free,
        "reached [own read list write edit unix tcp udp run]\n"
    );
}

#[test]
fn the_sockets_are_closed_to_other_users() {
    let home = Home::new();
    fs::create_dir(home.path("run")).unwrap();
    let game = home.game().start();
    game.connect(Role::Sidecar);
    let modes = ["run", "run/game.sock", "run/sidecar.sock"]
        .map(|path| fs::metadata(home.path(path)).unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o600, 0o600]);
}

#[test]
fn over_tcp_both_servers_want_their_token() {
    let home = Home::new().with_mod(&Mod::setup("plain", r#"textTab("main");"#));
    let game = home.game().args(&["--tcp", "0"]).start();
    game.wait_tabs(&["plain/main"]);
    let read = |name: String| fs::read_to_string(home.path("run").join(name)).unwrap();
    for (role, other, method) in [
        ("game", "sidecar", "Tabs/List"),
        ("sidecar", "game", "Mods/List"),
    ] {
        let address = read(format!("{role}.address"));
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        let with_token_of =
            |role| Grpcurl::new(address.clone()).with_token(&read(format!("{role}.token")));
        for stranger in [Grpcurl::new(address.clone()), with_token_of(other)] {
            assert_mentions(&stranger.ask(&["list"]).failure(), &["Unauthenticated"]);
            assert_mentions(
                &stranger.call(method, json!({})).failure(),
                &["Unauthenticated"],
            );
        }
        assert_mentions(
            &with_token_of(role).call(method, json!({})).success(),
            &["plain"],
        );
    }
}
