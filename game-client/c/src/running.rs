//! The process's one host. A handle is a serial number, so a stale one is refused, not followed.

use std::any::Any;
use std::ptr;
use std::sync::Arc;

use outrigger_host::Host;
use outrigger_proto::os::run_on_isolated_thread;
use parking_lot::Mutex;

use crate::OutriggerHost;
use crate::boundary::{Failure, Result, guarded};
use crate::config::{Config, Parts, Started};
use crate::frame::Frame;
use crate::os;

/// Keeps handles aligned as pointers are, for languages that check.
const HANDLE_STEP: usize = 16;

static LIFE: Mutex<Life> = Mutex::new(Life {
    handle: 0,
    running: None,
    _returned: None,
});
/// The game thread only tries this lock, so a second thread fails where it would have raced.
static FRAME: Mutex<Option<(usize, Frame)>> = Mutex::new(None);

struct Life {
    /// Of the host that runs, or that ran last.
    handle: usize,
    running: Option<(Host, Arc<Parts>)>,
    /// The texts that the last host returned, which outlive it.
    _returned: Option<Box<dyn Any + Send>>,
}

pub fn start(config_json: &str) -> Result<*mut OutriggerHost> {
    let config = Config::read(config_json)?;
    let mut life = LIFE.lock();
    if life.running.is_some() {
        return Err("a host is already running in this process; stop it first".into());
    }
    os::fill_standard_streams()?;
    let Started { host, frame, parts } = run_on_isolated_thread(|| config.start())??;
    life.handle += HANDLE_STEP;
    life.running = Some((host, Arc::new(parts)));
    *FRAME.lock() = Some((life.handle, frame));
    Ok(ptr::without_provenance_mut(life.handle))
}

pub fn stop(host: *mut OutriggerHost) -> Result<()> {
    let mut life = LIFE.lock();
    let is_current = life.handle == host.addr();
    let running = life.running.take_if(|_| is_current);
    let running = running.ok_or_else(|| unknown(host))?;
    // First, so that no thread of the host's still waits for the game's answer.
    let frame = FRAME.lock().take();
    life._returned = frame.map(|(_, frame)| frame.close());
    Ok(run_on_isolated_thread(|| drop(running))?)
}

pub fn parts(host: *mut OutriggerHost) -> Result<Arc<Parts>> {
    let life = LIFE.lock();
    match &life.running {
        Some((_, parts)) if life.handle == host.addr() => Ok(Arc::clone(parts)),
        _ => Err(unknown(host)),
    }
}

/// As [`guarded`], for a function of the game thread.
#[inline]
pub fn on_game_thread<T>(
    host: *mut OutriggerHost,
    failed: T,
    work: impl FnOnce(&mut Frame) -> Result<T>,
) -> T {
    guarded(failed, || {
        let Some(mut current) = FRAME.try_lock() else {
            return Err("two threads called the game thread's functions at once".into());
        };
        match &mut *current {
            Some((handle, frame)) if *handle == host.addr() => work(frame),
            _ => Err(unknown(host)),
        }
    })
}

fn unknown(host: *mut OutriggerHost) -> Failure {
    match host.is_null() {
        true => "host is a null pointer".into(),
        false => "that host has been stopped, or did not come from outrigger_start".into(),
    }
}
