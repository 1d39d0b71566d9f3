//! Idle connections, and a process that has no descriptor left.

use std::fs;
use std::net::TcpStream;

use harness::{Home, Mod, Role, os, wait_until};
use outrigger_proto::transport::MAX_CONNECTIONS;
use rustix::process::{Pid, Resource, Rlimit, prlimit};

#[test]
fn idle_connections_take_a_bounded_number_of_descriptors() {
    let home = Home::new().with_mod(&Mod::setup("a", r#"textTab("main");"#));
    let arguments = ["--tcp", "0", "--http", "127.0.0.1:0"];
    let game = home.game().args(&arguments).start();
    game.wait_tabs(&["a/main"]);
    let read_address = |role| fs::read_to_string(home.path(&format!("run/{role}.address")));
    let screen_address = harness::wait_for("the screen's address", || {
        let output = game.stdout() + &game.stderr();
        Some(
            output
                .split_once("http://")?
                .1
                .split_once('/')?
                .0
                .to_owned(),
        )
    });
    for (pid, address) in [
        (game.pid(), read_address(Role::Game).unwrap()),
        (
            game.mods().sidecar_pid,
            read_address(Role::Sidecar).unwrap(),
        ),
        (game.pid(), screen_address),
    ] {
        let initial_count = os::descriptors(pid);
        let mut idle = Vec::new();
        for _ in 0..3 * MAX_CONNECTIONS {
            idle.push(TcpStream::connect(&address).unwrap());
            // One more waits for a permit, and the process may open a few files meanwhile.
            assert!(os::descriptors(pid) < initial_count + MAX_CONNECTIONS + 16);
        }
        assert_eq!(game.tab_keys(), ["a/main"]);
        assert_eq!(game.mod_info("a").restarts, 0);
    }
}

#[test]
fn a_server_without_descriptors_sleeps_and_then_recovers() {
    let home = Home::new();
    let sidecar = home.sidecar().args(&["--tcp", "0"]).start();
    sidecar.mods();
    let pid = Pid::from_raw(sidecar.pid() as i32);
    let maximum = rustix::process::getrlimit(Resource::Nofile).maximum;
    let set_limit = |current| prlimit(pid, Resource::Nofile, Rlimit { current, maximum }).unwrap();
    set_limit(Some(0));
    let address = fs::read_to_string(home.path("run/sidecar.address")).unwrap();
    let _unaccepted = TcpStream::connect(address).unwrap();
    // A loop that spins never goes to sleep.
    let initial_count = os::wakeups(sidecar.pid());
    wait_until("the accept loop to sleep repeatedly", || {
        os::wakeups(sidecar.pid()) > initial_count + 20
    });
    set_limit(maximum);
    assert_eq!(sidecar.mods().sidecar_pid, sidecar.pid());
}
