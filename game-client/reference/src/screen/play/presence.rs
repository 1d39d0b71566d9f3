//! Abandons a play by the keyboard once no playfield is in view, so that its notes never pass
//! unseen as misses. It is done here because a page that crashes or is cut off says nothing.

use std::time::Duration;

use outrigger_host::Playback;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::game::Source;
use crate::screen::Screen;

/// How long the playfield may take to open.
const ARRIVAL: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Counts the playfields in view. Each holds a receiver for as long as it is sent frames.
#[derive(Clone, Default)]
pub struct Presence(watch::Sender<()>);

impl Presence {
    pub fn enter(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}

/// Follows the play that has just begun to its end.
pub async fn attend(screen: Screen) {
    let latest = screen.plays.latest();
    let Some(play) = latest.filter(|play| play.source == Source::Keyboard) else {
        return;
    };
    let mut awaited_until = Instant::now() + ARRIVAL;
    while play.ending().is_none() {
        if screen.presence.0.receiver_count() > 0 {
            awaited_until = Instant::now();
        } else if Instant::now() >= awaited_until {
            tokio::task::spawn_blocking(move || screen.plays.stop());
            return;
        }
        sleep(LOOK_EVERY).await;
    }
}
