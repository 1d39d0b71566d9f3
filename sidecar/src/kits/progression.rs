//! The progression kit: the memory of a catalogue, and which reports a bot caused.

use outrigger_proto::check::Declarations;
use outrigger_proto::contract::Entry;
use outrigger_proto::v1::{PlayEnd, PlayStart};
use outrigger_proto_progression::{KIT_NAME, ProgressionDeclarations};
use prost::Message;

const PLAY_START: &str = "play.start";
const PLAY_END: &str = "play.end";
const PLAY_EVENTS: [&str; 3] = [PLAY_START, "game.hit", PLAY_END];

/// Suppresses the progress reports that a bot's play causes, since the player did not earn them.
#[derive(Default)]
pub struct CallFilter {
    /// The current play, or else the last one, is a bot's.
    is_bot_play: bool,
}

impl CallFilter {
    /// Must receive every event that is retained or that ends a retained event.
    pub fn observe_event(&mut self, event: &Entry, payload: &[u8]) {
        let is_bot_play = match event.name() {
            _ if event.is_own() => None,
            PLAY_START => PlayStart::decode(payload).ok().map(|start| start.bot),
            PLAY_END => PlayEnd::decode(payload).ok().map(|end| end.bot),
            _ => None,
        };
        self.is_bot_play = is_bot_play.unwrap_or(self.is_bot_play);
    }

    /// Whether a handler's [suppressible](is_suppressible) calls are dropped. `event` is what it
    /// handles, and `is_inherited` says that a suppressed handler scheduled it. Inheritance ends
    /// with the player's next play, or an interval started by a bot would stay suppressed.
    pub fn is_suppressed(&self, event: Option<&Entry>, is_inherited: bool) -> bool {
        self.is_bot_play
            && (is_inherited || event.is_some_and(|it| PLAY_EVENTS.contains(&it.name())))
    }
}

/// Whether a [`CallFilter`] applies to this call.
pub fn is_suppressible(call: &Entry) -> bool {
    call.sdk.kit == KIT_NAME
}

/// Whether an event that the game sent to one worker concerns its mod's next version too.
pub fn outlives_worker(event: &Entry) -> bool {
    event.name() == "progression.claimed"
}

/// The memory that the kits build from a mod's declarations, in the game and here.
pub fn held_bytes(declarations: &Declarations) -> usize {
    // The copy here has no search index.
    let catalogue = ProgressionDeclarations::get_catalogue(declarations);
    catalogue.map_or(0, |catalogue| catalogue.memory_bytes() * 3 / 2)
}
