//! One mod's rendered panels and layer. Rendering is charged to the mod, and a large table or plot
//! is rendered on a thread of the mod's own, so that no other mod waits for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use outrigger_proto::check::{Declarations, LiveValues};
use outrigger_proto::translation::in_language;
use outrigger_proto::v1::resolved_panel::Content;
use outrigger_proto::v1::{self, Availability, live_value::Value, panel, shape};

use crate::background::{Lane, Priority, Threads};
use crate::content::{Drawing, ModContent};
use crate::snapshot::{Element, SnapshotPart, StageLayer};
use crate::tabs::{PanelResolver, list_value_keys};

/// The cells and points that the render thread itself renders for one mod in one pass.
const INLINE_ITEMS: usize = 2000;

pub type ElementCallback = Arc<dyn Fn(Element) -> SnapshotPart + Send + Sync>;

/// The address of a panel in the `Declarations` that its cache holds.
type PanelId = usize;
/// The live values that a panel was rendered from, compared by address.
type PanelInputs = Vec<Option<Arc<v1::LiveValue>>>;

#[derive(Clone)]
pub struct RenderContext {
    pub resolver: PanelResolver,
    pub element_callback: Option<ElementCallback>,
    pub on_finished: Arc<dyn Fn(FinishedPanel) + Send + Sync>,
    pub threads: Threads,
}

/// A panel or a layer, and what the game's callback returned for it.
#[derive(Clone)]
pub struct Rendered<T> {
    pub element: T,
    pub part: Option<SnapshotPart>,
}

/// The result of a job on a mod's thread.
pub struct FinishedPanel {
    pub generation: u64,
    id: PanelId,
    cached: CachedPanel,
    declarations: Arc<Declarations>,
    language: Arc<str>,
}

pub struct ModCache {
    declarations: Arc<Declarations>,
    language: Arc<str>,
    /// The live values as of the previous pass.
    values: Arc<LiveValues>,
    panels: HashMap<PanelId, CachedPanel>,
    layer: Option<(Drawing, Rendered<StageLayer>)>,
    lane: Lane,
    pass: Pass,
}

#[derive(Default)]
struct CachedPanel {
    /// `None` until the first rendering.
    inputs: Option<PanelInputs>,
    rendered: Option<Rendered<v1::ResolvedPanel>>,
    is_in_progress: bool,
}

/// The state of one render pass.
#[derive(Default)]
struct Pass {
    have_sources_changed: bool,
    remaining_items: usize,
    /// Not zero while the mod exceeds its share of CPU time.
    delay: Duration,
    has_postponed: bool,
}

impl ModCache {
    pub fn new(content: &ModContent, context: &RenderContext) -> Self {
        Self {
            declarations: Arc::clone(&content.declarations),
            language: Arc::clone(&context.resolver.language),
            values: Arc::default(),
            panels: HashMap::new(),
            layer: None,
            lane: Lane::new(&context.threads, "panels", Priority::Background),
            pass: Pass::default(),
        }
    }

    pub fn is_valid_for(&self, content: &ModContent) -> bool {
        Arc::ptr_eq(&self.declarations, &content.declarations)
    }

    /// Returns whether any of the mod's panels may have changed.
    pub fn start_pass(&mut self, content: &ModContent, have_sources_changed: bool) -> bool {
        let is_dirty = self.pass.has_postponed || !Arc::ptr_eq(&self.values, &content.values);
        self.values = Arc::clone(&content.values);
        self.pass = Pass {
            have_sources_changed,
            remaining_items: INLINE_ITEMS,
            delay: content.cpu.get_delay(),
            has_postponed: false,
        };
        is_dirty
    }

    pub fn get_retry_delay(&self) -> Option<Duration> {
        self.pass.has_postponed.then_some(self.pass.delay)
    }

    pub fn store_panel(&mut self, panel: FinishedPanel) {
        if Arc::ptr_eq(&panel.declarations, &self.declarations) && panel.language == self.language {
            self.panels.insert(panel.id, panel.cached);
        }
    }

    /// Returns the panel with its current values, or with earlier ones while it is postponed or
    /// in progress on the mod's thread.
    pub fn render_panel(
        &mut self,
        content: &ModContent,
        panel: &v1::Panel,
        context: &RenderContext,
    ) -> Option<&Rendered<v1::ResolvedPanel>> {
        let id = std::ptr::from_ref(panel).addr();
        let (cached, pass) = (self.panels.entry(id).or_default(), &mut self.pass);
        let is_list = matches!(
            panel.kind,
            Some(panel::Kind::Table(_) | panel::Kind::Plot(_))
        );
        let list_inputs = || list_value_keys(panel).map(|key| content.values.get(key));
        // What the game or a kit changes is shown at once, whatever the mod has cost.
        let is_required = cached.inputs.is_none() || (pass.have_sources_changed && !is_list);
        let is_current = cached.inputs.as_ref().is_some_and(|inputs| {
            let addresses = inputs.iter().map(|it| it.as_ref().map(Arc::as_ptr));
            addresses.eq(list_inputs().map(|it| it.map(Arc::as_ptr)))
        });
        if cached.is_in_progress || (is_current && !is_required) {
            return cached.rendered.as_ref();
        }
        let inputs: PanelInputs = list_inputs().map(Option::<&_>::cloned).collect();
        let item_count = match is_list {
            true => inputs.iter().flatten().map(|it| count_items(it)).sum(),
            false => 0,
        };
        if item_count > pass.remaining_items {
            if cached.rendered.is_none() {
                cached.rendered = context.render_placeholder(content, panel);
            }
            cached.is_in_progress = true;
            let (context, content) = (context.clone(), content.clone());
            let (panel, previous) = (panel.clone(), cached.rendered.clone());
            self.lane.run(move || {
                if content.cpu.wait_until_ready() {
                    let render = || context.render_panel(&content, &panel, previous);
                    let rendered = context.run_charged(&content, render);
                    (context.on_finished)(FinishedPanel {
                        generation: content.generation,
                        id,
                        cached: CachedPanel {
                            inputs: Some(inputs),
                            rendered,
                            is_in_progress: false,
                        },
                        declarations: content.declarations,
                        language: context.resolver.language,
                    });
                }
            });
        } else if pass.delay.is_zero() || is_required {
            pass.remaining_items -= item_count;
            let previous = cached.rendered.take();
            let render = || context.render_panel(content, panel, previous);
            // With the mod's own values unchanged, the game or a kit caused this work.
            cached.rendered = match is_current {
                true => context.run_guarded(content, render),
                false => context.run_charged(content, render),
            };
            cached.inputs = Some(inputs);
        } else {
            pass.has_postponed = true;
        }
        cached.rendered.as_ref()
    }

