//! Sees one play through, on a thread of its own: judges keys as they come, cues the game thread,
//! and records the result. All that allocates or waits happens here.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use outrigger_host::{Judging, Library, ScoreRequest, v1};
use outrigger_library::scoring::KeyEdge;
use outrigger_library::{SledLibrary, wire_hit};
use outrigger_progression::{GAME, LOCAL_PLAYER, Progression};

use super::play::{Ending, Play, Source, Standing};
use super::thread::{Action, Cues};

const STEP: Duration = Duration::from_millis(10);
/// Known hits are cued this far ahead in real time, so that the game thread alone times them.
const LOOKAHEAD_MS: f64 = 60.0;
/// A key has this long to arrive from the page before a note is called missed.
const KEY_TRIP_MS: f64 = 150.0;

pub struct Referee {
    pub play: Arc<Play>,
    pub library: Arc<SledLibrary>,
    pub progression: Progression,
    pub cues: Cues,
    /// The play is abandoned when its sender is dropped.
    pub keys: Receiver<Vec<KeyEdge>>,
}

impl Referee {
    pub fn run(self) {
        let ending = loop {
            let struck = match self.keys.recv_timeout(STEP) {
                Ok(edges) => self.take_keys(edges),
                Err(RecvTimeoutError::Timeout) => false,
                Err(RecvTimeoutError::Disconnected) => break Ending::Abandoned,
            };
            if self.call_hits(struck) {
                break self.finish();
            }
        };
        self.announce(ending);
    }

    /// Says whether the play took them.
    fn take_keys(&self, edges: Vec<KeyEdge>) -> bool {
        let play = &self.play;
        let now_ms = play.clock.now_ms();
        let edges = edges
            .into_iter()
            .filter(|edge| edge.column < play.chart.keys);
        let edges = edges.map(|edge| KeyEdge {
            time_ms: edge.time_ms.min(now_ms),
            ..edge
        });
        play.source == Source::Keyboard && play.live().strike(edges).is_ok()
    }

    /// Cues the hits that can no longer change, and says whether the play is over.
    fn call_hits(&self, just_struck: bool) -> bool {
        let play = &self.play;
        let (now_ms, pace) = (play.clock.now_ms(), play.clock.pace);
        let mut live = play.live();
        let until_ms = match play.source {
            // Keys come in order, but the rest of a chord may still be on its way.
            Source::Keyboard => {
                let keys_known_ms = live.last_key_ms() - f64::from(u8::from(just_struck));
                keys_known_ms.max(now_ms - KEY_TRIP_MS * pace)
            }
            Source::Bot | Source::Replay => now_ms + LOOKAHEAD_MS * pace,
        };
        let hits = live.call(until_ms).to_vec();
        let end_ms = live.playback().end_ms().unwrap_or(f64::MIN);
        let is_over = now_ms.min(live.settled_ms()) >= end_ms.max(play.last_note_ms);
        drop(live);
        for hit in hits {
            let due = play.clock.instant_of(hit.time_ms);
            self.cues.send(due, Action::Hit(wire_hit(hit)));
        }
        is_over
    }

    /// Records the play before mods hear of its end, so that a query of theirs finds it.
    fn finish(&self) -> Ending {
        let play = &self.play;
        if play.source == Source::Replay {
            return Ending::Watched;
        }
        let replay = play.live().replay().clone();
        if replay.edges.is_empty() {
            return Ending::Abandoned;
        }
        match self.library.record(play.chart_id, replay) {
            Ok(replay_id) => Ending::Recorded(replay_id),
            Err(error) => Ending::Unsaved(error.to_string()),
        }
    }

    fn announce(&self, ending: Ending) {
        let play = &self.play;
        let now_ms = play.clock.now_ms();
        let standing = play.standing_at(now_ms);
        let end = v1::PlayEnd {
            chart_id: play.chart_id,
            accuracy: standing.accuracy.unwrap_or(0.0),
            max_combo: standing.max_combo,
            misses: standing.counts.last().copied().unwrap_or(0),
            abandoned: ending == Ending::Abandoned,
            playback: play.source == Source::Replay,
            bot: play.source == Source::Bot,
            performance: (ending != Ending::Abandoned)
                .then(|| self.worth(standing))
                .flatten(),
            replay_id: match ending {
                Ending::Recorded(replay_id) => Some(replay_id),
                _ => None,
            },
            // The host takes it from the play's start, so the game thread has no text to free.
            player_name: None,
        };
        let _ = play.end.set((ending, now_ms));
        self.cues.end(end.clone());
        let streak = super::progress::longest_streak(&play.live().playback().hits);
        let reports = super::progress::reports(&end, streak);
        if let Err(error) = self.progression.report(LOCAL_PLAYER, GAME, &reports) {
            eprintln!("the play was not counted: {error}");
        }
        let _ = play.result.set(end);
    }

    fn worth(&self, standing: Standing) -> Option<f64> {
        let request = ScoreRequest {
            chart_id: self.play.chart_id,
            counts: standing.counts,
            accuracy: standing.accuracy,
            rate: self.play.info.rate,
            modifiers: self.play.info.modifiers.clone(),
            replay_id: None,
            judging: Judging {
                judgement: self.play.judgement.clone(),
                calculator: self.play.calculator,
            },
        };
        self.library.score(&request).ok()?
    }
}
