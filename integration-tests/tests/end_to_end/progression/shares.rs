//! One mod's reports cost another mod nothing.

use std::time::{Duration, Instant};

use harness::os::Signal;
use harness::{Home, Mod, wait_until};
use serde_json::{Value, json};

use super::{Caller, launch};

fn counting(id: &str, feats: usize, body: &str) -> Mod {
    let feat = |at| json!({ "id": format!("f{at}"), "name": "F", "goal": { "statistic": "n", "count": at } });
    let feats: Value = (1..=feats).map(feat).collect();
    let catalogue = json!({ "statistics": [{ "id": "n", "name": "N" }], "feats": feats });
    Mod::registering(id, &catalogue, body)
}

#[test]
fn a_flood_of_counts_delays_neither_another_mods_reports_nor_the_exit() {
    let flood =
        "setInterval(() => { for (let at = 0; at < 320; at++) progression.count('n'); }, 20);";
    let steady =
        "let made = 0; setInterval(() => { progression.count('n'); report('made', ++made); }, 50);";
    let home = Home::new()
        .with_mod(&counting("flood", 5000, flood))
        .with_mod(&counting("steady", 0, steady));
    // Unoptimised checks are charged to the mod, and would stop it.
    let patient =
        || launch(&home).budget("sustainedCores=4,handlerCpuMs=60000,handlerWallMs=60000");
    let game = patient().start();
    game.wait_all_running(2);
    let player = Caller::local(&game);
    wait_until("a flood", || player.statistic("flood/n") > 30_000);
    let made = || game.reports("steady", "made").len() as u64;
    let (so_far, held) = (made(), player.statistic("steady/n"));
    assert!(so_far > 0 && held + 2 >= so_far, "{held} of {so_far} held");
    assert_eq!(game.mod_info("flood").fault, None);

    let (before_the_end, asked) = (made(), Instant::now());
    game.signal(Signal::TERM);
    game.finish().success();
    assert!(
        asked.elapsed() < Duration::from_secs(2),
        "{:?}",
        asked.elapsed()
    );
    let in_all = made();

    home.uninstall("flood");
    home.install(&counting("steady", 0, ""));
    let game = patient().start();
    game.wait_running("steady");
    wait_until("its catalogue", || {
        (Caller::local(&game)
            .call("ListStatistics", json!({}))
            .success())
        .contains("steady/n")
    });
    let kept = Caller::local(&game).statistic("steady/n");
    assert!(
        kept >= in_all,
        "{kept} kept of {before_the_end} made before the signal, {in_all} in all"
    );
}
