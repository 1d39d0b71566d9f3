//! A game that keeps its own charts and scores, here in memory. It selects a
//! chart, plays it, and prints the tabs that mods have filled.
//!
//!     cargo run -p outrigger-host --example own_library -- sdk-ts/examples

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use outrigger_host::log::printable;
use outrigger_host::v1::{self, ModState, SidecarState, resolved_panel::Content};
use outrigger_host::{Error, Host, Library, LibraryError, Play, Ranking, RankingRequest, Snapshot};

const CHART_ID: u64 = 1;
const NOTES: u32 = 64;
const NOTE_GAP_MS: f64 = 125.0;
/// Best first.
const SCORES: [(&str, f64); 3] = [
    ("Steady Bot", 98.4),
    ("Hasty Bot", 93.1),
    ("Sleepy Bot", 81.7),
];

struct OneChart(v1::ChartInfo);

impl Library for OneChart {
    fn charts(&self) -> Result<Arc<[v1::ChartInfo]>, LibraryError> {
        Ok(Arc::new([self.0.clone()]))
    }

    fn chart(&self, chart_id: u64) -> Result<v1::Chart, LibraryError> {
        require(chart_id)?;
        let times: Vec<f64> = (0..NOTES)
            .map(|note| f64::from(note) * NOTE_GAP_MS)
            .collect();
        let notes = v1::Notes {
            time_ms: times.clone(),
            end_ms: times,
            column: (0..NOTES).map(|note| note % 4).collect(),
            kind: vec![v1::NoteKind::Tap.into(); NOTES as usize],
        };
        Ok(v1::Chart {
            info: Some(self.0.clone()),
            notes: Some(notes),
        })
    }

    fn ranking(&self, request: &RankingRequest) -> Result<Ranking, LibraryError> {
        require(request.chart_id)?;
        let entries = SCORES
            .iter()
            .zip(1..)
            .map(|(&(name, accuracy), replay_id)| v1::LeaderboardEntry {
                replay_id,
                player_name: Some(name.to_owned()),
                accuracy,
                rate: 1.0,
                ..Default::default()
            });
        Ok(Ranking {
            entries: entries
                .skip(request.offset as usize)
                .take(request.limit as usize)
                .collect(),
            total: SCORES.len() as u32,
            best_accuracy: Some(SCORES[0].1),
            ..Default::default()
        })
    }
}

fn require(chart_id: u64) -> Result<(), LibraryError> {
    (chart_id == CHART_ID)
        .then_some(())
        .ok_or(LibraryError::UnknownChart(chart_id))
}

fn main() -> Result<(), Error> {
    let library = OneChart(v1::ChartInfo {
        chart_id: CHART_ID,
        title: "Staircase".to_owned(),
        keys: 4,
        notes: NOTES,
        duration_ms: f64::from(NOTES) * NOTE_GAP_MS,
        bpm: 120.0,
        average_nps: 8.0,
        peak_nps: 8.0,
        plays: SCORES.len() as u32,
        ..Default::default()
    });
    let mods = std::env::args().nth(1).unwrap_or("sdk-ts/examples".into());
    let (host, mut game) = Host::builder()
        .mods_dir(mods)
        .library(Arc::new(library))
        // A real game names no store, and so keeps what its mods save.
        .store(Arc::new(outrigger_host::MemoryStore::default()))
        .start()?;
    // A real game would draw its menu meanwhile.
    host.control()
        .wait_for(Duration::from_secs(10), mods_have_started);

    let play = Arc::new(Play::new(
        CHART_ID,
        1.0,
        &game.snapshot().rules.judgement,
        8.0,
    ));
    game.select(CHART_ID);
    game.start_play(&play);
    for note in 0..NOTES {
        let time_ms = f64::from(note) * NOTE_GAP_MS;
        game.hit(v1::Hit {
            time_ms,
            column: note % 4,
            offset_ms: Some(f64::from(note % 9) - 4.0),
            ..Default::default()
        });
        game.end_frame();
        sleep(Duration::from_millis(4));
    }
    game.end_play(v1::PlayEnd {
        chart_id: CHART_ID,
        accuracy: 100.0,
        max_combo: NOTES,
        ..Default::default()
    });
    game.end_frame();
    sleep(Duration::from_millis(500));

    for tab in &game.snapshot().tabs.tabs {
        println!("{} ({})", printable(&tab.title), tab.key);
        for panel in &tab.panels {
            println!(
                "  {}: {}",
                printable(&panel.title),
                printable(&describe(panel))
            );
        }
    }
    Ok(())
}

fn mods_have_started(snapshot: &Snapshot) -> bool {
    let mut mods = snapshot.state.mods.iter().flat_map(|status| &status.info);
    let sidecar = snapshot
        .state
        .sidecar
        .as_ref()
        .map(|sidecar| sidecar.state());
    sidecar != Some(SidecarState::Starting) && mods.all(|info| info.state() != ModState::Starting)
}

fn describe(panel: &v1::ResolvedPanel) -> String {
    let parts: Vec<String> = match &panel.content {
        Some(Content::Metrics(it) | Content::Bars(it) | Content::Radar(it)) => {
            let known = it
                .fields
                .iter()
                .filter(|field| field.availability() == v1::Availability::Ready);
            known
                .map(|field| format!("{} {}", field.label, field.text))
                .collect()
        }
        Some(Content::Timeline(it)) => it
            .series
            .iter()
            .map(|series| format!("{} ({} points)", series.label, series.points.len()))
            .collect(),
        Some(Content::Leaderboard(it)) => it
            .entries
            .iter()
            .map(|entry| {
                format!(
                    "{}. {} {}%",
                    entry.rank,
                    entry.player_name(),
                    entry.accuracy
                )
            })
            .collect(),
        Some(Content::Text(text)) => vec![text.clone()],
        _ => Vec::new(),
    };
    parts.join(", ")
}
