//! MSD and SSR, by MinaCalc.

use std::collections::HashMap;

use minacalc_rs::{Calc, CalcMode, Note as Row, SkillsetScores};
use outrigger_rules::Calculator;

use super::{PerformanceError, cannot_rate};
use crate::Chart;

/// The score that an MSD describes.
const MSD_GOAL: f32 = 0.93;
/// No better score earns a higher SSR.
const HIGHEST_GOAL: f32 = 0.965;

pub(super) struct Msd {
    rows: Vec<Row>,
    keys: u32,
    rate: f32,
    skillsets: SkillsetScores,
    /// By the bits of the goal. MinaCalc solves the whole chart again for each.
    ssr_by_goal: HashMap<u32, f64>,
}

impl Msd {
    pub fn new(chart: &Chart, rate: f64) -> Result<Self, PerformanceError> {
        let (rows, keys, rate) = (rows(chart), chart.keys.into(), rate as f32);
        let skillsets = calculate(&rows, keys, rate, MSD_GOAL, CalcMode::Msd)?;
        // MinaCalc gives up on a chart by rating it zero.
        if skillsets.overall == 0.0 {
            let reason = "it has one row, over 100 rows a second, or lasts over 13 hours";
            return Err(cannot_rate(Calculator::Etterna, reason));
        }
        Ok(Self {
            rows,
            keys,
            rate,
            skillsets,
            ssr_by_goal: HashMap::new(),
        })
    }

    pub fn skillsets(&self) -> Vec<f64> {
        let SkillsetScores {
            overall,
            stream,
            jumpstream,
            handstream,
            stamina,
            jackspeed,
            chordjack,
            technical,
        } = self.skillsets;
        [
            overall, stream, jumpstream, handstream, stamina, jackspeed, chordjack, technical,
        ]
        .map(f64::from)
        .into()
    }

    pub fn ssr(&mut self, accuracy: f64) -> Result<f64, PerformanceError> {
        let goal = ((accuracy / 100.0) as f32).min(HIGHEST_GOAL);
        if let Some(&ssr) = self.ssr_by_goal.get(&goal.to_bits()) {
            return Ok(ssr);
        }
        let ssr = calculate(&self.rows, self.keys, self.rate, goal, CalcMode::Ssr)?
            .overall
            .into();
        self.ssr_by_goal.insert(goal.to_bits(), ssr);
        Ok(ssr)
    }
}

/// The columns pressed at each moment, in seconds from the first note.
fn rows(chart: &Chart) -> Vec<Row> {
    let first_ms = chart
        .playable_notes()
        .next()
        .map_or(0.0, |note| note.time_ms);
    let mut rows: Vec<Row> = Vec::new();
    for note in chart.playable_notes() {
        let (row_time, column) = (
            ((note.time_ms - first_ms) / 1000.0) as f32,
            1 << note.column,
        );
        match rows.last_mut() {
            Some(row) if row.row_time == row_time => row.notes |= column,
            _ => rows.push(Row {
                notes: column,
                row_time,
            }),
        }
    }
    rows
}

fn calculate(
    rows: &[Row],
    keys: u32,
    rate: f32,
    goal: f32,
    mode: CalcMode,
) -> Result<SkillsetScores, PerformanceError> {
    // A calculator that is used again reads what a longer chart left in its buffers.
    Calc::new()
        .and_then(|calc| calc.calc_at_rate(rows, rate, goal, keys, mode))
        .map_err(|reason| cannot_rate(Calculator::Etterna, reason))
}
