//! The timers that `outrigger check` runs.

use harness::{Home, Mod, assert_mentions};

use super::{findings, outrigger};

#[test]
fn check_fails_for_each_timer_that_faults_and_for_no_other() {
    let query = "let entries; leaderboard.read({ chartId: 1 }).then((it) => entries = it.entries);";
    let failing = [
        ("timeout", "setTimeout(() => { throw new Error('no'); }, 10);".to_owned()),
        ("late", "setInterval(() => {}, 1); setTimeout(() => null.a, 3600000);".to_owned()),
        ("repeat", "let count = 0; setInterval(() => ++count < 150 || null.a, 1000);".to_owned()),
        ("awaited", "new Promise((it) => sdk.gameClock.setTimeout(it, 5)).then(() => null.a);".to_owned()),
        ("spin", "setTimeout(() => { for (;;); });".to_owned()),
        ("query", format!("{query} setTimeout(() => null.a, 10);")),
        ("empty", "leaderboard.read({ chartId: 1 }).then((it) => it.entries[0].rank); setTimeout(() => null.a);".to_owned()),
    ];
    let passing = [
        (
            "cleared",
            "clearTimeout(setTimeout(() => null.a));".to_owned(),
        ),
        (
            "answered",
            format!("{query} setInterval(() => entries.length, 10);"),
        ),
        (
            "first",
            format!("{query} setTimeout(() => entries[0].rank, 10);"),
        ),
        (
            "settings",
            "setTimeout(() => ctx.latest('settings.changed').rate);".to_owned(),
        ),
        (
            "polling",
            "setInterval(() => leaderboard.read({ chartId: 1 }), 100000);".to_owned(),
        ),
    ];
    let home = Home::new();
    for (id, body) in failing.iter().chain(&passing) {
        home.install(&Mod::setup(id, body));
    }
    let report = findings(outrigger(&home, "check mods --no-types"));
    for (id, _) in failing {
        let error = report
            .lines()
            .find(|it| it.starts_with(&format!("error: {id} 1.2.3")));
        let error = error.unwrap_or_else(|| panic!("{id}: {report}"));
        assert_mentions(error, &["in the timer handler registered at main.ts:"]);
    }
    for (id, _) in passing {
        assert_mentions(&report, &[&format!("{id} 1.2.3 is fine")]);
    }
    assert_mentions(&report, &["warning [first]"]);
}
