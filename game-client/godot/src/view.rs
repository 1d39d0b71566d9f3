//! The latest snapshot as Variants. Each part is converted when a script first reads it, and again
//! only after it has changed.

use std::collections::HashMap;
use std::sync::Arc;

use godot::prelude::*;
use outrigger_host::{Builder, Contract, Element, ModCall, Snapshot, SnapshotPart, v1};
use outrigger_proto::Refusal;
use outrigger_proto::schema::MessageSchema;

use crate::codec::Access::{Mutable, ReadOnly};
use crate::codec::{SharedCodec, convert_text};
use crate::error::Result;
use crate::ffi::set_keyed;
use crate::layer::{OutriggerLayer, PreparedLayer};
use crate::panel::{OutriggerPanel, PreparedPanel};
use crate::state::PreparedState;

type Calls = Arc<[Arc<ModCall>]>;

/// The declarations by name, grouped on the render thread. An unchanged list stays the same `Arc`.
#[derive(Default)]
struct Declarations {
    source: Calls,
    by_name: HashMap<String, Calls>,
}

/// What the render thread attaches to a snapshot.
#[derive(Clone, Default)]
struct Prepared {
    declarations: Arc<Declarations>,
    state: Arc<PreparedState>,
}

/// Variants by the address of their source, which it holds so that no address is reused.
struct Conversions<T: ?Sized>(HashMap<*const (), (Arc<T>, Variant)>);

type PartConversions = Conversions<dyn std::any::Any + Send + Sync>;

