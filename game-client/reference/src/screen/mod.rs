//! The game's screens, rendered here and served to a browser on loopback.

mod assets;
mod codex;
mod dialog;
mod faults;
mod guard;
pub mod icons;
pub mod page;
mod panels;
mod play;
mod refused;
mod secret;
mod select;
mod settings;
mod socket;
mod text;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Router, middleware};
use outrigger_host::{Control, Error};
use outrigger_library::SledLibrary;
use outrigger_progression::Progression;
use tokio::sync::watch;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

use self::faults::Faults;
use self::play::Presence;
use self::refused::Refused;
pub use self::secret::Secret;
use self::select::ModManager;
pub use self::text::{LANGUAGES, Text};
use crate::game::{Game, Plays};

/// An open page asks for itself again no more often than this.
const UPDATE_INTERVAL: Duration = Duration::from_millis(100);

/// What every handler works with.
#[derive(Clone)]
pub struct Screen {
    pub control: Control,
    /// Marked to make every open page render again.
    pub changes: watch::Sender<()>,
    library: Arc<SledLibrary>,
    plays: Arc<Plays>,
    progression: Progression,
    secret: Secret,
    faults: Arc<Faults>,
    mod_manager: Arc<ModManager>,
    presence: Presence,
}

/// Every route, behind the guard. Call it inside the runtime that will serve it.
pub fn router(game: &Game, secret: Secret) -> Router {
    let screen = Screen {
        control: game.control().clone(),
        changes: watch::Sender::new(()),
        library: game.library.clone(),
        plays: game.plays.clone(),
        progression: game.progression.clone(),
        secret,
        faults: Arc::new(Faults::since(game.started_ms)),
        mod_manager: Arc::default(),
        presence: Presence::default(),
    };
    // What the game installed before it had a screen is no news to the player.
    (screen.mod_manager).dismiss_install(&screen.control.snapshot().state);
    tokio::spawn(screen.clone().follow_host());
    tokio::spawn(codex::follow(screen.clone()));
    Router::new()
        .merge(select::routes())
        .merge(panels::routes())
        .merge(play::routes())
        .merge(codex::routes())
        .route("/settings", post(settings::update))
        .route("/mods/dismiss", post(faults::dismiss))
        .route("/mods/retry", post(faults::retry))
        .route("/changes", get(stream_changes))
        .layer(middleware::from_fn_with_state(screen.clone(), guard::door))
        // They are the same in every copy of the game, and the door needs them.
        .route("/assets/{*path}", get(assets::serve))
        .layer(middleware::from_fn(guard::guard))
        .with_state(screen)
}

/// The answer to a form. The page then asks for itself again.
pub type Done = Result<StatusCode, Refused>;

impl Screen {
    /// Runs `work` where it may block, as the host and the library do.
    pub async fn read<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Refused> {
        let text = self.get_text();
        let worked = tokio::task::spawn_blocking(move || work(&self)).await;
        let failed = |error| Error::Unavailable(format!("the game failed: {error}"));
        (worked.map_err(failed).flatten()).map_err(|error| Refused::new(text, &error))
    }

    /// The catalogue of the player's language.
    pub fn get_text(&self) -> Text {
        Text::of(&self.control.snapshot().state)
    }

    /// Does what a form asks for.
    pub async fn act(self, work: impl FnOnce(&Self) -> Result<(), Error> + Send + 'static) -> Done {
        self.read(work).await.map(|()| StatusCode::NO_CONTENT)
    }

    /// As [`act`](Self::act), for work whose errors the player cannot understand without their cause.
    pub async fn act_with_cause(
        self,
        work: impl FnOnce(&Self) -> Result<(), Error> + Send + 'static,
    ) -> Done {
        self.act(work).await.map_err(Refused::include_cause)
    }

    /// Passes on the host's changes, but for the stage's, which the playfield gets by the frame.
    async fn follow_host(self) {
        let mut changes = self.control.changes();
        let mut shown = self.control.snapshot();
        while changes.changed().await.is_ok() {
            let now = self.control.snapshot();
            let ranking = [&shown, &now].map(|at| {
                at.leaderboard
                    .as_ref()
                    .map(Arc::as_ptr)
                    .map(<*const _>::addr)
            });
            let same = Arc::ptr_eq(&shown.state, &now.state)
                && Arc::ptr_eq(&shown.tabs, &now.tabs)
                && ranking[0] == ranking[1];
            shown = now;
            if !same {
                self.changes.send_replace(());
            }
        }
    }
}

/// One message at once, then one after each change.
async fn stream_changes(State(screen): State<Screen>, upgrade: WebSocketUpgrade) -> Response {
    let changes = WatchStream::new(screen.changes.subscribe()).throttle(UPDATE_INTERVAL);
    socket::serve_stream(upgrade, changes.map(|()| "changed".to_owned()), |_| {})
}
