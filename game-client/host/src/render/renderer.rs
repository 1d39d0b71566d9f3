//! One render pass: assembles a snapshot from each mod's cached elements, and publishes it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use outrigger_proto::contract::STAGE_PERMISSION;
use outrigger_proto::v1;
use tokio::sync::watch;

use super::mod_cache::{ElementCallback, FinishedPanel, ModCache, RenderContext};
use crate::background::Threads;
use crate::content::ModContent;
use crate::deferred_drop::{DeferredDrop, PendingDrops};
use crate::gameplay::RuleTable;
use crate::message::ModCall;
use crate::snapshot::{Snapshot, SnapshotPart};
use crate::tabs::{PanelResolver, TabLayout};

pub type SnapshotCallback = Box<dyn FnMut(&Snapshot) -> SnapshotPart + Send>;

/// The arguments of `Builder::render` and `Builder::render_elements`.
#[derive(Default)]
pub struct RenderCallbacks {
    pub snapshot: Option<SnapshotCallback>,
    pub element: Option<ElementCallback>,
}

/// All that a snapshot is rendered from. A field that has not changed is the same `Arc`.
#[derive(Clone, Default)]
pub struct RenderInput {
    pub state: Arc<v1::GameState>,
    pub kit_parts: Arc<[SnapshotPart]>,
    pub layout: Arc<TabLayout>,
    pub resolver: PanelResolver,
    /// The running mods, in load order.
    pub mods: Arc<[ModContent]>,
    pub merged_entries: Arc<[Arc<ModCall>]>,
    pub rule_table: Arc<RuleTable>,
}

/// The readers' end.
#[derive(Clone)]
pub struct Published {
    pub snapshot: Arc<ArcSwap<Snapshot>>,
    pub changes: watch::Receiver<()>,
    pub state_changes: watch::Receiver<()>,
}

pub struct Renderer {
    input: Arc<RenderInput>,
    /// The input of the previous pass.
    rendered_input: Arc<RenderInput>,
    /// The tabs must be assembled again, even if the input is unchanged.
    are_tabs_dirty: bool,
    context: RenderContext,
    /// By generation.
    caches: HashMap<u64, ModCache>,
    snapshot_callback: Option<SnapshotCallback>,
    current: Arc<ArcSwap<Snapshot>>,
    changes: watch::Sender<()>,
    state_changes: watch::Sender<()>,
    replaced_snapshots: DeferredDrop,
}

impl Renderer {
    pub fn new(
        callbacks: RenderCallbacks,
        on_finished: Arc<dyn Fn(FinishedPanel) + Send + Sync>,
        threads: &Threads,
        pending_drops: &PendingDrops,
    ) -> Self {
        Self {
            input: Arc::default(),
            rendered_input: Arc::default(),
            are_tabs_dirty: true,
            context: RenderContext {
                resolver: PanelResolver::default(),
                element_callback: callbacks.element,
                on_finished,
                threads: threads.clone(),
            },
            caches: HashMap::new(),
            snapshot_callback: callbacks.snapshot,
            current: Arc::default(),
            changes: watch::Sender::new(()),
            state_changes: watch::Sender::new(()),
            replaced_snapshots: DeferredDrop::new(pending_drops),
        }
    }

    pub fn subscribe(&self) -> Published {
        Published {
            snapshot: Arc::clone(&self.current),
            changes: self.changes.subscribe(),
            state_changes: self.state_changes.subscribe(),
        }
    }

    pub fn set_input(&mut self, input: Arc<RenderInput>) {
        self.input = input;
    }

    pub fn store_panel(&mut self, panel: FinishedPanel) {
        if let Some(cache) = self.caches.get_mut(&panel.generation) {
            cache.store_panel(panel);
            self.are_tabs_dirty = true;
        }
    }

    /// Publishes a snapshot if anything changed. Returns the delay after which to render again, if
    /// a mod's changes were postponed because it exceeded its share of CPU time.
    pub fn render(&mut self) -> Option<Duration> {
        let threads = self.context.threads.clone();
        threads.catch_panic("rendering a snapshot", || self.publish_changes());
        self.caches
            .values()
            .filter_map(ModCache::get_retry_delay)
            .min()
    }

