//! What panels can say about a chart.

use std::sync::Arc;

use outrigger_proto::Refusal;
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::v1::{self, ChartMetric, NoteKind};
use prost::Message;

use super::library::{Library, LibraryError, shielded};

/// A density has a point a second, up to this many.
const DENSITY_POINTS: f64 = 128.0;

/// A chart with everything that takes a pass over its notes worked out, away
/// from the bridge.
#[derive(Clone)]
pub struct LoadedChart {
    pub info: v1::ChartInfo,
    pub chart: Arc<v1::Chart>,
    /// Notes that start in each stretch, per second.
    pub note_density: Vec<f64>,
    pub hold_density: Vec<f64>,
}

impl LoadedChart {
    /// Blocks.
    pub fn load(library: &dyn Library, chart_id: u64) -> Result<Self, LibraryError> {
        Ok(Self::new(read_chart(library, chart_id)?))
    }

    pub fn new(chart: v1::Chart) -> Self {
        let info = chart.info.clone().unwrap_or_default();
        let (mut note_density, mut hold_density) = (Vec::new(), Vec::new());
        if let Some(notes) = chart
            .notes
            .as_ref()
            .filter(|notes| !notes.time_ms.is_empty())
        {
            let length_ms = info.duration_ms.max(1000.0);
            let points = (length_ms / 1000.0).round().min(DENSITY_POINTS) as usize;
            let stretch_ms = length_ms / points as f64;
            (note_density, hold_density) = (vec![0.0; points], vec![0.0; points]);
            // A chart's length counts from its first note, not from the song's start.
            let mut first_ms = None;
            let hittable = notes
                .time_ms
                .iter()
                .zip(notes.kind())
                .filter(|&(_, kind)| kind != NoteKind::Mine);
            for (time_ms, kind) in hittable {
                let time_ms = time_ms - *first_ms.get_or_insert(time_ms);
                let point = ((time_ms / stretch_ms) as usize).min(points - 1);
                note_density[point] += 1000.0 / stretch_ms;
                if matches!(kind, NoteKind::Hold | NoteKind::Roll) {
                    hold_density[point] += 1000.0 / stretch_ms;
                }
            }
        }
        Self {
            info,
            chart: Arc::new(chart),
            note_density,
            hold_density,
        }
    }
}

/// Blocks. A chart that mods could not use is the library's fault.
pub fn read_chart(library: &dyn Library, chart_id: u64) -> Result<v1::Chart, LibraryError> {
    let mut chart = shielded(|| library.chart(chart_id))?;
    chart.info.get_or_insert_default().chart_id = chart_id;
    let faulty =
        |refusal| LibraryError::Unavailable(format!("its chart {chart_id} is faulty: {refusal}"));
    check_chart(&chart).map_err(faulty)?;
    Ok(chart)
}

pub fn check_chart(chart: &v1::Chart) -> Result<(), Refusal> {
    let info = chart
        .info
        .as_ref()
        .map(Message::encode_to_vec)
        .unwrap_or_default();
    let checked = MessageSchema::of::<v1::ChartInfo>().check(info.into(), Flow::ToMod);
    checked.map_err(|refusal| refusal.within("info"))?;
    let Some(notes) = &chart.notes else {
        return Ok(());
    };
    let problem = if !has_even_lists(chart) {
        let [times, ends, columns, kinds] = lengths(notes);
        format!(
            "must be four lists of one length, got {times} timeMs, {ends} endMs, {columns} column and {kinds} kind"
        )
    } else if let Some(time) = notes
        .time_ms
        .iter()
        .chain(&notes.end_ms)
        .find(|it| !it.is_finite())
    {
        format!("must have finite times, got {time}")
    } else {
        return Ok(());
    };
    Err(Refusal::new("notes", problem))
}

/// Cheap enough for the game thread.
pub fn has_even_lists(chart: &v1::Chart) -> bool {
    let lengths = chart.notes.as_ref().map(lengths).unwrap_or_default();
    lengths == [lengths[0]; 4]
}

fn lengths(notes: &v1::Notes) -> [usize; 4] {
    [
        notes.time_ms.len(),
        notes.end_ms.len(),
        notes.column.len(),
        notes.kind.len(),
    ]
}

pub fn chart_metric(info: &v1::ChartInfo, metric: ChartMetric) -> Option<f64> {
    Some(match metric {
        ChartMetric::Keys => info.keys.into(),
        ChartMetric::Notes => info.notes.into(),
        ChartMetric::Holds => info.holds.into(),
        ChartMetric::HoldRatio => info.hold_ratio,
        ChartMetric::DurationMs => info.duration_ms,
        ChartMetric::Bpm => info.bpm,
        ChartMetric::AverageNps => info.average_nps,
        ChartMetric::PeakNps => info.peak_nps,
        _ => return None,
    })
}
