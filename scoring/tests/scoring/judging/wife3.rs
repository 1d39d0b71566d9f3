//! Etterna, by its `wife3` function and `Player`.

use super::*;

fn lift(time_ms: f64) -> Note {
    Note::new(NoteKind::Lift, 0, time_ms)
}

/// The points that `notes` earn. Five perfect taps follow them, to keep the sum above zero.
fn points(judgement: &str, notes: &[Note], strokes: &[(f64, f64)]) -> f64 {
    let later = [11.0, 12.0, 13.0, 14.0, 15.0].map(|second| second * 1000.0);
    let case = Case::new(judgement, &[notes, &later.map(tap)].concat());
    let score = case.play(&[strokes, &later.map(press)].concat()).score;
    score.accuracy / 100.0 * 2.0 * f64::from(case.chart.metrics().notes) - 10.0
}

/// `wife3` in `RageUtil.h`, worked out with the exact error function, in Python.
#[test]
fn points_follow_the_curve_at_every_judge() {
    for (judge, offset, expected) in [
        (4, 5.0, 2.0),
        (4, 5.1, 1.99962),
        (4, 22.5, 1.98379),
        (4, 45.0, 1.57447),
        (4, 65.0, 0.0),
        (4, 90.0, -1.19565),
        (4, 135.0, -3.34783),
        (4, 180.0, -5.5),
        (4, 181.0, -5.5),
        (5, 30.0, 1.89013),
        (6, 30.0, 1.73126),
        (7, 22.5, 1.81873),
        (7, 45.0, -0.68021),
        (7, 120.0, -5.5),
        (8, 20.0, 1.53013),
        (9, 1.0, 2.0),
        (9, 10.0, 1.90149),
        (9, 30.0, -3.5073),
    ] {
        for time in [START - offset, START + offset] {
            assert_near(
                points(&format!("wife3-j{judge}"), &[tap(START)], &[press(time)]),
                expected,
            );
        }
    }
}

/// `Player::GetWindowSeconds` and `Player::Step`
#[test]
fn windows_scale_with_the_judge_but_bad_always_reaches_180_ms() {
    let windows = |id, windows: &[f64]| Case::new(id, &[tap(START)]).check_windows(windows, 0.001);
    windows("wife3-j4", &[22.5, 45.0, 90.0, 135.0, 180.0]);
    windows("wife3-j7", &[11.25, 22.5, 45.0, 67.5, 180.0]);
    windows("wife3-j9", &[4.5, 9.0, 18.0, 27.0, 180.0]);
    Case::new("wife3-j4", &[tap(START)]).check(&[press(819.0), press(START)], "Marvelous");
}

/// `Player::Step`
#[test]
fn offsets_are_in_real_time() {
    let mut case = Case::new("wife3-j4", &[tap(START)]);
    case.info.rate = 2.0;
    case.check_windows(&[45.0, 90.0], 0.001);
    assert_near(case.play(&[press(1090.0)]).score.accuracy / 50.0, 1.57447);
}

/// `Player::GetClosestNote`
#[test]
fn a_press_goes_to_the_nearest_note_and_a_tie_to_the_later() {
    let case = Case::new("wife3-j4", &[tap(START), tap(1100.0)]);
    case.check(&[press(1049.0), press(1100.0)], "Great Marvelous");
    case.check(&[press(1050.0), press(1100.0)], "Great Good");
}

/// `Player::HandleTapRowScore`
#[test]
fn good_breaks_the_combo() {
    let case = Case::new("wife3-j4", &[tap(START), tap(2000.0), tap(3000.0)]);
    assert_eq!(
        case.play(&[START, 2090.0, 3000.0].map(press))
            .score
            .max_combo,
        3
    );
    assert_eq!(
        case.play(&[START, 2091.0, 3000.0].map(press))
            .score
            .max_combo,
        1
    );
}

/// `Player::UpdateHoldNotes`
#[test]
fn a_hold_survives_250_ms_without_its_key() {
    let points = |strokes: &[_]| points("wife3-j4", &[hold(START, 3000.0)], strokes);
    assert_near(points(&[(START, 2750.0)]), 2.0);
    assert_near(points(&[(START, 2749.0)]), 2.0 - 4.5);
    assert_near(points(&[(START, 1500.0), (1749.0, 9000.0)]), 2.0);
    assert_near(points(&[(START, 1500.0), (1751.0, 3000.0)]), 2.0 - 4.5);
    assert_near(points(&[]), -5.5 - 4.5);
}

/// `Player::UpdateHoldNotes` and `Player::Step`
#[test]
fn a_roll_needs_a_press_every_500_ms() {
    let roll = Note {
        kind: NoteKind::Roll,
        ..hold(START, 1900.0)
    };
    assert_near(
        points("wife3-j4", &[roll], &[START, 1499.0].map(press)),
        2.0,
    );
    assert_near(
        points("wife3-j4", &[roll], &[START, 1501.0].map(press)),
        2.0 - 4.5,
    );
    assert_near(points("wife3-j4", &[roll], &[(START, 1900.0)]), 2.0 - 4.5);
}

