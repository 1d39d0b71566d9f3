//! When the machine's memory or disk runs short.

use std::fs;
use std::process::Command;

use harness::v1::FaultKind;
use harness::{Home, Mod, Role, Server, assert_mentions, program};
use serde_json::json;

#[test]
fn past_the_cap_on_all_mods_memory_the_largest_is_stopped() {
    let body = r#"const kept = [];
        ctx.on("library.chartAdd", ({ chartId: mb }) => {
          kept.push(new Uint8Array(mb << 20).fill(1));
          report("holds");
        });"#;
    let home = Home::new()
        .with_mod(&Mod::setup("large", body))
        .with_mod(&Mod::setup("small", body));
    let budgets = "totalMemoryMb=100,handlerCpuMs=2000";
    let sidecar = home.sidecar().budget(budgets).start();
    let small = sidecar.wait_running("small").pid;
    for (id, mb) in [("large", 70), ("small", 40)] {
        assert_eq!(sidecar.wait_running("large").fault, None);
        sidecar.emit(id, "library.chartAdd", json!({ "chartId": mb }));
        sidecar.report(id, "holds");
    }
    let fault = sidecar.wait_fault("large");
    assert_eq!(fault.kind(), FaultKind::Memory);
    assert_mentions(&fault.message, &["100 MB (totalMemoryMb)"]);
    let info = sidecar.mod_info("small");
    assert_eq!((info.pid, info.fault), (small, None));
}

#[test]
fn the_kernel_would_kill_a_worker_first_and_the_game_last() {
    let home = Home::new().with_mod(&Mod::setup("plain", ""));
    let game = home.game().start();
    let worker = game.wait_running("plain").pid;
    let scores = [game.pid(), game.mods().sidecar_pid, worker].map(|pid| {
        let score = fs::read_to_string(format!("/proc/{pid}/oom_score_adj")).unwrap();
        score.trim().parse::<i32>().unwrap()
    });
    assert_eq!(scores[1..], [500, 1000]);
}

#[test]
fn a_full_cache_disk_is_named_and_no_mod_is_blamed() {
    let home = Home::new().with_mod(&Mod::setup("a", ""));
    fs::create_dir(home.path("disk")).unwrap();
    // Too small for the bundle, and then for the runtime.
    for kilobytes in [4, 32] {
        let script = format!(
            "mount -t tmpfs -o size={kilobytes}k none disk && exec \"$0\" serve --mods mods --run-dir run"
        );
        let mut command = Command::new("unshare");
        command.args(harness::os::require_mount_namespace());
        command
            .args(["sh", "-c", &script])
            .arg(program("outrigger"));
        command.current_dir(home.path(""));
        command.env("OUTRIGGER_CACHE_DIR", "disk/cache");
        let sidecar = Server::start(&mut command, Role::Sidecar, &home.path("run"));
        let fault = sidecar.wait_fault("a");
        assert_eq!(fault.kind(), FaultKind::Engine, "{fault:?}");
        assert_mentions(&fault.message, &["disk/cache", "No space left"]);
    }
}
