//! Stars and pp, by rosu-pp.

use outrigger_rules::{Calculator, Judgement};
use rosu_pp::Beatmap;
use rosu_pp::mania::{Mania, ManiaDifficultyAttributes, ManiaPerformance, ManiaScoreState};
use rosu_pp::model::hit_object::{HitObject, HitObjectKind, HoldNote, Pos};
use rosu_pp::model::mode::GameMode;

use super::{PerformanceError, cannot_rate};
use crate::{Chart, Note, OwnRules, Score};

/// osu!'s bits for the mods that change pp.
const NO_FAIL: u32 = 1;
const EASY: u32 = 2;
const PLAYFIELD_WIDTH: f32 = 512.0;

pub(super) struct Stars(ManiaDifficultyAttributes);

impl Stars {
    pub fn new(chart: &Chart, rate: f64) -> Result<Self, PerformanceError> {
        let map = Beatmap {
            mode: GameMode::Mania,
            cs: chart.keys.into(),
            od: chart.overall_difficulty as f32,
            hit_objects: chart
                .playable_notes()
                .map(|note| hit_object(note, chart.keys))
                .collect(),
            ..Beatmap::default()
        };
        // Charts made to stall the calculator are refused by its own test.
        map.check_suspicion()
            .map_err(|reason| cannot_rate(Calculator::Osu, reason))?;
        let attributes = rosu_pp::Difficulty::new()
            .clock_rate(rate)
            .calculate_for_mode::<Mania>(&map);
        attributes
            .map(Self)
            .map_err(|reason| cannot_rate(Calculator::Osu, reason))
    }

    pub fn value(&self) -> f64 {
        self.0.stars
    }

    /// The accuracy is read as lazer's, the only one of osu!'s that tells MAX from 300, as pp does.
    pub fn pp_for_accuracy(&self, accuracy: f64) -> Result<f64, PerformanceError> {
        pp(ManiaPerformance::new(self.0.clone())
            .lazer(true)
            .accuracy(accuracy))
    }

    pub fn pp_for_counts(
        &self,
        score: &Score,
        judgement: &Judgement,
        own_rules: Option<&OwnRules>,
    ) -> Result<f64, PerformanceError> {
        let [n320, n300, n200, n100, n50, misses, ..] = score.counts;
        let mods = own_rules.map_or(0, |rules| {
            NO_FAIL * u32::from(rules.no_fail) + EASY * u32::from(rules.easy)
        });
        let state = ManiaScoreState {
            n320,
            n300,
            n200,
            n100,
            n50,
            misses,
        };
        pp(ManiaPerformance::new(self.0.clone())
            .lazer(judgement.counts_tails())
            .mods(mods)
            .state(state))
    }
}

fn pp(play: ManiaPerformance) -> Result<f64, PerformanceError> {
    let attributes = play
        .calculate()
        .map_err(|reason| cannot_rate(Calculator::Osu, reason))?;
    Ok(attributes.pp)
}

fn hit_object(note: &Note, keys: u8) -> HitObject {
    let x = (f32::from(note.column) + 0.5) * PLAYFIELD_WIDTH / f32::from(keys);
    let kind = match note.kind.is_long() {
        true => HitObjectKind::Hold(HoldNote {
            duration: note.end_ms - note.time_ms,
        }),
        false => HitObjectKind::Circle,
    };
    HitObject {
        pos: Pos::new(x, 0.0),
        start_time: note.time_ms,
        kind,
    }
}
