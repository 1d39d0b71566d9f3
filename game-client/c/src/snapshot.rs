//! A snapshot's JSON, written off the game thread.
//!
//! Whatever a mod can make large is a numbered part, which is written once and which a game needs
//! to parse only once. The outline refers to the parts by number.

use std::ffi::{CString, c_char};
use std::io::Write;
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use outrigger_host::{Element, Snapshot, SnapshotPart, v1};
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::{BuiltIn, Contract, sdk};
use serde_json::{Value, json};

use crate::declarations::Declarations;
use crate::json::write_joined;
use crate::part::Part;

/// This crate's share of a snapshot.
pub struct Rendered {
    pub revision: u64,
    pub outline: CString,
    /// The outline's `tabs`, `stage` and `state` properties, without braces.
    pub properties: String,
    pub declarations: Arc<Declarations>,
    /// The panels, the layers and the state, sorted by number.
    parts: Vec<Arc<Part>>,
}

pub struct Renderer {
    /// Each is the JSON for the previous snapshot, with what it was written from.
    tabs: Option<(Arc<v1::ResolvedTabs>, String)>,
    state: Option<(Arc<v1::GameState>, Arc<Part>)>,
    declarations: Arc<Declarations>,
}

impl Rendered {
    pub fn of(snapshot: &Snapshot) -> &Arc<Self> {
        snapshot.part().expect("every snapshot is rendered")
    }

    /// Returns the text of a part, which a zero byte follows.
    pub fn find_part(&self, number: u64) -> Option<&str> {
        match self.parts.binary_search_by_key(&number, |part| part.number) {
            Ok(index) => Some(self.parts[index].as_str()),
            Err(_) => self.declarations.find_part(number),
        }
    }

    pub fn get_outline(&self) -> *const c_char {
        self.outline.as_ptr()
    }
}

pub fn to_clock_ms(instant: Instant) -> f64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    instant.saturating_duration_since(*ORIGIN).as_secs_f64() * 1000.0
}

/// The callback for `Builder::render_elements`. The host charges its time to the element's mod.
pub fn render_element(element: Element) -> SnapshotPart {
    let mut json = Vec::new();
    match element {
        Element::Panel(panel) => write_message(&mut json, panel),
        Element::Layer(layer) => {
            let (mod_id, drawn_at) = (json!(*layer.mod_id), to_clock_ms(layer.drawn_at));
            let _ = write!(
                json,
                r#"{{"mod":{mod_id},"drawnAtMs":{drawn_at:.3},"shapes":"#
            );
            write_joined(&mut json, *b"[]", &*layer.shapes, write_message);
            json.push(b'}');
        }
    }
    Arc::new(Part::new(json))
}

impl Renderer {
    pub fn new(contract: &Contract) -> Self {
        // Starts the clock before any layer is drawn.
        to_clock_ms(Instant::now());
        Self {
            tabs: None,
            state: None,
            declarations: Arc::new(Declarations::new(contract)),
        }
    }

    /// The callback for `Builder::render`. Its cost does not depend on the size of any part.
    pub fn render(&mut self, snapshot: &Snapshot) -> Arc<Rendered> {
        let downcast = |parts: &[SnapshotPart]| -> Vec<Arc<Part>> {
            let parts = parts.iter().cloned();
            parts.filter_map(|part| part.downcast().ok()).collect()
        };
        let (mut parts, layers) = (
            downcast(snapshot.rendered_panels()),
            downcast(snapshot.rendered_layers()),
        );
        self.tabs
            .take_if(|(tabs, _)| !Arc::ptr_eq(tabs, &snapshot.tabs));
        let write_tabs = || {
            (
                Arc::clone(&snapshot.tabs),
                write_tabs_outline(&snapshot.tabs, &parts),
            )
        };
        let (_, tabs) = self.tabs.get_or_insert_with(write_tabs);
        self.state
            .take_if(|(state, _)| !Arc::ptr_eq(state, &snapshot.state));
        let (_, state) = self.state.get_or_insert_with(|| {
            let mut json = Vec::new();
            write_message(&mut json, &*snapshot.state);
            (Arc::clone(&snapshot.state), Arc::new(Part::new(json)))
        });
        if let Some(declarations) = self.declarations.update(&snapshot.declarations) {
            self.declarations = Arc::new(declarations);
        }

        let stage: Value = layers.iter().map(|part| part.to_reference()).collect();
        let properties = format!(
            r#""tabs":{tabs},"stage":{stage},"state":{}"#,
            state.to_reference()
        );
        // Zero is reserved for a failed call.
        let (revision, references) = (snapshot.revision + 1, self.declarations.format_references());
        let outline = format!(r#"{{"revision":{revision},{properties},{references}}}"#);
        parts.extend(layers.into_iter().chain([Arc::clone(state)]));
        parts.sort_by_key(|part| part.number);
        Arc::new(Rendered {
            revision,
            outline: CString::new(outline).expect("JSON escapes zero bytes"),
            properties,
            declarations: Arc::clone(&self.declarations),
            parts,
        })
    }
}

/// Writes `tabs` with a reference in place of each panel.
fn write_tabs_outline(tabs: &v1::ResolvedTabs, panels: &[Arc<Part>]) -> String {
    let mut skeleton = tabs.clone();
    let lists = (skeleton.game_tabs.iter_mut()).flat_map(|tab| [&mut tab.top, &mut tab.bottom]);
    let lists = skeleton
        .tabs
        .iter_mut()
        .map(|tab| &mut tab.panels)
        .chain(lists);
    let lengths: Vec<usize> = lists.map(|list| std::mem::take(list).len()).collect();
    let (mut outline, mut lengths) = (sdk::to_json(&skeleton), lengths.into_iter());
    let mut references = panels.iter().map(|part| part.to_reference());
    for (kind, list_names) in [("tabs", &["panels"][..]), ("gameTabs", &["top", "bottom"])] {
        for tab in outline[kind].as_array_mut().into_iter().flatten() {
            for (name, length) in list_names.iter().zip(&mut lengths) {
                tab[name] = references.by_ref().take(length).collect();
            }
        }
    }
    outline.to_string()
}

fn write_message<M: BuiltIn>(output: &mut Vec<u8>, message: &M) {
    let encoded = message.encode_to_vec();
    let json = MessageSchema::of::<M>().json(&encoded, Flow::ToMod);
    serde_json::to_writer(output, &json).expect("a checked message is valid JSON");
}
