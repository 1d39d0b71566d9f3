//! Starts and stops plays, one at a time, for the screen and for `Game/Play`.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use outrigger_host::v1::{self, PlayRequest, PlayResponse};
use outrigger_host::{Control, Error, Judging, Library, Playback};
use outrigger_library::scoring::{KeyEdge, Live, Scorer};
use outrigger_library::{SledLibrary, wire_notes};
use outrigger_progression::Progression;
use outrigger_proto::{Refusal, unix_ms};
use parking_lot::{Mutex, MutexGuard, RwLock};

use super::entry::{Entry, Performer, unplayable};
use super::play::{Clock, Ending, Play, Source};
use super::referee::Referee;
use super::thread::{Action, Cues};

/// Real time before the first note, when watching and when playing.
const LEAD_IN_MS: (f64, f64) = (1200.0, 2500.0);
/// The longest play that `Game/Play` waits for.
const LONGEST_WAIT_MS: f64 = 60_000.0;

pub struct Plays {
    library: Arc<SledLibrary>,
    progression: Progression,
    cues: Cues,
    latest: RwLock<Option<Arc<Play>>>,
    refereeing: Mutex<Option<Refereeing>>,
}

/// Dropping it abandons the play, and returns once its end is announced.
struct Refereeing {
    keys: Option<Sender<Vec<KeyEdge>>>,
    thread: Option<JoinHandle<()>>,
}

impl Plays {
    pub fn new(library: Arc<SledLibrary>, progression: Progression, cues: Cues) -> Self {
        Self {
            library,
            progression,
            cues,
            latest: RwLock::default(),
            refereeing: Mutex::default(),
        }
    }

    /// The play that is running, or else the last one.
    pub fn latest(&self) -> Option<Arc<Play>> {
        self.latest.read().clone()
    }

    /// Starts a play in real time, in place of any other.
    pub fn start(&self, control: &Control, performer: Performer) -> Result<(), Error> {
        let entry = Entry::new(&self.library, control, 0, performer)?;
        self.launch(prepare(control, entry, 1.0)?).map(drop)
    }

    /// Passes the player's keys to the play, if it is theirs.
    pub fn strike(&self, edges: Vec<KeyEdge>) {
        let refereeing = self.refereeing();
        if let Some(keys) = refereeing
            .as_ref()
            .and_then(|referee| referee.keys.as_ref())
        {
            let _ = keys.send(edges);
        }
    }

    fn launch(&self, mut play: Play) -> Result<Arc<Play>, Error> {
        let announcement = Arc::new(self.announcement(&play)?);
        let mut refereeing = self.refereeing();
        *refereeing = None;
        // It starts from the date, so that a page left open never mistakes a later game's play.
        play.serial = self
            .latest()
            .map_or(unix_ms() as u64, |last| last.serial + 1);
        play.clock.started = Instant::now();
        let play = Arc::new(play);
        *self.latest.write() = Some(play.clone());
        self.cues
            .send(play.clock.started, Action::Start(announcement.clone()));
        let (keys, struck) = mpsc::channel();
        let referee = Referee {
            play: play.clone(),
            library: self.library.clone(),
            progression: self.progression.clone(),
            cues: self.cues.clone(),
            keys: struck,
        };
        let thread = thread::spawn(move || {
            referee.run();
            // Kept until here, so that the game thread is never the one to free it.
            drop(announcement);
        });
        *refereeing = Some(Refereeing {
            keys: Some(keys),
            thread: Some(thread),
        });
        Ok(play)
    }

    fn announcement(&self, play: &Play) -> Result<outrigger_host::Play, Error> {
        let windows = play.live().playback().windows.clone().into_iter();
        let windows = windows.map(|tier| v1::TierWindow {
            name: tier.name,
            window_ms: tier.window_ms,
        });
        let start = v1::PlayStart {
            chart_id: play.chart_id,
            rate: play.info.rate,
            judgement: play.judgement.name().to_owned(),
            windows: windows.collect(),
            playback: play.source == Source::Replay,
            modified: play.info.modified(),
            resumed: false,
            bot: play.source == Source::Bot,
            player_name: play.info.player_name.clone(),
            replay_id: play.replay_id,
        };
        let mut chart = None;
        if start.modified {
            let info = self.library.chart(play.chart_id)?.info;
            chart = Some(Arc::new(v1::Chart {
                info,
                notes: Some(wire_notes(&play.chart)),
            }));
        }
        Ok(outrigger_host::Play { start, chart })
    }

