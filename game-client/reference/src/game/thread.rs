//! The game thread: a tick each millisecond, which tells the host what has come due. Like any
//! game's, it takes no lock, allocates nothing and does no I/O.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use outrigger_host::{GameThread, Play, v1};

use super::lateness::Lateness;

pub const TICK: Duration = Duration::from_millis(1);
const QUEUED_CUES: usize = 4096;

/// Something for the game thread to announce.
pub enum Action {
    Start(Arc<Play>),
    Hit(v1::Hit),
    /// With a flag that the game thread raises once the host has it.
    End(v1::PlayEnd, Arc<AtomicBool>),
}

struct Cue {
    due: Instant,
    action: Action,
}

/// How other threads reach the game thread.
#[derive(Clone)]
pub struct Cues {
    queue: SyncSender<Cue>,
    pub lateness: Arc<Lateness>,
}

/// The game thread's end of [`Cues`].
pub struct Script {
    queue: Receiver<Cue>,
    next: Option<Cue>,
    lateness: Arc<Lateness>,
}

pub fn cues() -> (Cues, Script) {
    let (sender, queue) = mpsc::sync_channel(QUEUED_CUES);
    let lateness = Arc::new(Lateness::default());
    let cues = Cues {
        queue: sender,
        lateness: lateness.clone(),
    };
    (
        cues,
        Script {
            queue,
            next: None,
            lateness,
        },
    )
}

impl Cues {
    /// Has `action` announced at the first tick from `due`, after every earlier cue.
    pub fn send(&self, due: Instant, action: Action) {
        let mut cue = Cue { due, action };
        // A blocked sender would have the game thread take a lock to wake it.
        while let Err(TrySendError::Full(refused)) = self.queue.try_send(cue) {
            cue = refused;
            thread::sleep(TICK);
        }
    }

    /// Ends a play, and returns once the host has been told, or after a second.
    pub fn end(&self, end: v1::PlayEnd) {
        let (asked, told) = (Instant::now(), Arc::new(AtomicBool::new(false)));
        self.send(asked, Action::End(end, told.clone()));
        while !told.load(Ordering::Acquire) && asked.elapsed() < Duration::from_secs(1) {
            thread::sleep(TICK);
        }
    }
}

impl Script {
    fn run(mut self, mut game: GameThread, stop: &AtomicBool) {
        let mut due = Instant::now();
        while !stop.load(Ordering::Relaxed) {
            let now = Instant::now();
            self.lateness.record(now.saturating_duration_since(due));
            self.announce(&mut game, now);
            game.end_frame();
            // Ticks that were missed are skipped, as frames are.
            due = if now > due + TICK { now } else { due } + TICK;
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    fn announce(&mut self, game: &mut GameThread, now: Instant) {
        while let Some(cue) = self.next.take().or_else(|| self.queue.try_recv().ok()) {
            let done = cue.due <= now
                && match &cue.action {
                    Action::Start(play) => game.start_play(play),
                    Action::End(end, told) => {
                        let done = game.end_play(end.clone());
                        told.store(done, Ordering::Release);
                        done
                    }
                    // A hit that does not fit is dropped, and mods are told of the gap.
                    Action::Hit(hit) => {
                        game.hit(*hit);
                        true
                    }
                };
            if !done {
                self.next = Some(cue);
                return;
            }
        }
    }
}

/// The running thread, which ends when this is dropped.
pub struct GameLoop {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl GameLoop {
    pub fn start(game: GameThread, script: Script) -> io::Result<Self> {
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        let thread = thread::Builder::new().name("game".to_owned());
        let thread = Some(thread.spawn(move || script.run(game, &stopped))?);
        Ok(Self { stop, thread })
    }
}

impl Drop for GameLoop {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
