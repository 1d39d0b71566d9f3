//! A bot's play earns the player nothing, whatever a mod reports.

use harness::{Home, Mod, wait_until};
use serde_json::json;

use super::{Caller, launch, play};

#[test]
fn reports_that_a_bots_play_causes_are_not_recorded() {
    let ids = ["start", "hit", "end", "timer", "other"];
    let catalogue = json!({ "statistics": ids.map(|id| json!({ "id": id, "name": id })) });
    let careless = r#"
        ctx.on("play.start", ({ bot }) => { report("start", bot); progression.count("start"); });
        ctx.on("game.hit", () => progression.count("hit"));
        let isOver = false;
        ctx.on("play.end", ({ bot }) => {
          progression.count("end");
          setTimeout(() => { progression.count("timer"); report("end", bot); isOver = true; }, 5);
        });
        setInterval(() => { if (isOver) progression.count("other"); isOver = false; }, 20);"#;
    let careless = Mod::registering("careless", &catalogue, careless);
    let home = Home::new().with_library().with_mod(&careless);
    let game = launch(&home).start();
    game.wait_all_running(1);
    let player = Caller::local(&game);
    let counted = || ids.map(|id| player.statistic(&format!("careless/{id}")).min(1));

    play(&game, json!({ "chartId": 1, "bot": "Bot" }));
    wait_until("a report that is not the bot's doing", || counted()[4] == 1);
    assert_eq!(counted(), [0, 0, 0, 0, 1]);
    for own in ["plays", "combo", "streak"] {
        assert_eq!(player.statistic(&format!("_game/{own}")), 0);
    }

    play(&game, json!({ "chartId": 1 }));
    wait_until("the reports of a replay", || counted() == [1; 5]);
    for event in ["start", "end"] {
        assert_eq!(game.wait_reports("careless", event, 2), [true, false]);
    }
}
