//! A real mod and grpcurl use each part of the weather kit.

use harness::{Role, assert_mentions, run, wait_until};
use serde_json::json;

use super::start_game;

#[test]
fn a_third_kit_has_an_event_a_call_a_query_and_a_method() {
    let (_home, game) = start_game(
        r#"weather.register({ id: "nimbus" });
        report("bound", getError(() => weather.rain({ cloud: "nimbus", amountMm: 101 })));
        ctx.on("weather.changed", async ({ rainfallMm }) => {
          if (rainfallMm === 20) weather.rain({ cloud: "undeclared", amountMm: 50 });
          if (rainfallMm !== 10) return;
          weather.rain({ cloud: "nimbus", amountMm: 5 });
          report("conditions", await weather.read());
        });"#,
    );
    game.wait_running("storm");
    assert_mentions(
        &game.report("storm", "bound").to_string(),
        &["amountMm", "100"],
    );

    let grpcurl = game.grpcurl(Role::Game);
    let set_rainfall = |rainfall_mm: u32| {
        let request = json!({ "rainfallMm": rainfall_mm }).to_string();
        run(&mut grpcurl.command(
            &["-emit-defaults", "-d", &request],
            &["weather.Weather/Set"],
        ))
        .json()
    };
    assert_eq!(set_rainfall(10), json!({ "rainfallMm": 0 }));
    assert_eq!(
        game.report("storm", "conditions"),
        json!({ "rainfallMm": 15 })
    );
    wait_until("the snapshot", || game.stdout().contains("rainfall 15 mm"));
    assert_eq!(set_rainfall(20), json!({ "rainfallMm": 15 }));
    game.wait_log(&["[storm]", r#"cloud: "undeclared" is not declared"#]);
    assert_eq!(set_rainfall(0), json!({ "rainfallMm": 20 }));
    assert_mentions(&grpcurl.ask(&["list"]).success(), &["weather.Weather"]);
}

#[test]
fn a_third_kit_checks_declarations() {
    let (_home, game) = start_game(r#"for (const id of ["a", "a"]) weather.register({ id });"#);
    game.wait_log(&["[storm]", "weather.register", r#"got the duplicate "a""#]);
}