    fn refereeing(&self) -> MutexGuard<'_, Option<Refereeing>> {
        self.refereeing.lock()
    }
}

/// Judges what is known of a play, under the judgement in force, which then holds to its end.
fn prepare(control: &Control, entry: Entry, speed: f64) -> Result<Play, Error> {
    let info = entry.replay.info.clone();
    let Judging {
        judgement,
        calculator,
    } = control.snapshot().rules.judging();
    let chart = Arc::new(entry.chart.modified(&info.modifiers).into_owned());
    let scorer = Scorer::new(entry.chart, &judgement, None);
    let live = Live::new(scorer, entry.replay).map_err(unplayable)?;
    let metrics = chart.metrics();
    let lead_in_ms = if entry.source == Source::Keyboard {
        LEAD_IN_MS.1
    } else {
        LEAD_IN_MS.0
    };
    Ok(Play {
        serial: 0,
        chart_id: entry.chart_id,
        last_note_ms: metrics.first_note_ms + metrics.duration_ms,
        clock: Clock {
            started: Instant::now(),
            start_ms: metrics.first_note_ms - lead_in_ms * info.rate,
            pace: info.rate * speed,
        },
        chart,
        info,
        judgement,
        calculator,
        replay_id: (entry.source == Source::Replay).then_some(entry.replay_id),
        source: entry.source,
        live: Mutex::new(live),
        end: OnceLock::new(),
        result: OnceLock::new(),
    })
}

impl Playback for Plays {
    fn play(&self, control: &Control, request: &PlayRequest) -> Result<PlayResponse, Error> {
        let performer = match (request.bot.as_str(), request.replay_id) {
            ("", replay_id) => Performer::Replay(replay_id),
            (name, 0) => Performer::Bot {
                name,
                error_ms: request.error_ms(),
            },
            (_, given) => {
                let problem = format!("must be left out beside a bot, got {given}");
                return Err(Refusal::new("replayId", problem).into());
            }
        };
        let entry = Entry::new(&self.library, control, request.chart_id, performer)?;
        let replay_id = entry.replay_id;
        let speed = request.speed.unwrap_or(1.0);
        let play = prepare(control, entry, speed)?;
        let duration_ms = (play.last_note_ms - play.clock.start_ms) / play.clock.pace;
        if request.wait && duration_ms > LONGEST_WAIT_MS {
            let least = (speed * duration_ms / LONGEST_WAIT_MS).ceil();
            let problem = format!("must be at least {least} to wait for this play, got {speed}");
            return Err(Refusal::new("speed", problem).into());
        }
        let live = play.live();
        let mut response = PlayResponse {
            chart_id: play.chart_id,
            replay_id,
            hits: live.playback().hits.len() as u32,
            duration_ms,
            accuracy: live.playback().score.accuracy,
        };
        drop(live);
        let play = self.launch(play)?;
        if request.wait {
            response.accuracy = play.result.wait().accuracy;
            match play.ending() {
                Some(Ending::Recorded(replay_id)) => response.replay_id = *replay_id,
                Some(Ending::Unsaved(why)) => {
                    return Err(Error::Unavailable(format!("the play was not saved: {why}")));
                }
                Some(Ending::Abandoned) => {
                    return Err(Error::Unavailable(
                        "the play was stopped before its end".to_owned(),
                    ));
                }
                Some(Ending::Watched) | None => {}
            }
        }
        Ok(response)
    }

    fn stop(&self) {
        *self.refereeing() = None;
    }

    fn game_loop(&self) -> Option<v1::GameLoop> {
        Some(self.cues.lateness.stats())
    }
}

impl Drop for Refereeing {
    fn drop(&mut self) {
        self.keys = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
