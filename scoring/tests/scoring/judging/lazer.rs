//! osu!lazer, by its `ManiaHitWindows`, `DrawableHoldNote` and `OrderedHitPolicy`.

use super::*;

#[test]
fn windows_are_floored_plus_a_half_on_both_sides() {
    let mut case = Case::new("osu-lazer", &[tap(START)]);
    case.check_windows(&[19.5, 49.5, 82.5, 112.5, 136.5], 0.001);
    case.check(&[press(827.0), press(START)], "Miss");
    case.check(&[press(826.0), press(START)], "Perfect");
    case.chart.overall_difficulty = 0.0;
    assert_eq!(case.windows(), [22.5, 64.5, 97.5, 127.5, 151.5, 188.5]);
    case.chart.overall_difficulty = 10.0;
    assert_eq!(case.windows(), [13.5, 34.5, 67.5, 97.5, 121.5, 158.5]);
    case.info.rate = 1.5;
    case.check_windows(&[20.5, 51.5, 100.5, 145.5, 181.5], 0.001);
}

#[test]
fn classic_fixes_the_best_window() {
    Case::under(Judgement::lazer_classic().clone(), &[tap(START)])
        .check_windows(&[16.5, 49.5], 0.001);
}

#[test]
fn a_note_gives_way_when_the_next_one_starts() {
    let case = Case::new("osu-lazer", &[tap(START), tap(1100.0)]);
    case.check(&[press(1099.0)], "Ok Miss");
    case.check(&[press(1100.0)], "Miss Perfect");
    case.check(&[press(950.0), press(999.0)], "Good Ok");
}

#[test]
fn a_release_has_windows_half_as_wide_again() {
    let case = Case::new("osu-lazer", &[hold(START, 2000.0)]);
    for (offset, tail) in [
        (29.25, "Perfect"),
        (29.26, "Great"),
        (-74.25, "Great"),
        (-74.26, "Good"),
        (204.75, "Meh"),
        (204.76, "Miss"),
        (-204.75, "Meh"),
    ] {
        case.check(&[(START, 2000.0 + offset)], &format!("Perfect {tail}"));
    }
    // Inside the Miss window a release is final; before it, the hold can be taken again.
    case.check(&[(START, 1740.0), (1800.0, 2000.0)], "Perfect Miss");
    case.check(&[(START, 1739.0), (1800.0, 2000.0)], "Perfect Meh");
}

/// The expected tiers are those that lazer's `TestSceneHoldNoteInput` asserts.
#[test]
fn holds_end_as_in_lazers_own_tests() {
    let long = hold(1500.0, 4000.0);
    let case = Case::new("osu-lazer", &[long]);
    case.check(&[], "Miss Miss");
    case.check(&[(1500.0, 4000.0)], "Perfect Perfect");
    case.check(&[(1500.0, 5250.0)], "Perfect Miss");
    case.check(&[(250.0, 4000.0)], "Miss Miss");
    case.check(&[(250.0, 260.0), (1500.0, 4000.0)], "Perfect Perfect");
    case.check(&[(1500.0, 1510.0)], "Perfect Miss");
    case.check(&[(1500.0, 1510.0), (2500.0, 5250.0)], "Perfect Miss");
    case.check(&[(1500.0, 1510.0), (2500.0, 4000.0)], "Perfect Meh");
    case.check(&[(2500.0, 4000.0)], "Miss Meh");
    case.check(&[(4000.0, 4010.0)], "Miss Meh");
    assert_eq!(
        case.play(&[(1500.0, 1501.0), (1502.0, 4000.0)])
            .score
            .max_combo,
        1
    );

    let then_tap = Case::new("osu-lazer", &[long, tap(4050.0)]);
    then_tap.check(&[(3990.0, 4000.0)], "Miss Miss Good");
    then_tap.check(&[(4010.0, 4020.0)], "Miss Miss Great");
    let short = Case::new("osu-lazer", &[hold(1500.0, 1550.0), tap(1560.0)]);
    short.check(&[(1550.0, 1560.0)], "Good Perfect Miss");
}

/// `LegacyScoreEncoder` rounds each frame, and `DrawableHoldNoteTail` divides the offset by 1.5
/// after the half was added. So lazer's own playback loses this Perfect too.
#[test]
fn a_release_that_was_rounded_past_its_window_stays_there() {
    let mut case = Case::new("osu-lazer", &[hold(START, 2000.0)]);
    case.chart.overall_difficulty = 8.0;
    case.check(&[(START, 2024.6)], "Perfect Perfect");
    case.check(&[(START, 2025.0)], "Perfect Great");
}
