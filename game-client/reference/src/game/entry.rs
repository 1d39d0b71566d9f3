//! What is to be played, by whom and under which rules.

use std::fmt::Display;

use outrigger_host::kit::player_name;
use outrigger_host::v1::RankingQuery;
use outrigger_host::{Control, Error, LibraryError, Snapshot};
use outrigger_library::SledLibrary;
use outrigger_library::scoring::synthetic::Bot;
use outrigger_library::scoring::{Chart, OwnRules, PackedReplay, PlayInfo, Replay};
use outrigger_proto::unix_ms;

use super::play::Source;

/// Who presses the keys.
pub enum Performer<'a> {
    Keyboard,
    /// `error_ms` is the standard deviation of its timing, in real time.
    Bot {
        name: &'a str,
        error_ms: f64,
    },
    /// A replay in the library, by id. Zero for the chart's best.
    Replay(u64),
}

pub struct Entry {
    pub chart_id: u64,
    /// Zero for a new play.
    pub replay_id: u64,
    /// Before the play's modifiers.
    pub chart: Chart,
    /// For the keyboard, it has no edges yet.
    pub replay: Replay,
    pub source: Source,
}

impl Entry {
    /// A `chart_id` of zero stands for the replay's chart, or else the selected one.
    pub fn new(
        library: &SledLibrary,
        control: &Control,
        chart_id: u64,
        performer: Performer,
    ) -> Result<Self, Error> {
        let snapshot = control.snapshot();
        let chosen = || or_selected(&snapshot, chart_id);
        match performer {
            Performer::Replay(0) => {
                Self::recorded(library, chart_id, best_replay(control, chosen()?)?)
            }
            Performer::Replay(replay_id) => Self::recorded(library, chart_id, replay_id),
            Performer::Keyboard => Self::live(library, &snapshot, chosen()?),
            Performer::Bot { name, error_ms } => {
                let mut entry = Self::live(library, &snapshot, chosen()?)?;
                let Replay { info, edges } = &mut entry.replay;
                let bot = Bot::new(name, error_ms * info.rate, info.played_at_ms as u64);
                *edges = bot.play(&entry.chart.modified(&info.modifiers)).edges;
                info.player_name = Some(bot.name);
                entry.source = Source::Bot;
                Ok(entry)
            }
        }
    }

    /// A new play under the player's choices.
    fn live(library: &SledLibrary, snapshot: &Snapshot, chart_id: u64) -> Result<Self, Error> {
        let settings = snapshot.state.settings.clone().unwrap_or_default();
        let info = PlayInfo {
            player_name: Some(player_name(&settings).to_owned()),
            played_at_ms: unix_ms(),
            rate: settings.rate,
            modifiers: snapshot.rules.modifier.iter().cloned().collect(),
            own_rules: OwnRules::new(snapshot.rules.judgement.id()),
            ..PlayInfo::default()
        };
        Ok(Self {
            chart_id,
            replay_id: 0,
            chart: read_chart(library, chart_id)?,
            replay: Replay {
                info,
                edges: Vec::new(),
            },
            source: Source::Keyboard,
        })
    }

    fn recorded(library: &SledLibrary, chart_id: u64, replay_id: u64) -> Result<Self, Error> {
        let stored = library.replay(replay_id);
        let stored = stored.map_err(|error| Error::NotFound(error.to_string()))?;
        let chart_id = match stored.chart_id {
            Some(own) if chart_id == 0 || chart_id == own => Ok(own),
            Some(own) => Err(format!(
                "replay {replay_id} is of chart {own}, not {chart_id}"
            )),
            None => Err(format!(
                "the chart of replay {replay_id} is missing; import it"
            )),
        };
        let chart_id = chart_id.map_err(Error::NotFound)?;
        let replay = PackedReplay::read(&stored.packed)
            .map_err(unplayable)?
            .to_replay();
        if let Some(reason) = &replay.info.unreproducible {
            return Err(unplayable(reason));
        }
        Ok(Self {
            chart_id,
            replay_id,
            chart: read_chart(library, chart_id)?,
            replay,
            source: Source::Replay,
        })
    }
}

fn read_chart(library: &SledLibrary, chart_id: u64) -> Result<Chart, Error> {
    let chart = library.scoring_chart(chart_id);
    chart.map_err(|error| LibraryError::from(error).into())
}

fn or_selected(snapshot: &Snapshot, chart_id: u64) -> Result<u64, Error> {
    let selected = snapshot.state.selected.as_ref().map(|chart| chart.chart_id);
    let chart_id = Some(chart_id).filter(|&id| id != 0).or(selected);
    chart_id.ok_or_else(|| Error::NotFound("no chart is selected; select or name one".to_owned()))
}

fn best_replay(control: &Control, chart_id: u64) -> Result<u64, Error> {
    let query = RankingQuery {
        chart_id,
        limit: Some(1),
        ..RankingQuery::default()
    };
    let best = control.leaderboard(&query)?.entries.pop();
    let none = || {
        Error::NotFound(format!(
            "chart {chart_id} has no play; name a bot to play it"
        ))
    };
    Ok(best.ok_or_else(none)?.replay_id)
}

pub fn unplayable(reason: impl Display) -> Error {
    Error::Unavailable(format!("the play cannot be shown: {reason}"))
}
