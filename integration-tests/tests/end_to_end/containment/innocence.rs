//! A healthy mod is not blamed for what the machine does, and costs nothing while idle.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{hint, thread};

use harness::os::{self, Signal};
use harness::{Home, Mod, Server, wait_until};
use serde_json::json;

/// Each event makes it work for about as many milliseconds of processor time as its chart id,
/// on any engine, and report how long that took by the wall.
fn worker() -> Mod {
    Mod::setup(
        "worker",
        r#"const work = (turns) => {
          const start = performance.now();
          let total = 0;
          for (let turn = 0; turn < turns; turn++) total += Math.sqrt(turn);
          return performance.now() - start + total * 0;
        };
        const turnsPerMs = 1e6 / Math.min(...Array.from({ length: 8 }, () => work(1e6)));
        ctx.on("library.chartAdd", ({ chartId: ms }) => {
          report("began");
          report("took", work(ms * turnsPerMs));
        });"#,
    )
}

/// Its handler of `library.chartAdd` ends only once it has been paused for this long.
fn waiter(pause_ms: u32) -> Mod {
    let body = format!(
        r#"ctx.on("library.chartAdd", () => {{
          let last = performance.now();
          report("began");
          for (let now; (now = performance.now()) - last < {pause_ms}; last = now);
          report("paused");
        }});
        ctx.on("library.chartsAdded", () => report("heard"));"#
    );
    Mod::setup("waiter", &body)
}

fn pause(pids: &[u32], length: Duration) {
    pids.iter().for_each(|&pid| os::signal(pid, Signal::STOP));
    thread::sleep(length);
    pids.iter().for_each(|&pid| os::signal(pid, Signal::CONT));
}

/// Has the mod work once more, and returns the milliseconds that it took.
fn work(server: &Server, cpu_ms: u32) -> f64 {
    let runs = server.reports("worker", "took").len() + 1;
    server.emit("worker", "library.chartAdd", json!({ "chartId": cpu_ms }));
    server.wait_reports("worker", "began", runs);
    wait_until("the work to end", || {
        assert_eq!(server.mod_info("worker").fault, None);
        server.reports("worker", "took").len() == runs
    });
    server.reports("worker", "took")[runs - 1].as_f64().unwrap()
}

#[test]
fn a_signal_that_interrupts_its_wait_is_not_a_mods_fault() {
    let body = r#"ctx.on("library.chartAdd", () => report("heard"));"#;
    let home = Home::new().with_mod(&Mod::setup("calm", body));
    let sidecar = home.sidecar().start();
    let pid = sidecar.wait_running("calm").pid;
    // The engine handles the first of these, and dies of the second.
    os::signal(pid, Signal::SEGV);
    sidecar.emit("calm", "library.chartAdd", json!({}));
    sidecar.report("calm", "heard");
    let info = sidecar.mod_info("calm");
    assert_eq!((info.pid, info.fault), (pid, None));
}

#[test]
fn a_mod_that_is_starved_of_the_processor_is_not_blamed() {
    const WALL_MS: f64 = 1000.0;
    let home = Home::new().with_mod(&worker());
    let sidecar = home
        .sidecar()
        .budget(&format!("handlerCpuMs={WALL_MS},handlerWallMs={WALL_MS}"))
        .start();
    let pid = sidecar.wait_running("worker").pid;
    let cpu = os::starve(pid);
    let is_busy = AtomicBool::new(true);
    thread::scope(|scope| {
        scope.spawn(|| {
            os::keep_to(cpu);
            while is_busy.load(Ordering::Relaxed) {
                hint::spin_loop();
            }
        });
        scope.spawn(|| {
            thread::sleep(Duration::from_secs_f64(2.0 * WALL_MS / 1000.0));
            is_busy.store(false, Ordering::Relaxed);
        });
        let took = work(&sidecar, 100);
        assert!(took > WALL_MS, "the machine was not busy enough: {took} ms");
    });
}

#[test]
fn a_pause_amid_many_quick_handlers_is_not_reported_as_a_slow_one() {
    const PAUSE_MS: u32 = 300;
    // The handlers take turns until one of them has seen the pause.
    let body = format!(
        r#"let hasPaused = false;
        const work = () => {{
          const start = performance.now();
          while (!hasPaused && performance.now() - start < 20);
          if (performance.now() - start >= {PAUSE_MS}) hasPaused = true;
        }};
        ctx.on("library.chartAdd", () => report("began"));
        for (let count = 0; count < 500; count++) ctx.on("library.chartAdd", work);
        ctx.on("library.chartsAdded", () => report("paused in a handler", hasPaused));"#
    );
    let home = Home::new().with_mod(&Mod::setup("quick", &body));
    let budgets = "slowHandlerMs=100,handlerWallMs=60000,sustainedCores=2";
    let sidecar = home.sidecar().budget(budgets).start();
    let pid = sidecar.wait_running("quick").pid;
    sidecar.emit("quick", "library.chartAdd", json!({}));
    sidecar.report("quick", "began");
    // The first may fall between two handlers.
    for _ in 0..2 {
        thread::sleep(Duration::from_millis(30));
        pause(&[pid], Duration::from_millis(PAUSE_MS.into()) * 3 / 2);
    }
    sidecar.emit("quick", "library.chartsAdded", json!({}));
    assert_eq!(sidecar.report("quick", "paused in a handler"), true);
    assert_eq!(sidecar.mod_info("quick").cost.unwrap().slow_handlers, 0);
}

#[test]
fn a_stop_signal_to_its_worker_is_not_a_mods_fault() {
    let home = Home::new().with_mod(&waiter(0));
    let budgets = "handlerCpuMs=60000,handlerWallMs=500,sustainedCores=2";
    let sidecar = home.sidecar().budget(budgets).start();
    let pid = sidecar.wait_running("waiter").pid;
    os::signal(pid, Signal::STOP);
    sidecar.emit("waiter", "library.chartsAdded", json!({}));
    pause(&[pid], Duration::from_secs(2));
    sidecar.report("waiter", "heard");
    let info = sidecar.mod_info("waiter");
    assert_eq!((info.pid, info.fault), (pid, None));
}

#[test]
fn nobody_is_blamed_for_a_suspend() {
    /// Longer than a handler's wall budget, and than the game waits for a hung sidecar.
    const SUSPEND: Duration = Duration::from_secs(7);
    let home = Home::new().with_library().with_mod(&waiter(6000));
    let game = home.game().budget("handlerCpuMs=2000").start();
    game.wait_all_running(1);
    game.select(1);
    let family = os::family(game.pid());
    game.emit("waiter", "library.chartAdd", json!({}));
    game.report("waiter", "began");
    pause(&family, SUSPEND);
    game.report("waiter", "paused");
    game.emit("waiter", "library.chartsAdded", json!({}));
    game.report("waiter", "heard");
    assert_eq!(os::family(game.pid()), family);
    assert_eq!(game.state().sidecar.unwrap().fault, "");
}

#[test]
fn no_watchdog_wakes_while_no_work_is_outstanding() {
    let home = Home::new().with_mod(&worker());
    let game = home.game().start();
    game.wait_all_running(1);
    work(&game, 1);
    let sidecar = game.mods().sidecar_pid;
    wait_until("the sidecar to sleep for two seconds on end", || {
        let before = os::wakeups(sidecar);
        thread::sleep(Duration::from_secs(2));
        os::wakeups(sidecar) == before
    });
}
