//! Quaver, by its `ScoreProcessorKeys` and `VirtualReplayPlayer`.

use super::*;

/// `ScoreProcessorKeys.CalculateScore`
#[test]
fn windows_include_their_edge_but_for_the_last_late_one() {
    let mut case = Case::new("quaver", &[tap(START)]);
    case.check_windows(&[18.0, 43.0, 76.0, 106.0], 1.0);
    case.check_presses(&[
        (-127.0, "Okay"),
        (-128.0, "Miss"),
        (126.0, "Okay"),
        (127.0, "Miss"),
    ]);
    case.check(&[press(836.0), press(START)], "Miss");
    case.check(&[press(835.0), press(START)], "Marvelous");
    case.info.rate = 1.5;
    case.check_windows(&[27.0, 64.0], 1.0);
}

/// `VirtualReplayPlayer.GetIndexOfNearestLaneObject`
#[test]
fn a_press_goes_to_the_earliest_note_less_than_127_ms_late() {
    let case = Case::new("quaver", &[tap(START), tap(1127.0)]);
    case.check(&[press(1126.0)], "Okay Miss");
    case.check(&[press(1127.0)], "Miss Marvelous");
}

/// `ScoreProcessorKeys.CalculateScore` and `VirtualReplayPlayer.HandleMissedLongNoteReleases`
#[test]
fn a_release_is_final_and_never_okay() {
    let case = Case::new("quaver", &[hold(START, 2000.0)]);
    for (offset, tail) in [
        (27.0, "Marvelous"),
        (28.0, "Perfect"),
        (-64.0, "Perfect"),
        (-65.0, "Great"),
        (114.0, "Great"),
        (115.0, "Good"),
        (190.0, "Good"),
        (5000.0, "Good"),
        (-190.0, "Good"),
        (-191.0, "Miss"),
    ] {
        case.check(&[(START, 2000.0 + offset)], &format!("Marvelous {tail}"));
    }
    case.check(&[(START, 1100.0), (1200.0, 2000.0)], "Marvelous Miss");
}

/// `VirtualReplayPlayer.HandleMissedHitObjects` and `HandleKeyPressesInFrame`
#[test]
fn a_missed_head_is_two_misses() {
    let case = Case::new("quaver", &[hold(START, 2000.0)]);
    case.check(&[(1127.0, 2000.0)], "Miss Miss");
    case.check(&[(850.0, 2000.0)], "Miss Miss");
}

/// `ScoreProcessorKeys.CalculateAccuracy`
#[test]
fn accuracy_is_the_mean_weight_and_only_a_miss_breaks_the_combo() {
    let notes = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|second| tap(second * 1000.0));
    let case = Case::new("quaver", &notes);
    let score = case
        .play(&[1000.0, 2043.0, 3076.0, 4106.0, 5126.0].map(press))
        .score;
    assert_near(
        score.accuracy,
        (100.0 + 98.25 + 65.0 + 25.0 - 100.0 - 50.0) / 6.0,
    );
    assert_eq!(score.max_combo, 5);
    assert_eq!(case.play(&[]).score.accuracy, 0.0);
}

/// `VirtualReplayPlayer.HandleKeyPressesInFrame`
#[test]
fn a_touched_mine_is_a_miss() {
    let case = Case::new("quaver", &[mine(START)]);
    case.check_presses(&[(17.0, "Miss"), (18.0, ""), (-18.0, "Miss"), (-20.0, "")]);
    case.check(&[(0.0, 2000.0)], "Miss");
}

/// `VirtualReplayPlayer.HandleKeyPressesInFrame`
#[test]
fn a_long_mine_goes_off_once_anywhere_along_it() {
    let long = Note {
        end_ms: 2000.0,
        ..mine(START)
    };
    let case = Case::new("quaver", &[long]);
    case.check_presses(&[(-20.0, ""), (500.0, "Miss"), (1017.0, "Miss"), (1018.0, "")]);
    case.check(&[1200.0, 1800.0].map(press), "Miss");
    let under_wife = Case::new("wife3-j4", &[long]).play(&[press(1500.0)]);
    assert_eq!(under_wife.score.mines_hit, 1);
}
