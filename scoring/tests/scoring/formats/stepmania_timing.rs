//! The timing of `.sm` and `.ssc`, by `NotesLoaderSM.cpp` and `NotesLoaderSSC.cpp`.

use super::*;

const PLAIN: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
const ROWS: &str = "1000\n1000\n1000\n1000\n,1000\n1000\n1000\n1000\n";

fn seconds(name: &str, text: &str) -> Vec<f64> {
    let notes = first_chart(name, text).notes;
    notes.iter().map(|note| note.time_ms / 1000.0).collect()
}

/// The times of a tap on each of eight beats, under these tags.
fn sm(tags: &str) -> Vec<f64> {
    seconds(
        "a.sm",
        &format!("{tags}#NOTES:dance-single::Hard:1::{ROWS};"),
    )
}

fn ssc(song: &str, chart: &str) -> Vec<f64> {
    let text = format!("{song}#NOTEDATA:;#STEPSTYPE:dance-single;{chart}#NOTES:{ROWS};");
    seconds("a.ssc", &text)
}

/// `SMLoader::ProcessBPMsAndStops`
#[test]
fn an_sm_skips_rows_while_a_clock_that_went_back_catches_up() {
    assert_eq!(sm("#BPMS:0=60;#STOPS:2=-2;"), PLAIN[..6]);
    assert_eq!(sm("#BPMS:0=60,2=-60,3=60;"), PLAIN[..6]);
    assert_eq!(sm("#BPMS:0=60,2=10000000,4=60;"), PLAIN[..6]);
    assert_eq!(sm("#BPMS:0=60;#STOPS:2=-2,3=-1;"), PLAIN[..5]);
    // A stop and a negative one on the same row both count.
    assert_eq!(
        sm("#BPMS:0=60;#STOPS:2=1,2.001=-1;"),
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]
    );
    assert_eq!(sm("#BPMS:0=60;#STOPS:-4=1;")[0], 1.0);
}

/// `sm_parser_helper_t`
#[test]
fn an_sm_has_no_warps_or_fakes_and_its_last_list_stands() {
    assert_eq!(sm("#BPMS:0=60;#WARPS:2=2;#FAKES:0=1;"), PLAIN);
    assert_eq!(
        sm("#BPMS:0=60,2=240;#BPMS:0=60;#STOPS:1=1;#FREEZES:;"),
        PLAIN
    );
    assert_eq!(
        sm("#BPMS:0=60;#DELAYS:6=1;#DELAYS:7=1,1=-1;")[5..],
        [5.0, 7.0, 9.0]
    );
}

/// `SSCLoader::ProcessBPMs` and `ProcessStops`
#[test]
fn an_ssc_takes_nothing_negative() {
    assert_eq!(ssc("#BPMS:0=60;#STOPS:1=-1,-4=1;", ""), PLAIN);
    assert_eq!(
        ssc("#BPMS:0=60,2=-60,3=60;#WARPS:1=-1;#FREEZES:1=1;", ""),
        PLAIN
    );
}

/// `SSCLoader::ProcessWarps` and `SetStepsBPMs`
#[test]
fn before_version_0_7_a_warp_gives_its_end_and_a_chart_has_no_timing() {
    assert_eq!(
        ssc("#VERSION:0.7;#BPMS:0=60;#WARPS:2=3,3=1;", ""),
        PLAIN[..5]
    );
    assert_eq!(ssc("#VERSION:0.69;#BPMS:0=60;#WARPS:2=3;", ""), PLAIN[..7]);
    assert_eq!(
        ssc("#VERSION:0.69;#BPMS:0=60;", "#BPMS:0=120;#OFFSET:1;"),
        PLAIN
    );
    assert_eq!(ssc("#BPMS:0=120;", "#BPMS:0=60;"), PLAIN);
}

/// `Steps::GetTimingData` and `TimingData::TidyUpData`
#[test]
fn a_chart_with_any_timing_of_its_own_takes_only_the_offset_from_the_song() {
    let song = "#OFFSET:-1;#BPMS:0=120;#STOPS:0=5;";
    assert_eq!(ssc(song, "#BPMS:0=240;")[..2], [1.0, 1.25]);
    assert_eq!(ssc(song, "#OFFSET:0;#STOPS:7=1;"), PLAIN);
    assert_eq!(ssc(song, "#OFFSET:0;#SCROLLS:0=2;"), PLAIN);
    assert_eq!(ssc(song, "#OFFSET:0;#BPMS:;"), ssc(song, ""));
}

/// `SMLoader::ParseBPMs` and `StringToFloat`
#[test]
fn a_wrong_pair_is_passed_over_and_a_number_ends_where_it_can() {
    for tags in [
        "#BPMS:0=60,2,3=,4=1=2,5=fast,6=0,7=1e99,;",
        "#BPMS:0==60.0.0bpm;#OFFSET:soon;",
        "#BPMS: 0 = 60 :2=240;",
        "#BPMS:;",
        "",
    ] {
        assert_eq!(sm(tags), PLAIN, "{tags}");
        assert_eq!(ssc(tags, ""), PLAIN, "{tags}");
    }
    assert_eq!(sm("#BPMS:0=1.2e2x;")[1], 0.5);
}
