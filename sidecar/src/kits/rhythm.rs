//! The rhythm kit: the chart that mods read, the history of hits, and charts to rate.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::{Buf, BufMut, Bytes};
use outrigger_proto::check::Declarations;
use outrigger_proto::contract::Entry;
use outrigger_proto::sdk::{self, unknown_name};
use outrigger_proto::v1::call::Call;
use outrigger_proto::v1::event::Event;
use outrigger_proto::v1::{
    Budgets, Chart, Hit, LeaderboardQuery, LeaderboardResult, Notes, PerformanceResult,
    RateRequest, SettingsChanged, game_message,
};
use outrigger_proto::{Envelope, Refusal};
use outrigger_proto_rhythm::RhythmDeclarations;
use prost::Message;
use serde_json::Value;

/// What a fault calls the function that does a job.
pub const JOB_NAME: &str = "compute";

const NOTE_BYTES: usize = 18;
const NOTE_MEMORY_BYTES: usize = 24;
const NO_GAME: &str = "the library is unavailable: no game is attached";

/// What `game.song` and `game.notes` read.
#[derive(Clone, Debug)]
pub struct Data(pub Arc<Chart>);

/// A chart for a rating's `compute`.
#[derive(Clone, Debug)]
pub struct Job(pub Arc<RateRequest>);

/// The finite numbers that `compute` gave, by column.
pub type Outcome = BTreeMap<String, f64>;

/// How many recent events of this type mods can read, if any. It backs `game.hits`.
pub fn get_history_length(event: &Entry) -> Option<usize> {
    (event.name() == "game.hit").then_some(1024)
}

/// The name and size of a job's time budget.
pub fn job_budget(budgets: &Budgets) -> (&'static str, f64) {
    ("ratingMs", budgets.rating_ms())
}

/// The data in a message of the game's, if it has any.
pub fn data_in(message: game_message::Message) -> Option<Data> {
    match message {
        game_message::Message::Chart(chart) => Some(Data(chart.into())),
        _ => None,
    }
}

/// The settings that mods get when the player changes an option before the game has sent any.
pub fn get_default_settings() -> Envelope {
    let settings = SettingsChanged {
        rate: 1.0,
        ..SettingsChanged::default()
    };
    Event::SettingsChanged(settings).into()
}

/// Decodes the history events of a version 1 recording, which has 32 bytes for each hit.
pub fn decode_version_1_events(bytes: &[u8]) -> impl Iterator<Item = Envelope> {
    bytes.as_chunks::<32>().0.iter().map(|fields| {
        let mut fields = fields.as_slice();
        let hit = Hit {
            seq: fields.get_f64_le() as u64,
            time_ms: fields.get_f64_le(),
            offset_ms: Some(fields.get_f64_le()).filter(|offset| !offset.is_nan()),
            column: fields.get_u32_le(),
            tier: fields.get_u16_le().into(),
            part: fields.get_u16_le().into(),
            ..Default::default()
        };
        Event::Hit(hit).into()
    })
}

/// One part of the data, as the kit's runtime decodes it.
pub fn read(data: Option<&Data>, part: &str) -> Option<Bytes> {
    let chart = data.map(|data| &*data.0);
    match part {
        "song" => {
            let info = chart.and_then(|it| it.info.as_ref());
            Some(info.map_or(Value::Null, sdk::to_json).to_string().into())
        }
        "notes" => {
            let mut notes = Vec::new();
            encode_notes(chart.and_then(|it| it.notes.as_ref()), 1.0, &mut notes);
            Some(notes.into())
        }
        _ => None,
    }
}

/// The event that answers a numbered call while no game is attached.
pub fn unavailable(request_id: u64, call: &Envelope) -> Option<Envelope> {
    let answer = match call.call()? {
        Call::LeaderboardQuery(query) => Event::LeaderboardResult(no_ranking(request_id, query)),
        Call::MetronPerformance(query) => Event::PerformanceResult(PerformanceResult {
            request_id,
            chart_id: query.chart_id,
            error: Some(NO_GAME.to_owned()),
            ..Default::default()
        }),
        _ => return None,
    };
    Some(answer.into())
}

