//! Each judgement at the edges of its rules, in one column.

mod custom;
mod lazer;
mod quaver;
mod stable;
mod wife3;

use outrigger_scoring::{
    Chart, Judgement, KeyEdge, Metadata, Note, NoteKind, PackedReplay, PlayInfo, Playback, Replay,
    Scorer,
};

/// When the first note of most cases starts.
const START: f64 = 1000.0;

/// A chart under some rules, to be played in many ways.
struct Case {
    judgement: Judgement,
    chart: Chart,
    info: PlayInfo,
}

impl Case {
    /// At overall difficulty 5.
    fn new(judgement: &str, notes: &[Note]) -> Self {
        Self::under(Judgement::built_in(judgement).unwrap().clone(), notes)
    }

    fn under(judgement: Judgement, notes: &[Note]) -> Self {
        let chart = Chart {
            metadata: Metadata::default(),
            keys: 1,
            overall_difficulty: 5.0,
            notes: notes.to_vec(),
            tempos: Vec::new(),
        };
        Self {
            judgement,
            chart: chart.checked().unwrap(),
            info: PlayInfo::default(),
        }
    }

    /// Plays strokes, each a press and its release.
    fn play(&self, strokes: &[(f64, f64)]) -> Playback {
        let edges = strokes
            .iter()
            .flat_map(|&(down, up)| [(down, true), (up, false)]);
        let replay = Replay {
            info: self.info.clone(),
            edges: edges
                .map(|(time_ms, down)| KeyEdge {
                    time_ms,
                    column: 0,
                    down,
                })
                .collect(),
        };
        let packed = replay.pack().unwrap();
        let scorer = Scorer::new(self.chart.clone(), &self.judgement, None);
        let mut scorer = scorer.with_own_rules(&self.info.own_rules);
        scorer
            .playback(&PackedReplay::read(&packed).unwrap())
            .unwrap()
    }

    /// `expected` names the tiers in order of time, between spaces.
    #[track_caller]
    fn check(&self, strokes: &[(f64, f64)], expected: &str) {
        let name = |tier: u8| self.judgement.tiers()[usize::from(tier)].name.as_str();
        let tiers: Vec<_> = self
            .play(strokes)
            .hits
            .iter()
            .map(|hit| name(hit.tier))
            .collect();
        assert_eq!(tiers.join(" "), expected, "for {strokes:?}");
    }

    /// Checks one short press at each offset from `START`.
    #[track_caller]
    fn check_presses(&self, expected: &[(f64, &str)]) {
        for &(offset, tier) in expected {
            self.check(&[press(START + offset)], tier);
        }
    }

    /// Checks that each window ends exactly there, early and late, and the next tier follows.
    #[track_caller]
    fn check_windows(&self, windows: &[f64], step: f64) {
        for (&window, tiers) in windows.iter().zip(self.judgement.tiers().windows(2)) {
            for side in [-1.0, 1.0] {
                self.check_presses(&[
                    (side * window, &tiers[0].name),
                    (side * (window + step), &tiers[1].name),
                ]);
            }
        }
    }

    fn windows(&self) -> Vec<f64> {
        self.play(&[])
            .windows
            .iter()
            .map(|window| window.window_ms)
            .collect()
    }
}

fn tap(time_ms: f64) -> Note {
    Note::tap(0, time_ms)
}

fn hold(time_ms: f64, end_ms: f64) -> Note {
    Note::hold(0, time_ms, end_ms)
}

fn mine(time_ms: f64) -> Note {
    Note::new(NoteKind::Mine, 0, time_ms)
}

fn press(time_ms: f64) -> (f64, f64) {
    (time_ms, time_ms + 1.0)
}

#[track_caller]
fn assert_near(ours: f64, expected: f64) {
    assert!((ours - expected).abs() < 1e-4, "{ours}, not {expected}");
}
