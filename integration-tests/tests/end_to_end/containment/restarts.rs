//! Back-off and quarantine, of mods and of the sidecar.

use harness::os::{self, Signal};
use harness::v1::{ModState, SidecarState};
use harness::{Home, Mod, Server, assert_mentions, wait_until};

fn crasher() -> Mod {
    Mod::setup(
        "crasher",
        r#"report("started", Date.now()); throw new Error("again");"#,
    )
}

#[test]
fn three_faults_quarantine_a_mod_until_a_retry_even_across_games() {
    let home = Home::new().with_mod(&crasher());
    let game = home.game().start();
    let info = game.wait_state("crasher", ModState::Quarantined);
    assert_eq!((info.restarts, info.pid), (2, 0));
    game.wait_log(&["[crasher]", "quarantined"]);
    let starts: Vec<_> = game
        .reports("crasher", "started")
        .iter()
        .filter_map(|at| at.as_u64())
        .collect();
    assert!(
        starts.len() == 3 && starts[2] - starts[1] >= 1000,
        "{starts:?}"
    );

    game.signal(Signal::TERM);
    game.finish().success();
    let game = home.game().start();
    let remembered = game.wait_state("crasher", ModState::Quarantined);
    assert_eq!(remembered.fault, info.fault);
    assert_eq!(game.reports("crasher", "started").len(), 0);

    game.retry("crasher");
    game.report("crasher", "started");
}

#[test]
fn a_change_of_its_files_lifts_a_mods_quarantine() {
    let home = Home::new().with_mod(&crasher());
    let game = home.game().start();
    game.wait_state("crasher", ModState::Quarantined);
    home.install(&Mod::setup("crasher", r#"textTab("fixed");"#));
    game.wait_tabs(&["crasher/fixed"]);
}

fn game_with_a_tab(home: &Home) -> Server {
    home.install(&Mod::setup("plain", r#"textTab("main"); ctx.on("chart.selected", (event) => report("selected", event.chartId));"#));
    let game = home.game().start();
    game.wait_tabs(&["plain/main"]);
    game
}

/// The tabs must vanish and return, with the game ticking and nobody left behind.
fn check_replaced(evidence: &str, harm: impl FnOnce(u32)) {
    let home = Home::new().with_library();
    let game = game_with_a_tab(&home);
    let (watch, sidecar) = (game.watch_tabs(), game.mods().sidecar_pid);
    let family = os::family(sidecar);
    harm(sidecar);
    let ticks = game.ticks();
    game.select(1);
    wait_until("the game thread to tick", || game.ticks() > ticks + 10);

    let empty = watch.wait("an empty tab list", |tabs| tabs.tabs.is_empty());
    watch.wait("the tab to return", |tabs| {
        tabs.revision > empty.revision && tabs.tabs.len() == 1
    });
    os::wait_gone(&family);
    assert_eq!(game.report("plain", "selected"), 1);
    assert_eq!(game.mod_info("plain").fault, None);
    let status = game.state().sidecar.unwrap();
    assert_eq!(
        (status.state(), status.restarts),
        (SidecarState::Running, 1)
    );
    assert_mentions(&status.fault, &[evidence]);
    game.wait_log(&["error outrigger:", evidence]);
}

#[test]
fn a_killed_sidecar_is_replaced() {
    check_replaced("SIGKILL", |pid| os::signal(pid, Signal::KILL));
}

#[test]
fn a_crashed_sidecar_is_replaced() {
    check_replaced("SIGSEGV", os::crash);
}

#[test]
fn a_hung_sidecar_is_replaced() {
    check_replaced("answer", |pid| os::signal(pid, Signal::STOP));
}

#[test]
fn three_faults_quarantine_the_sidecar_until_a_retry() {
    let home = Home::new().with_library();
    let game = game_with_a_tab(&home);
    for restarts in 0..3 {
        let is_up = |status: &harness::v1::SidecarStatus| {
            status.state() == SidecarState::Running && status.restarts == restarts
        };
        os::signal(game.wait_sidecar("run", is_up).pid, Signal::KILL);
    }
    game.wait_sidecar("be quarantined", |status| {
        status.state() == SidecarState::Quarantined
    });
    assert_eq!(game.tab_keys(), [""; 0]);
    assert_eq!(game.ranking(1)["total"], 3);

    game.retry("");
    game.wait_tabs(&["plain/main"]);
}
