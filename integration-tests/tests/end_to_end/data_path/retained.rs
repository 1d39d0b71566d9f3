//! A retained event on which a mod faults causes one fault.

use harness::v1::ModState;

use super::*;

#[test]
fn a_restarted_mod_is_not_sent_the_event_that_it_faulted_on() {
    let failures = [
        ("throws", "fail()"),
        ("hangs", "for (;;);"),
        ("defers", "setTimeout(fail, 1)"),
    ];
    let mods = failures.map(|(id, failure)| {
        let body = format!(
            r#"const fail = () => {{ throw new Error("bug"); }};
            ctx.on("level", ({{ n }}) => {{ if (n === 1) {{ {failure} }} else report("level", n); }});
            ctx.on("probe", () => report("latest", ctx.latest("level").n));"#
        );
        create_mod(id, &body)
    });
    let (_home, game) = start_game(&mods, "", 0);
    emit(&game, "level", 1);
    game.wait_commits(2 * mods.len());
    emit(&game, "probe", 1);
    emit(&game, "level", 2);
    for (id, _) in failures {
        assert_eq!(game.wait_reports(id, "latest", 1), [1]);
        assert_eq!(game.wait_reports(id, "level", 1), [2]);
        assert_eq!(game.sidecar.mod_info(id).restarts, 1);
    }
}

#[test]
fn a_setup_that_throws_on_a_retained_value_is_retried_when_the_value_changes() {
    let (home, game) = start_game(&[], "", 0);
    emit(&game, "level", 1);
    let body = r#"const { n } = ctx.latest("level");
        report("read", n);
        if (n === 1) throw new Error("bug");"#;
    home.install(&create_mod("reader", body));
    game.sidecar.wait_fault("reader");
    let info = game.sidecar.mod_info("reader");
    assert_eq!((info.state(), info.pid), (ModState::Restarting, 0));
    emit(&game, "level", 2);
    assert_eq!(game.sidecar.wait_running("reader").restarts, 1);
    assert_eq!(game.wait_reports("reader", "read", 2), [1, 2]);
}