    /// Returns the current layer, or the previous one while it is postponed.
    pub fn render_layer(
        &mut self,
        content: &ModContent,
        context: &RenderContext,
    ) -> Option<&Rendered<StageLayer>> {
        match (&content.drawing, &self.layer) {
            (None, _) => self.layer = None,
            (Some(new), Some((old, _))) if Arc::ptr_eq(&new.shapes, &old.shapes) => {}
            (Some(_), Some(_)) if !self.pass.delay.is_zero() => self.pass.has_postponed = true,
            (Some(drawing), _) => {
                let rendered = context.render_layer(content, drawing);
                self.layer = rendered.map(|it| (drawing.clone(), it));
            }
        }
        self.layer.as_ref().map(|(_, rendered)| rendered)
    }
}

impl RenderContext {
    /// Returns `previous` if the result is equal, so that its part stays the same `Arc`.
    fn render_panel(
        &self,
        content: &ModContent,
        panel: &v1::Panel,
        previous: Option<Rendered<v1::ResolvedPanel>>,
    ) -> Option<Rendered<v1::ResolvedPanel>> {
        let element = match previous {
            Some(mut previous) => {
                if !self
                    .resolver
                    .update(content, panel, &mut previous.element)?
                {
                    return Some(previous);
                }
                previous.element
            }
            None => self.resolver.resolve(content, panel)?,
        };
        Some(self.attach_part(element, |it| Element::Panel(it)))
    }

    /// A table or a plot whose values are pending.
    fn render_placeholder(
        &self,
        content: &ModContent,
        panel: &v1::Panel,
    ) -> Option<Rendered<v1::ResolvedPanel>> {
        let without_values = ModContent {
            values: Arc::default(),
            ..content.clone()
        };
        self.run_charged(content, || {
            let mut element = self.resolver.resolve(&without_values, panel)?;
            match &mut element.content {
                Some(Content::Table(table)) => table.set_availability(Availability::Pending),
                Some(Content::Plot(plot)) => (plot.series.iter_mut())
                    .for_each(|series| series.set_availability(Availability::Pending)),
                _ => {}
            }
            Some(self.attach_part(element, |it| Element::Panel(it)))
        })
    }

    fn render_layer(
        &self,
        content: &ModContent,
        drawing: &Drawing,
    ) -> Option<Rendered<StageLayer>> {
        self.run_charged(content, || {
            let layer = StageLayer {
                mod_id: Arc::clone(&content.mod_id),
                shapes: translate_shapes(&drawing.shapes, &self.resolver.language),
                drawn_at: drawing.drawn_at,
            };
            Some(self.attach_part(layer, |it| Element::Layer(it)))
        })
    }

    fn run_charged<T>(
        &self,
        content: &ModContent,
        render: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        self.run_guarded(content, || content.cpu.charge(render))
    }

    /// An element whose rendering panics is left out.
    fn run_guarded<T>(
        &self,
        content: &ModContent,
        render: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let _span = tracing::debug_span!("mod", id = &*content.mod_id).entered();
        self.threads
            .catch_panic("rendering a panel or a layer", render)?
    }

    fn attach_part<T>(&self, element: T, wrap: impl Fn(&T) -> Element) -> Rendered<T> {
        let part = self.element_callback.as_ref().map(|it| it(wrap(&element)));
        Rendered { element, part }
    }
}

fn count_items(value: &v1::LiveValue) -> usize {
    match &value.value {
        Some(Value::Series(series)) => series.items.len(),
        Some(Value::Points(points)) => points.items.len(),
        Some(Value::Rows(rows)) => rows.items.iter().map(|row| row.cells.len()).sum(),
        _ => 0,
    }
}

/// Returns the same `Arc` unless a text shape has several languages.
fn translate_shapes(original: &Arc<[v1::Shape]>, language: &str) -> Arc<[v1::Shape]> {
    let mut shapes = Arc::clone(original);
    for (index, shape) in original.iter().enumerate() {
        if let Some(shape::Kind::Text(text)) = &shape.kind
            && let translated = in_language(&text.text, language)
            && translated != text.text
        {
            let mut text = text.clone();
            translated.clone_into(&mut text.text);
            Arc::make_mut(&mut shapes)[index].kind = Some(shape::Kind::Text(text));
        }
    }
    shapes
}