/// A signal's name and arguments.
pub type Emission = (&'static str, Vec<Variant>);

#[derive(Default)]
pub struct View {
    codec: SharedCodec,
    contract: Option<Contract>,
    snapshot: Arc<Snapshot>,
    prepared: Prepared,
    state: Option<Variant>,
    mods: Conversions<[u8]>,
    conflicts: Conversions<[u8]>,
    tab_list: Option<Variant>,
    tabs: HashMap<String, Variant>,
    panels: PartConversions,
    stage: Option<Variant>,
    layers: PartConversions,
    declaration_lists: HashMap<String, Variant>,
    declaration_entries: HashMap<String, Conversions<ModCall>>,
}

/// Has the render thread prepare what a [`View`] reads.
pub fn attach_renderers(builder: Builder) -> Builder {
    let mut prepared = Prepared::default();
    let builder = builder.render(move |snapshot| {
        if !Arc::ptr_eq(&prepared.declarations.source, &snapshot.declarations) {
            prepared.declarations = Arc::new(prepared.declarations.regroup(&snapshot.declarations));
        }
        if !Arc::ptr_eq(&prepared.state.source, &snapshot.state) {
            prepared.state = Arc::new(PreparedState::new(&snapshot.state, &prepared.state));
        }
        Arc::new(prepared.clone())
    });
    builder.render_elements(|element| -> SnapshotPart {
        match element {
            Element::Panel(panel) => Arc::new(PreparedPanel::new(panel)),
            Element::Layer(layer) => Arc::new(PreparedLayer::new(&layer.shapes)),
        }
    })
}

impl View {
    pub fn new(contract: Contract) -> Self {
        Self {
            contract: Some(contract),
            ..Self::default()
        }
    }

    pub fn get_snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Returns the signals that announce what differs in `snapshot`.
    pub fn update(&mut self, snapshot: &Arc<Snapshot>) -> Vec<Emission> {
        let mut emissions = Vec::new();
        if Arc::ptr_eq(&self.snapshot, snapshot) {
            return emissions;
        }
        let previous = std::mem::replace(&mut self.snapshot, Arc::clone(snapshot));
        let prepared = snapshot.part::<Prepared>().cloned().unwrap_or_default();
        let old = std::mem::replace(&mut self.prepared, prepared).declarations;
        let (old, new) = (&old.by_name, &self.prepared.declarations.by_name);
        for name in new
            .keys()
            .chain(old.keys().filter(|it| !new.contains_key(*it)))
        {
            if old.get(name).map(Arc::as_ptr) != new.get(name).map(Arc::as_ptr) {
                self.declaration_lists.remove(name);
                emissions.push(("declarations_changed", vec![name.to_variant()]));
            }
        }
        if !Arc::ptr_eq(&previous.state, &snapshot.state) {
            self.state = None;
            emissions.push(("state_changed", Vec::new()));
        }
        if !Arc::ptr_eq(&previous.tabs, &snapshot.tabs) {
            self.tab_list = None;
            self.tabs.clear();
            self.panels.retain(snapshot.rendered_panels());
            emissions.push(("tabs_changed", Vec::new()));
        }
        if !Arc::ptr_eq(&previous.stage, &snapshot.stage) {
            self.stage = None;
            self.layers.retain(snapshot.rendered_layers());
            emissions.push(("stage_changed", Vec::new()));
        }
        emissions
    }

    pub fn get_game_info(&mut self) -> Variant {
        let info = self.contract.as_ref().map(|it| it.info().clone());
        (self.codec.borrow_mut()).convert_message(&info.unwrap_or_default(), ReadOnly)
    }

    pub fn get_state(&mut self) -> Variant {
        let convert = || {
            let (source, mut codec) = (&self.prepared.state, self.codec.borrow_mut());
            let schema = MessageSchema::of::<v1::GameState>();
            let remainder = codec.decode(schema, &source.remainder, ReadOnly);
            let mut state = remainder.call("duplicate", &[]);
            let (mod_schema, conflict_schema) = (
                MessageSchema::of::<v1::ModStatus>(),
                MessageSchema::of::<v1::Conflict>(),
            );
            for (name, schema, items, cache) in [
                ("mods", mod_schema, &source.mods, &mut self.mods),
                (
                    "conflicts",
                    conflict_schema,
                    &source.conflicts,
                    &mut self.conflicts,
                ),
            ] {
                cache.retain(items);
                let items =
                    (items.iter()).map(|it| cache.get(it, || codec.decode(schema, it, ReadOnly)));
                set_keyed(
                    &mut state,
                    &name.to_variant(),
                    &ReadOnly.create_array(items),
                );
            }
            ReadOnly.finish_dictionary(state)
        };
        self.state.get_or_insert_with(convert).clone()
    }

    pub fn get_tabs(&mut self) -> Variant {
        let convert =
            || (self.codec.borrow_mut()).convert_message(&self.snapshot.list_tabs(), ReadOnly);
        self.tab_list.get_or_insert_with(convert).clone()
    }

    pub fn get_tab(&mut self, key: &str) -> Variant {
        if let Some(tab) = self.tabs.get(key) {
            return tab.clone();
        }
        let Some(tab) = self.convert_tab(key) else {
            return VarDictionary::new().to_variant();
        };
        self.tabs.insert(key.to_owned(), tab.clone());
        tab
    }

    fn convert_tab(&mut self, key: &str) -> Option<Variant> {
        let (tabs, mut parts) = (&self.snapshot.tabs, self.snapshot.rendered_panels());
        let mut create_tab = |mut tab: Variant, lists: &[(&str, &[SnapshotPart])]| {
            for (name, parts) in lists {
                let panels = parts.iter().map(|part| {
                    let create = || OutriggerPanel::create(downcast_part(part), &self.codec);
                    self.panels.get(part, || create().to_variant())
                });
                set_keyed(&mut tab, &name.to_variant(), &ReadOnly.create_array(panels));
            }
            Some(ReadOnly.finish_dictionary(tab))
        };
        // The parts are in the order of these two loops.
        for tab in &tabs.tabs {
            let panels = parts.split_off(..tab.panels.len())?;
            if tab.key == key {
                let header = v1::ResolvedTab {
                    key: tab.key.clone(),
                    title: tab.title.clone(),
                    icon: tab.icon,
                    panels: Vec::new(),
                };
                let header = (self.codec.borrow_mut()).convert_message(&header, Mutable);
                return create_tab(header, &[("panels", panels)]);
            }
        }
        for tab in &tabs.game_tabs {
            let (top, bottom) = (
                parts.split_off(..tab.top.len())?,
                parts.split_off(..tab.bottom.len())?,
            );
            if tab.key == key {
                let header =
                    vdict! { "key" => key, "title" => &convert_text(&tab.title) }.to_variant();
                return create_tab(header, &[("top", top), ("bottom", bottom)]);
            }
        }
        None
    }

    pub fn get_stage(&mut self) -> Variant {
        let convert = || {
            let layers = self
                .snapshot
                .stage
                .iter()
                .zip(self.snapshot.rendered_layers());
            ReadOnly.create_array(layers.map(|(layer, part)| {
                let create = || OutriggerLayer::create(layer, downcast_part(part), &self.codec);
                self.layers.get(part, || create().to_variant())
            }))
        };
        self.stage.get_or_insert_with(convert).clone()
    }

    pub fn get_declarations(&mut self, name: &str) -> Result<Variant> {
        if let Some(list) = self.declaration_lists.get(name) {
            return Ok(list.clone());
        }
        if let Some(contract) = &self.contract
            && !contract.calls().named(name)?.sdk.setup_only
        {
            let message = "the call is not `setup_only`, so it arrives through call_received";
            return Err(Refusal::new("", message).into());
        }
        let calls = self
            .prepared
            .declarations
            .by_name
            .get(name)
            .cloned()
            .unwrap_or_default();
        let entries = self.declaration_entries.entry(name.to_owned()).or_default();
        entries.retain(&calls);
        let keys = ["mod", "value", "patched_by"].map(|key| key.to_variant());
        let list = ReadOnly.create_array(calls.iter().map(|call| {
            entries.get(call, || {
                let values = [
                    call.mod_id.to_variant(),
                    (self.codec.borrow_mut()).decode(
                        &call.entry().payload,
                        call.argument.bytes(),
                        ReadOnly,
                    ),
                    ReadOnly.create_array(call.patched_by.iter().map(ToGodot::to_variant)),
                ];
                let mut entry = VarDictionary::new().to_variant();
                (keys.iter().zip(&values)).for_each(|(key, it)| set_keyed(&mut entry, key, it));
                ReadOnly.finish_dictionary(entry)
            })
        }));
        self.declaration_lists.insert(name.to_owned(), list.clone());
        Ok(list)
    }
}

impl Declarations {
    fn regroup(&self, source: &Calls) -> Self {
        let mut groups = HashMap::<&str, Vec<_>>::new();
        for call in &**source {
            groups
                .entry(call.name())
                .or_default()
                .push(Arc::clone(call));
        }
        let by_name = groups.into_iter().map(|(name, calls)| {
            let is_same = |old: &&Calls| {
                old.iter()
                    .map(Arc::as_ptr)
                    .eq(calls.iter().map(Arc::as_ptr))
            };
            let previous = self.by_name.get(name).filter(is_same).cloned();
            (name.to_owned(), previous.unwrap_or_else(|| calls.into()))
        });
        Self {
            source: Arc::clone(source),
            by_name: by_name.collect(),
        }
    }
}

impl<T: ?Sized> Conversions<T> {
    fn get(&mut self, source: &Arc<T>, convert: impl FnOnce() -> Variant) -> Variant {
        let entry = self.0.entry(Arc::as_ptr(source).cast());
        entry
            .or_insert_with(|| (Arc::clone(source), convert()))
            .1
            .clone()
    }

    /// Discards the conversions of everything but `sources`.
    fn retain(&mut self, sources: &[Arc<T>]) {
        let mut previous = std::mem::take(&mut self.0);
        let addresses = sources.iter().map(|it| Arc::as_ptr(it).cast());
        self.0
            .extend(addresses.filter_map(|it| previous.remove_entry(&it)));
    }
}

impl<T: ?Sized> Default for Conversions<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

fn downcast_part<T: Send + Sync + 'static>(part: &SnapshotPart) -> Arc<T> {
    let part = Arc::clone(part).downcast();
    part.unwrap_or_else(|_| unreachable!("`attach_renderers` chooses each element's type"))
}
