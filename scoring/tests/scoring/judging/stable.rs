//! osu!stable. At overall difficulty 5 its windows are 16, 49, 82, 112, 136 and 173 ms.

use outrigger_scoring::{Header, Modifier, OwnRules};

use super::*;

#[test]
fn a_tap_is_graded_by_whole_milliseconds_and_has_no_late_50() {
    let case = Case::new("osu-v1", &[tap(START)]);
    case.check_windows(&[16.0, 49.0, 82.0], 1.0);
    case.check_presses(&[
        (-112.0, "100"),
        (-113.0, "50"),
        (-136.0, "50"),
        (-137.0, "Miss"),
    ]);
    case.check_presses(&[
        (111.0, "100"),
        (112.0, "Miss"),
        (16.4, "MAX"),
        (16.6, "300"),
    ]);
}

#[test]
fn a_press_uses_a_note_up_only_inside_the_miss_window() {
    let case = Case::new("osu-v1", &[tap(START)]);
    case.check(&[press(827.0), press(START)], "Miss");
    case.check(&[press(826.0), press(START)], "MAX");
}

#[test]
fn a_press_goes_to_the_earliest_note_once_the_last_one_has_passed() {
    let case = Case::new("osu-v1", &[tap(START), tap(1100.0)]);
    case.check(&[press(1100.0)], "100 Miss");
    case.check(&[press(950.0), press(999.0), press(1100.0)], "200 MAX");
    case.check(&[press(950.0), press(START), press(1100.0)], "200 100");
}

#[test]
fn windows_are_floored_once_after_every_factor() {
    let mut case = Case::new("osu-v1", &[tap(START)]);
    case.info.own_rules.hard_rock = true;
    assert_eq!(case.windows(), [11.0, 35.0, 58.0, 80.0, 97.0, 123.0]);
    case.info.rate = 1.5;
    case.check_windows(&[17.0, 52.0, 87.0], 1.0);
    (
        case.info.own_rules.hard_rock,
        case.info.own_rules.easy,
        case.info.rate,
    ) = (false, true, 0.75);
    case.check_windows(&[16.0, 51.0, 86.0], 1.0);
}

#[test]
fn a_hold_is_one_judgement_from_both_ends() {
    let case = Case::new("osu-v1", &[hold(START, 2000.0)]);
    for (down, up, tier) in [
        (1019.0, 2019.0, "MAX"),
        (1020.0, 2000.0, "300"),
        (1000.0, 2039.0, "300"),
        (947.0, 1946.0, "300"),
        (946.0, 2000.0, "200"),
        (1082.0, 2083.0, "100"),
        (1113.0, 2000.0, "50"),
        (863.0, 2000.0, "50"),
        (1000.0, 1864.0, "200"),
        (1000.0, 1863.0, "Miss"),
        (1000.0, 9000.0, "200"),
    ] {
        case.check(&[(down, up)], tier);
    }
}

#[test]
fn a_broken_hold_can_be_taken_again_for_a_200_at_best() {
    let case = Case::new("osu-v1", &[hold(START, 2000.0)]);
    case.check(&[(990.0, 995.0), (START, 2000.0)], "200");
    case.check(&[(1500.0, 2000.0)], "50");
}

#[test]
fn an_untouched_short_hold_is_missed_in_time_for_the_next_note() {
    let case = Case::new("osu-v1", &[hold(START, 1100.0), tap(1150.0)]);
    case.check(&[press(1136.0)], "Miss MAX");
    case.check(&[press(1135.0)], "50 Miss");
}

#[test]
fn a_slow_game_misses_that_hold_up_to_a_frame_later() {
    let mut case = Case::new("osu-v1", &[hold(START, 1100.0), tap(1150.0)]);
    case.info.frame_ms = Some(8);
    case.check(&[press(1143.0)], "Miss MAX");
    case.check(&[press(1142.0)], "50 Miss");
}

#[test]
fn a_held_hold_adds_to_the_combo_every_100_ms() {
    let case = Case::new("osu-v1", &[hold(START, 1550.0)]);
    assert_eq!(case.play(&[(START, 1550.0)]).score.max_combo, 6);
    assert_eq!(
        case.play(&[(START, 1250.0), (1300.0, 1550.0)])
            .score
            .max_combo,
        3
    );
}

#[test]
fn score_v2_counts_both_ends_and_tells_max_from_300() {
    let case = Case::new("osu-v2", &[hold(START, 2000.0)]);
    case.check(&[(1019.0, 2028.0)], "MAX MAX");
    case.check(&[(1020.0, 2029.0)], "300 300");
    case.check(&[(START, 2168.0)], "MAX Miss");
    case.check(&[(START, 1200.0), (1300.0, 2000.0)], "MAX 50");
    assert_near(
        case.play(&[(START, 2029.0)]).score.accuracy,
        100.0 * 605.0 / 610.0,
    );
    let v1 = Case::new("osu-v1", &[tap(START)]);
    assert_eq!(v1.play(&[press(1040.0)]).score.accuracy, 100.0);
}

#[test]
fn easy_and_double_time_multiply_before_the_floor() {
    let mut case = Case::new("osu-v1", &[tap(START)]);
    (case.info.own_rules.easy, case.info.rate) = (true, 1.5);
    case.check_windows(&[33.0, 102.0, 172.0], 1.0);
    case.check_presses(&[
        (234.0, "100"),
        (235.0, "Miss"),
        (-285.0, "50"),
        (-286.0, "Miss"),
    ]);
    case.check(&[press(START - 363.0), press(START)], "Miss");
    case.check(&[press(START - 364.0), press(START)], "MAX");
}

#[test]
fn a_play_whose_header_counts_too_few_judgements_does_not_rank() {
    let Case {
        chart, judgement, ..
    } = Case::new("osu-v1", &[tap(0.0), tap(500.0), hold(START, 2000.0)]);
    let mut scorer = Scorer::new(chart, &judgement, None);
    for (rules, modifiers, counted, ranks) in [
        ("osu-v1", vec![], 0, true),
        ("osu-v1", vec![], 2, false),
        ("osu-v1", vec![], 3, true),
        ("osu-v2", vec![], 3, false),
        ("osu-v2", vec![], 4, true),
        ("quaver", vec![], 3, false),
        ("quaver", vec![Modifier::holds_to_taps()], 3, true),
    ] {
        let header = Header {
            counts: [counted / 2, 0, 0, 0, 0, counted - counted / 2],
            ..Header::default()
        };
        let info = PlayInfo {
            own_rules: OwnRules::new(rules),
            header: Some(header),
            modifiers,
            ..PlayInfo::default()
        };
        assert_eq!(scorer.ranks(&info), ranks, "{counted} under {rules}");
    }
}