    fn publish_changes(&mut self) {
        let input = Arc::clone(&self.input);
        let previous_input = std::mem::replace(&mut self.rendered_input, Arc::clone(&input));
        self.start_pass(&input, &previous_input);
        let previous = self.current.load_full();
        let mut next = Snapshot::clone(&previous);
        let mut has_changed = previous.revision == 0;

        if !Arc::ptr_eq(&input.state, &previous_input.state) && input.state != next.state {
            (next.state, has_changed) = (Arc::clone(&input.state), true);
        }
        if !are_identical(&next.kit_parts, &input.kit_parts) {
            (next.kit_parts, has_changed) = (input.kit_parts.to_vec(), true);
        }
        if std::mem::take(&mut self.are_tabs_dirty) {
            has_changed |= self.render_tabs(&input, &mut next);
        }
        has_changed |= self.render_stage(&input, &mut next);
        let have_same_declarations = |old: &ModContent, new: &ModContent| {
            Arc::ptr_eq(&old.game_declarations, &new.game_declarations)
                && old.granted_permissions == new.granted_permissions
        };
        if !Arc::ptr_eq(&previous_input.merged_entries, &input.merged_entries)
            || !are_pairwise(&previous_input.mods, &input.mods, have_same_declarations)
        {
            has_changed |= collect_declarations(&input, &mut next);
        }
        if !Arc::ptr_eq(&next.rule_table, &input.rule_table) {
            (next.rule_table, has_changed) = (Arc::clone(&input.rule_table), true);
        }
        drop(previous);
        if has_changed {
            self.publish(next);
        }
    }

    /// Leaves one cache for each running mod, and decides whether the tabs may have changed.
    fn start_pass(&mut self, input: &RenderInput, previous: &RenderInput) {
        let resolver = &input.resolver;
        if resolver.language != previous.resolver.language {
            self.caches.clear();
        }
        let have_sources_changed = !Arc::ptr_eq(&resolver.sources, &previous.resolver.sources);
        self.are_tabs_dirty |=
            have_sources_changed || !Arc::ptr_eq(&input.layout, &previous.layout);
        self.context.resolver = resolver.clone();
        let mut previous_caches = std::mem::take(&mut self.caches);
        for content in &*input.mods {
            let cache = previous_caches.remove(&content.generation);
            let cache = cache.filter(|cache| cache.is_valid_for(content));
            let mut cache = cache.unwrap_or_else(|| ModCache::new(content, &self.context));
            self.are_tabs_dirty |= cache.start_pass(content, have_sources_changed);
            self.caches.insert(content.generation, cache);
        }
    }

    fn render_tabs(&mut self, input: &RenderInput, snapshot: &mut Snapshot) -> bool {
        let mut parts = Vec::new();
        let sources = &input.resolver.sources;
        let tabs = input
            .layout
            .assemble(&input.mods, sources, |content, panel| {
                let cache = self.caches.get_mut(&content.generation)?;
                let rendered = cache.render_panel(content, panel, &self.context)?;
                parts.extend(rendered.part.clone());
                Some(rendered.element.clone())
            });
        let has_changed = tabs != *snapshot.tabs;
        if has_changed {
            (snapshot.tabs, snapshot.rendered_panels) = (Arc::new(tabs), parts.into());
        }
        has_changed
    }

    fn render_stage(&mut self, input: &RenderInput, snapshot: &mut Snapshot) -> bool {
        let (mut layers, mut parts) = (Vec::new(), Vec::new());
        for content in input
            .mods
            .iter()
            .filter(|it| it.is_granted(STAGE_PERMISSION))
        {
            let cache = self.caches.get_mut(&content.generation);
            if let Some(rendered) = cache.and_then(|it| it.render_layer(content, &self.context)) {
                layers.push(rendered.element.clone());
                parts.extend(rendered.part.clone());
            }
        }
        let has_changed = !are_pairwise(&snapshot.stage, &layers, |old, new| {
            Arc::ptr_eq(&old.shapes, &new.shapes)
        });
        if has_changed {
            (snapshot.stage, snapshot.rendered_layers) = (layers.into(), parts.into());
        }
        has_changed
    }

    fn publish(&mut self, mut next: Snapshot) {
        next.revision += 1;
        if let Some(callback) = &mut self.snapshot_callback {
            // After a panic, the snapshot has the callback's previous result.
            let threads = &self.context.threads;
            let rendered = threads.catch_panic("the game's render callback", || callback(&next));
            next.rendered = rendered.or(next.rendered);
        }
        let next = Arc::new(next);
        let previous = self.current.swap(Arc::clone(&next));
        if !Arc::ptr_eq(&previous.state, &next.state) {
            self.state_changes.send_replace(());
        }
        self.changes.send_replace(());
        self.replaced_snapshots.push(previous);
        self.replaced_snapshots.collect();
    }
}

fn collect_declarations(input: &RenderInput, snapshot: &mut Snapshot) -> bool {
    let declarations = input.mods.iter().flat_map(|content| {
        let declarations = content.game_declarations.iter();
        declarations.filter(|it| content.is_granted(&it.entry().sdk.permission))
    });
    let declarations: Arc<[_]> = input
        .merged_entries
        .iter()
        .chain(declarations)
        .cloned()
        .collect();
    let has_changed = !are_identical(&snapshot.declarations, &declarations);
    if has_changed {
        snapshot.declarations = declarations;
    }
    has_changed
}

fn are_identical<T: ?Sized>(old: &[Arc<T>], new: &[Arc<T>]) -> bool {
    are_pairwise(old, new, Arc::ptr_eq)
}

fn are_pairwise<T>(old: &[T], new: &[T], predicate: impl Fn(&T, &T) -> bool) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| predicate(old, new))
}
