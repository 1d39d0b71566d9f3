//! A worker's priority class on Windows.

use harness::{Home, Mod, os, wait_until};
use serde_json::json;
use windows_sys::Win32::System::Threading::{BELOW_NORMAL_PRIORITY_CLASS, NORMAL_PRIORITY_CLASS};

#[test]
fn a_worker_is_below_normal_only_while_it_is_cpu_bound() {
    let body = r#"ctx.on("library.chartAdd", () => { for (;;); });"#;
    let home = Home::new().with_mod(&Mod::setup("a", body));
    let budgets = "handlerCpuMs=600000,handlerWallMs=600000,sustainedCores=2";
    let sidecar = home.sidecar().budget(budgets).start();
    let pid = sidecar.wait_running("a").pid;
    let has_class = |class| os::get_priority_class(pid) == class;
    wait_until("normal priority", || has_class(NORMAL_PRIORITY_CLASS));
    sidecar.emit("a", "library.chartAdd", json!({}));
    wait_until("low priority", || has_class(BELOW_NORMAL_PRIORITY_CLASS));
}
