//! `stage.draw`.

use harness::v1::shape::Kind;
use harness::{Mod, Server, answer, v1, wait_until};
use serde_json::json;

use super::{game_with, wait_texts};

/// The texts of each layer's shapes.
fn drawn(game: &Server) -> Vec<(String, Vec<String>)> {
    let layers = answer(game.game_client().get_stage(v1::StageRequest {}))
        .unwrap()
        .layers;
    let text = |shape: v1::Shape| match shape.kind {
        Some(Kind::Text(shape)) => shape.text,
        _ => String::new(),
    };
    layers
        .into_iter()
        .map(|layer| (layer.mod_id, layer.shapes.into_iter().map(text).collect()))
        .collect()
}

#[test]
fn a_drawing_shows_only_while_the_player_grants_it() {
    let painter = Mod::setup(
        "painter",
        r#"const field = { label: "Seq", source: { kind: "value", key: "seq" } };
        tabs.register({ id: "main", title: "Paint", order: 0, panels: [{ kind: "metrics", title: "Drawn", fields: [field] }] });
        ctx.on("game.hit", ({ seq }) => {
          stage.draw([{ kind: "rect", x: 0, y: 0, width: 1, height: 0.1 }, { kind: "text", x: 0.5, y: 0.5, text: `${seq}` }]);
          values.set("seq", seq);
        });"#,
    );
    let (game, _home) = game_with(&[painter.manifest("permissions", json!(["stage"]))]);
    let grant = |granted| {
        game.update_mod(json!({ "modId": "painter", "permissions": { "stage": granted } }))
    };
    let draw = |seq: u32| {
        game.emit("", "game.hit", json!({ "seq": seq }));
        wait_texts(&game, &[&seq.to_string()]);
    };
    draw(1);
    assert_eq!(drawn(&game), []);

    grant(true);
    draw(2);
    draw(3);
    assert_eq!(
        drawn(&game),
        [("painter".to_owned(), vec![String::new(), "3".to_owned()])]
    );

    grant(false);
    assert_eq!(drawn(&game), []);

    grant(true);
    draw(4);
    game.set_enabled("painter", false);
    wait_until("the layer to vanish with its mod", || {
        drawn(&game).is_empty()
    });
}
