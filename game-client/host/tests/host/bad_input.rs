//! What a game gets wrong is told to the game, and never reaches a mod.

use std::sync::Arc;

use outrigger_host::{Library, LibraryError, Play, Ranking, RankingRequest};

use crate::rig::*;

/// It has one judgement, a chart with a list too few, and a score that is no number.
struct Sloppy;

fn uneven() -> v1::Chart {
    let notes = v1::Notes {
        time_ms: vec![1.0, 2.0],
        column: vec![0, 1],
        kind: vec![0, 0],
        ..Default::default()
    };
    v1::Chart {
        info: Some(Default::default()),
        notes: Some(notes),
    }
}

impl Library for Sloppy {
    fn charts(&self) -> Result<Arc<[v1::ChartInfo]>, LibraryError> {
        Ok(Arc::new([]))
    }

    fn chart(&self, _: u64) -> Result<v1::Chart, LibraryError> {
        Ok(uneven())
    }

    fn ranking(&self, _: &RankingRequest) -> Result<Ranking, LibraryError> {
        let entry = v1::LeaderboardEntry {
            accuracy: f64::NAN,
            ..Default::default()
        };
        Ok(Ranking {
            entries: vec![entry],
            ..Default::default()
        })
    }
}

fn sloppy() -> Rig {
    Rig::with(&["a"], Arc::default(), |it| it.library(Arc::new(Sloppy)))
}

#[test]
fn an_event_out_of_bounds_is_refused_at_once_and_explained_in_the_log() {
    let mut rig = Rig::new(&[]);
    let mut play = Play::new(1, 1.0, &rig.control.snapshot().rules.judgement, 8.0);
    play.chart = Some(Arc::new(uneven()));
    let game = &mut rig.game;
    assert!(!game.select(0) && !game.select(1 << 53));
    assert!(!game.start_play(&Arc::new(play)));
    assert!(!game.hit(v1::Hit {
        offset_ms: Some(f64::INFINITY),
        ..Default::default()
    }));
    assert!(!game.end_play(v1::PlayEnd {
        chart_id: 1,
        accuracy: f64::NAN,
        ..Default::default()
    }));
    game.end_frame();
    for (what, field) in [
        ("chart.selected", "chartId"),
        ("a play that", "0 endMs"),
        ("game.hit", "offsetMs"),
        ("play.end", "accuracy"),
    ] {
        assert!(rig.log.find(what).contains(field), "{what}");
    }
    assert_eq!(rig.heard(), [""; 0]);
}

#[test]
fn a_librarys_faulty_chart_or_score_is_named() {
    let mut rig = sloppy();
    let refused = rig.control.select(3, None).unwrap_err().to_string();
    assert!(
        refused.contains("chart 3") && refused.contains("2 timeMs, 0 endMs"),
        "{refused}"
    );
    rig.commit(
        "a",
        1,
        vec![call("leaderboard.query", json!({ "chartId": 3 }))],
    );
    let (_, _, result) = rig.delivery();
    assert!(
        result["error"].as_str().unwrap().contains("accuracy"),
        "{result}"
    );
}

#[test]
fn a_judgement_or_a_modifier_is_offered_only_by_a_game_that_can_apply_it() {
    let mut rig = sloppy();
    let now = rig.commit("a", 1, crate::settings::declarations());
    assert_eq!(
        (now.state.judgements.len(), now.state.modifiers.len()),
        (1, 0)
    );
    for call in ["judgements.register", "gameplay.register"] {
        let (_, name, rejected) = rig.delivery();
        assert_eq!(
            (name, &rejected["call"]),
            ("declaration.rejected", &json!(call))
        );
    }
}

#[test]
fn a_players_name_holds_no_control_character() {
    let rig = Rig::new(&[]);
    for name in ["a\0b", "\x1b[2J", "a\nb", "\u{9b}1m"] {
        let refused = rig.set(json!({ "playerName": name })).unwrap_err();
        assert!(
            refused.contains("playerName") && !refused.contains(name),
            "{refused}"
        );
    }
    rig.set(json!({ "playerName": "Zoë 山田" })).unwrap();
}
