//! Passes the host's state to the render thread when any of it is dirty.

use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::flow::TokenBucket;
use outrigger_proto::v1::{self, ModState};

use super::input;
use super::readiness::Readiness;
use super::state::HostState;
use crate::deferred_drop::PendingDrops;
use crate::intake::Intake;
use crate::mailbox::{Mailbox, Waiter};
use crate::registry::Running;
use crate::render::{Published, RenderCallbacks, RenderInput, RenderThread};

/// Building `state` takes time for each listed mod, and each mod changes it as it starts. Limiting
/// the statuses built per second makes the cost of a start linear in the number of mods.
const STATUSES_PER_SECOND: f64 = 4000.0;
const STATUS_BURST: f64 = 500.0;
const MAX_CONFLICTS: usize = 1000;

pub struct Publisher {
    input: RenderInput,
    render_thread: RenderThread,
    readiness: Readiness,
    /// They wait for a merge of content.
    waiters: Vec<Waiter>,
    status_limit: TokenBucket,
    /// A timer is running, and `state` is not built until it ends.
    is_throttled: bool,
    mailbox: Mailbox<Self>,
}

impl Publisher {
    /// Publishes the first snapshot before it returns.
    pub fn start(
        state: &mut HostState,
        callbacks: RenderCallbacks,
        pending_drops: &PendingDrops,
        mailbox: Mailbox<Self>,
    ) -> (Self, Published) {
        let mut input = RenderInput::default();
        state.core.state_and_tabs_changed();
        let game_state = build_state(state);
        update_input(&mut input, state, Some(game_state));
        let threads = &state.core.environment().threads;
        let (render_thread, published) =
            RenderThread::start(input.clone(), callbacks, threads, pending_drops);
        let publisher = Self {
            input,
            render_thread,
            status_limit: TokenBucket::new(STATUSES_PER_SECOND, STATUS_BURST),
            readiness: Readiness::default(),
            waiters: Vec::new(),
            is_throttled: false,
            mailbox,
        };
        (publisher, published)
    }

    /// `waiter` is dropped once every change so far is in a published snapshot.
    pub fn flush(&mut self, state: &mut HostState, intake: &Intake, waiter: Option<Waiter>) {
        self.waiters.extend(waiter);
        let (dirty, is_merging) = (state.core.dirty, state.gameplay.is_merging());
        let builds_state = dirty.state && !(self.waiters.is_empty() && self.is_throttled);
        if builds_state || dirty.panel_sources || dirty.content {
            let game_state = builds_state.then(|| {
                let mut game_state = build_state(state);
                self.readiness.update(&mut game_state, is_merging, |id| {
                    intake.has_pending_commit(id)
                });
                game_state
            });
            update_input(&mut self.input, state, game_state);
            self.render_thread.submit(self.input.clone());
        }
        if builds_state && !self.is_throttled {
            let status_count = self.input.state.mods.len() as f64;
            let delay = self.status_limit.charge(status_count, Instant::now());
            self.is_throttled = !delay.is_zero();
            if self.is_throttled {
                self.mailbox.after(delay, |it| it.is_throttled = false);
            }
        }
        if !is_merging {
            self.waiters
                .drain(..)
                .for_each(|it| self.render_thread.flush(it));
        }
    }
}

fn update_input(input: &mut RenderInput, state: &mut HostState, game_state: Option<v1::GameState>) {
    if let Some(mut game_state) = game_state {
        state.core.dirty.state = false;
        let mut kit_parts = Vec::new();
        state
            .kits
            .for_each(|kit| kit_parts.extend(kit.publish(&mut game_state)));
        (input.state, input.kit_parts) = (Arc::new(game_state), kit_parts.into());
    }
    if std::mem::take(&mut state.core.dirty.panel_sources) {
        let mut sources = Vec::new();
        state
            .kits
            .for_each(|kit| sources.extend(kit.panel_sources()));
        input.resolver = state.core.create_resolver(sources);
    }
    state.core.dirty.content = false;
    input.layout = Arc::clone(state.core.layout.get_layout());
    input.mods = state.core.list_contents();
    input.merged_entries = Arc::clone(&state.gameplay.merger.get_result().entries);
    input.rule_table = Arc::clone(state.gameplay.get_rules());
}

fn build_state(state: &HostState) -> v1::GameState {
    let listed = state.core.mods.listed().iter();
    let content_conflicts = state.gameplay.merger.get_result().conflicts.iter().cloned();
    v1::GameState {
        revision: state.core.layout.get_layout().revision(),
        sidecar: Some(state.core.session.status.clone()),
        settings: Some(state.core.settings().clone()),
        mods: listed
            .map(|info| build_status(state, info.clone()))
            .collect(),
        conflicts: input::list_conflicts(state)
            .chain(content_conflicts)
            .take(MAX_CONFLICTS)
            .collect(),
        file_offers: state.file_offers.list_offers(),
        install: state.install.clone(),
        has_index: !state.index.is_empty(),
        profiles: (state.data.choices).list_profiles(state.core.mods.listed(), &state.data.records),
        left_data: state.data.records.left_data(),
        store: Some(state.data.get_store_status().clone()),
        ..Default::default()
    }
}

fn build_status(state: &HostState, mut info: v1::ModInfo) -> v1::ModStatus {
    let record = state.data.records.current(&info.id);
    let running = state.core.mods.running(&info.id);
    let is_starting = |it: &Running| state.kits.any(|kit| kit.is_starting(&it.worker));
    // A mod with no code has no process and no worker.
    let is_committed =
        state.gameplay.is_merged(&info.id) && running.map_or(info.pid == 0, |it| !is_starting(it));
    // The sidecar's list can be ahead of the game's state, or behind it.
    if record.disabled {
        info.set_state(ModState::Disabled);
    } else if info.state() == ModState::Running && !is_committed {
        info.set_state(ModState::Starting);
    }
    let mut status = v1::ModStatus {
        info: Some(info),
        enabled: !record.disabled,
        permissions: record.permissions,
        pinned_key: record.publisher_key,
        ..Default::default()
    };
    if let Some(declarations) = running.map(Running::declarations) {
        status.options.clone_from(&declarations.options);
        status.values = declarations.option_values(&record.options);
    }
    status
}