/// What settles a query while no game is attached. A leaderboard has room to say why it is empty.
pub fn answer_without_game(call: &Envelope) -> Result<Bytes, String> {
    match call.call() {
        Some(Call::LeaderboardRead(query)) => Ok(no_ranking(0, query).encode_to_vec().into()),
        Some(_) => Err(NO_GAME.to_owned()),
        None => Err("no game is attached".to_owned()),
    }
}

fn no_ranking(request_id: u64, query: LeaderboardQuery) -> LeaderboardResult {
    LeaderboardResult {
        request_id,
        chart_id: query.chart_id,
        offset: query.offset(),
        error: Some(NO_GAME.to_owned()),
        ..Default::default()
    }
}

impl Data {
    pub fn memory_bytes(&self) -> usize {
        memory_bytes(&self.0)
    }
}

impl Job {
    /// Creates the job that a test asks for.
    pub fn from_json(rating: String, job: &Value) -> Result<Self, Refusal> {
        Ok(Self(Arc::new(RateRequest {
            rating,
            chart: Some(sdk::from_json(&job["chart"])?),
            rate: job["rate"].as_f64().filter(|&it| it > 0.0).ok_or_else(|| {
                Refusal::new("rate", format!("must be above 0, got {}", job["rate"]))
            })?,
            ..RateRequest::default()
        })))
    }

    /// The error message for a mod that has registered no function for it.
    pub fn describe_missing_handler(&self) -> String {
        format!(
            "the mod has no rating {:.64?} with a compute function",
            self.name()
        )
    }

    /// The name under which the mod registered the function for it.
    pub fn name(&self) -> &str {
        &self.0.rating
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.chart.as_ref().map_or(0, memory_bytes)
    }

    /// A length, that much JSON of the chart's description, then its notes; all at the rate.
    pub fn encode(&self) -> Bytes {
        let RateRequest { chart, rate, .. } = &*self.0;
        let mut info = chart
            .as_ref()
            .and_then(|chart| chart.info.clone())
            .unwrap_or_default();
        info.duration_ms /= rate;
        info.bpm *= rate;
        info.average_nps *= rate;
        let mut json = sdk::to_json(&info);
        json["rate"] = (*rate).into();
        // The peak does not scale with the rate, and a rating must not depend on the plays.
        if let Some(fields) = json.as_object_mut() {
            fields.retain(|name, _| !["peakNps", "plays"].contains(&name.as_str()));
        }
        let json = json.to_string().into_bytes();
        let mut bytes = [&(json.len() as u32).to_le_bytes(), &json[..]].concat();
        encode_notes(
            chart.as_ref().and_then(|chart| chart.notes.as_ref()),
            *rate,
            &mut bytes,
        );
        bytes.into()
    }

    /// Checks what the mod's function returned.
    pub fn outcome(&self, declared: &Declarations, values: &Value) -> Result<Outcome, String> {
        let ratings = &RhythmDeclarations::get(declared).ratings;
        let rating = ratings.iter().find(|it| it.id == self.name());
        let columns = rating.map_or(&[][..], |rating| &rating.columns);
        let ids = || columns.iter().map(|column| column.id.as_str());
        let not_object = || {
            format!(
                "must return an object with a number for each column, got {:.72}",
                values.to_string()
            )
        };
        let values = values.as_object().ok_or_else(not_object)?;
        if let Some(unknown) = values.keys().find(|key| !ids().any(|id| id == *key)) {
            return Err(unknown_name("column", unknown, ids()));
        }
        Ok(values
            .iter()
            .filter_map(|(id, value)| Some((id.clone(), value.as_f64()?)))
            .collect())
    }
}

fn memory_bytes(chart: &Chart) -> usize {
    let notes = chart.notes.as_ref();
    notes.map_or(0, |notes| notes.time_ms.len() * NOTE_MEMORY_BYTES)
}

fn encode_notes(notes: Option<&Notes>, rate: f64, bytes: &mut Vec<u8>) {
    let Some(notes) = notes else { return };
    bytes.reserve(notes.time_ms.len() * NOTE_BYTES);
    let times = notes.time_ms.iter().zip(&notes.end_ms);
    for ((time_ms, end_ms), (&column, &kind)) in times.zip(notes.column.iter().zip(&notes.kind)) {
        bytes.put_f64_le(time_ms / rate);
        bytes.put_f64_le(end_ms / rate);
        bytes.put_slice(&[column as u8, kind as u8]);
    }
}
