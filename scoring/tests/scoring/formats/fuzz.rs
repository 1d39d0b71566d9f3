//! Seeded mutations of each sample: whatever is read must be usable, and nothing may panic.
//!
//! `OUTRIGGER_FUZZ_ROUNDS` sets the number of mutants of each sample.

use std::panic::catch_unwind;

use fastrand::Rng;
use outrigger_scoring::synthetic::{Bot, ChartPlan};
use outrigger_scoring::{Calculator, Judgement, PackedReplay, Scorer};

use super::samples::{CHARTS, FRAMES, OSU, Osr, PLAY, Qr, zip};
use super::*;

const NUMBERS: &str = "0 -0 -1 18 19 255 256 0.0001 1e-320 1e308 -1e308 NaN inf .inf .nan 86400000 -86400000 \
                       2147483647 -2147483648 99999999999999999999 -12345";
const MARKS: &str = "\n|\r|,|;|:|#|=|\\|//|[|]|{|}|&a |*a|- |\"|潮|\u{feff}|\0|[HitObjects]\n|#NOTEDATA:;|#NOTES:|\
                     #WARPS:0=4;|#STOPS:-1=-9;|#DELAYS:0=1;|#VERSION:0.5;|#BPMS:1=-9;";

#[test]
fn text_files() {
    for (name, text) in CHARTS.into_iter().chain([("a.orplay", PLAY)]) {
        fuzz(text.as_bytes(), |mutant| read_and_use(name, mutant));
    }
}

#[test]
fn binary_files() {
    fuzz(&Osr::STABLE.bytes(), |mutant| read_and_use("a.osr", mutant));
    fuzz(&Osr::LAZER.bytes(), |mutant| read_and_use("a.osr", mutant));
    fuzz(&Qr::PLAIN.bytes(), |mutant| read_and_use("a.qr", mutant));
    fuzz(&zip(&[("a.osu", OSU.as_bytes())]), |mutant| {
        read_and_use("a.osz", mutant)
    });
}

#[test]
fn text_inside_a_replay() {
    fuzz(FRAMES.as_bytes(), |frames| {
        read_and_use(
            "a.osr",
            &Osr {
                frames,
                ..Osr::STABLE
            }
            .bytes(),
        )
    });
    fuzz(Osr::LAZER.score, |score| {
        read_and_use(
            "a.osr",
            &Osr {
                score,
                ..Osr::LAZER
            }
            .bytes(),
        )
    });
}

#[test]
fn stored_forms() {
    let chart = small_chart();
    fuzz(&chart.pack(), |mutant| {
        Chart::unpack(mutant).map(use_chart).is_ok()
    });
    let stored = Bot::new("Bot", 20.0, 1).play(&chart).pack().unwrap();
    fuzz(&stored, |mutant| {
        PackedReplay::read(mutant)
            .map(|replay| judge(&chart, &replay))
            .is_ok()
    });
}

/// `read` says whether the mutant was accepted.
fn fuzz(sample: &[u8], read: impl Fn(&[u8]) -> bool + std::panic::RefUnwindSafe) {
    let rounds =
        std::env::var("OUTRIGGER_FUZZ_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let mut mutant = sample.to_vec();
        for _ in 0..rng.u8(1..4) {
            mutate(&mut mutant, &mut rng);
        }
        let outcome = catch_unwind(|| read(&mutant));
        accepted +=
            u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", mutant.escape_ascii())));
    }
    assert!(
        0 < accepted && accepted < rounds,
        "{accepted} of {rounds} mutants were accepted"
    );
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let start = rng.usize(..=bytes.len());
    let end = bytes.len().min(start + rng.usize(..24));
    let (range, new): (_, Vec<u8>) = match rng.u8(..8) {
        0 => (start..end, Vec::new()),
        1 => (start..start, bytes[start..end].repeat(rng.usize(1..4))),
        2 => (start..end.min(start + 1), vec![rng.u8(..)]),
        3 => (
            start..end.min(start + 1),
            vec![rng.choice(*b"01234MLF").unwrap()],
        ),
        4 => (start..start, pick(MARKS, '|', rng)),
        _ => {
            let start = start
                + bytes[start..]
                    .iter()
                    .take_while(|byte| !byte.is_ascii_digit())
                    .count();
            let digits = bytes[start..]
                .iter()
                .take_while(|byte| b"0123456789.".contains(byte));
            (start..start + digits.count(), pick(NUMBERS, ' ', rng))
        }
    };
    bytes.splice(range, new);
}

fn pick(list: &str, separator: char, rng: &mut Rng) -> Vec<u8> {
    rng.choice(list.split(separator).collect::<Vec<_>>())
        .unwrap()
        .into()
}

fn read_and_use(name: &str, bytes: &[u8]) -> bool {
    match formats::read(name, bytes) {
        Ok(Contents::Charts(charts)) => {
            for (_, entry) in charts.iter() {
                use_chart(entry.chart.clone());
            }
            return charts.refused.is_empty();
        }
        Ok(Contents::Replay(replay)) => judge(
            &small_chart(),
            &PackedReplay::read(&replay.pack().unwrap()).unwrap(),
        ),
        Err(error) => {
            let message = error.to_string();
            assert!(
                message.starts_with(name) && message.len() < 1000,
                "{message}"
            );
            return false;
        }
    }
    true
}

fn small_chart() -> Chart {
    ChartPlan {
        notes: 12,
        hold_ratio: 0.5,
        ..ChartPlan::default()
    }
    .generate()
}

fn use_chart(chart: Chart) {
    assert_eq!(Chart::unpack(&chart.pack()).unwrap(), chart);
    let metrics = chart.metrics();
    assert!(
        metrics.bpm.is_finite() && metrics.average_nps.is_finite(),
        "{metrics:?}"
    );
    let packed = Bot::new("Bot", 20.0, 1)
        .play(&small_chart())
        .pack()
        .unwrap();
    judge(&chart, &PackedReplay::read(&packed).unwrap());
}

fn judge(chart: &Chart, replay: &PackedReplay) {
    // Stars take time in proportion to the length, which is too slow for hours in a debug build.
    let calculator = (chart.metrics().duration_ms < 1e5).then_some(Calculator::Osu);
    for id in ["osu-v1", "osu-v2", "osu-lazer", "wife3-j4", "quaver"] {
        let calculator = calculator.filter(|_| id == "osu-v1");
        if let Ok(score) =
            Scorer::new(chart.clone(), Judgement::built_in(id).unwrap(), calculator).score(replay)
        {
            assert!(
                (0.0..=100.0).contains(&score.accuracy)
                    && score.performance.is_none_or(f64::is_finite),
                "{score:?}"
            );
        }
    }
}