/// `Player::GetWindowSeconds`
#[test]
fn the_grace_of_holds_and_rolls_is_the_same_at_every_judge() {
    let roll = Note {
        kind: NoteKind::Roll,
        ..hold(START, 1999.0)
    };
    for judge in ["wife3-j4", "wife3-j7", "wife3-j9"] {
        assert_near(points(judge, &[roll], &[START, 1500.0].map(press)), 2.0);
        assert_near(
            points(judge, &[hold(START, 3000.0)], &[(START, 2750.0)]),
            2.0,
        );
    }
}

/// `Player::Step`
#[test]
fn during_a_hold_a_press_reaches_a_tap_only_135_ms_ahead() {
    let case = Case::new("wife3-j4", &[hold(START, 2000.0), tap(2050.0)]);
    case.check(
        &[(START, 1900.0), press(1914.0), press(2050.0)],
        "Marvelous Marvelous",
    );
    case.check(
        &[(START, 1900.0), press(1915.0), press(2050.0)],
        "Marvelous Good",
    );
}

/// `Player::UpdateHoldsAndRolls`, which sets `lastHoldHeadsSeconds` for any hold that has started
#[test]
fn that_limit_lasts_to_the_end_of_a_hold_that_was_dropped_or_missed() {
    let case = Case::new("wife3-j4", &[hold(START, 2000.0), tap(2150.0)]);
    case.check(&[START, 1999.0, 2150.0].map(press), "Marvelous Marvelous");
    case.check(&[1999.0, 2150.0].map(press), "Miss Marvelous");
    case.check(&[2000.0, 2150.0].map(press), "Miss Bad");
}

/// `Player::Step`
#[test]
fn during_a_hold_a_press_reaches_the_next_hold_from_180_ms() {
    let case = Case::new("wife3-j4", &[hold(START, 1500.0), hold(1540.0, 2000.0)]);
    let score = case.play(&[(START, 1450.0), (1498.0, 2000.0)]).score;
    assert_eq!((&score.counts[..2], score.dropped_holds), (&[1, 1][..], 0));
    assert_eq!(score.accuracy.round(), 92.0);
    case.check(&[(START, 1300.0), (1360.0, 2000.0)], "Marvelous Bad");
}

/// `Player::Step` and `Player::CrossedRows`
#[test]
fn a_mine_goes_off_within_75_ms_of_a_press_or_under_a_held_key() {
    let points = |strokes: &[_]| points("wife3-j9", &[mine(START)], strokes);
    assert_near(points(&[press(925.0)]), -7.0);
    assert_near(points(&[press(924.0)]), 0.0);
    assert_near(points(&[press(1075.0)]), -7.0);
    assert_near(points(&[press(1076.0)]), 0.0);
    assert_near(points(&[(500.0, 1001.0)]), -7.0);
    assert_near(points(&[(950.0, 1001.0), press(1010.0)]), -7.0);
}

/// `Player::GetClosestNote`
#[test]
fn a_passed_mine_gives_way_to_a_note_ahead_and_hides_those_behind() {
    let mines_hit = |next_ms| {
        let case = Case::new("wife3-j4", &[mine(START), tap(next_ms)]);
        case.play(&[press(1010.0)]).score.mines_hit
    };
    // The game looks 180 ms and a beat ahead, and a beat here is a second.
    assert_eq!([1100.0, 2190.0, 2191.0].map(mines_hit), [0, 0, 1]);
    let case = Case::new("wife3-j4", &[tap(START), mine(1020.0), tap(1150.0)]);
    case.check(&[press(1030.0)], "Good Miss");
}

/// `Player::Step`
#[test]
fn a_lift_times_the_release() {
    let case = Case::new("wife3-j4", &[lift(START)]);
    case.check(&[(500.0, 1030.0)], "Perfect");
    case.check(&[(START, 1500.0)], "Miss");
}

/// `Player::GetClosestNoteDirectional`, which does not ask whether the key went down or up
#[test]
fn a_nearer_lift_or_tap_takes_the_other_ones_turn() {
    let case = Case::new("wife3-j4", &[tap(START), lift(1100.0)]);
    case.check(&[(1060.0, 1100.0)], "Marvelous Miss");
    let case = Case::new("wife3-j4", &[lift(START), tap(1100.0)]);
    case.check(&[(500.0, 1060.0), (1100.0, 1500.0)], "Marvelous Miss");
}

/// `Player::SetHoldJudgment`
#[test]
fn a_hold_costs_its_points_when_it_runs_out_or_a_missed_one_ends() {
    let case = Case::new("wife3-j4", &[hold(START, 3000.0)]);
    assert_eq!(case.play(&[(START, 1500.0)]).end_ms(), Some(1750.0));
    assert_eq!(case.play(&[]).end_ms(), Some(3000.0));
}
