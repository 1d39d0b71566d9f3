//! What the host publishes for the game to draw.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::v1;

use crate::gameplay::RuleTable;
use crate::message::ModCall;

/// A value that a kit or a render callback attaches to a snapshot.
pub type SnapshotPart = Arc<dyn Any + Send + Sync>;

/// Everything that mods contribute at one instant. A field that has not changed is the same `Arc`
/// as in the previous snapshot.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Increases with each snapshot.
    pub revision: u64,
    /// The settings, the mods and the sidecar, and what kits add.
    pub state: Arc<v1::GameState>,
    /// The tabs, with every value looked up.
    pub tabs: Arc<v1::ResolvedTabs>,
    /// The layers of the mods that may draw, the last on top.
    pub stage: Arc<[StageLayer]>,
    /// The merged content, then what running mods have declared through the game's own contract.
    /// Under each name, the game's entries come first and the mods' follow in load order.
    pub declarations: Arc<[Arc<ModCall>]>,
    pub(crate) rule_table: Arc<RuleTable>,
    pub(crate) kit_parts: Vec<SnapshotPart>,
    pub(crate) rendered: Option<SnapshotPart>,
    pub(crate) rendered_panels: Arc<[SnapshotPart]>,
    pub(crate) rendered_layers: Arc<[SnapshotPart]>,
}

/// What one mod has drawn over the game.
#[derive(Clone, Debug)]
pub struct StageLayer {
    /// The mod.
    pub mod_id: Arc<str>,
    /// Drawn in order.
    pub shapes: Arc<[v1::Shape]>,
    /// When the shapes began to fade.
    pub drawn_at: Instant,
}

/// The argument of [`Builder::render_elements`](crate::Builder::render_elements).
#[derive(Clone, Copy, Debug)]
pub enum Element<'a> {
    /// A panel of a tab.
    Panel(&'a v1::ResolvedPanel),
    /// A layer of the stage.
    Layer(&'a StageLayer),
}

impl Snapshot {
    /// The mod's tab with this key, `<mod>/<id>`, if it is published.
    pub fn tab(&self, key: &str) -> Option<&v1::ResolvedTab> {
        self.tabs.tabs.iter().find(|tab| tab.key == key)
    }

    /// The tab strip: every tab without its panels.
    pub fn list_tabs(&self) -> v1::TabList {
        let create_header = |key: &str, title: &str, icon| v1::TabHeader {
            key: key.to_owned(),
            title: title.to_owned(),
            icon,
            mod_id: key.split_once('/').unwrap_or_default().0.to_owned(),
        };
        let (tabs, game_tabs) = (self.tabs.tabs.iter(), self.tabs.game_tabs.iter());
        v1::TabList {
            revision: self.tabs.revision,
            tabs: Vec::from_iter(tabs.map(|it| create_header(&it.key, &it.title, it.icon))),
            game_tabs: Vec::from_iter(game_tabs.map(|it| create_header(&it.key, &it.title, None))),
        }
    }

    /// Each declaration with its mod's id, as the type given to
    /// [`Builder::calls`](crate::Builder::calls).
    pub fn declared<M: Any>(&self) -> impl Iterator<Item = (&str, &M)> {
        let declarations = self.declarations.iter();
        declarations.filter_map(|it| Some((it.mod_id.as_str(), it.argument.get()?)))
    }

    /// What a kit has published, or [`Builder::render`](crate::Builder::render) has returned.
    pub fn part<T: Any>(&self) -> Option<&T> {
        let mut parts = self.kit_parts.iter().chain(&self.rendered);
        parts.find_map(|part| part.downcast_ref())
    }

    /// What [`Builder::render_elements`](crate::Builder::render_elements) returned for each panel:
    /// those of the mods' tabs, then the top and the bottom ones of each of the game's tabs.
    pub fn rendered_panels(&self) -> &[SnapshotPart] {
        &self.rendered_panels
    }

    /// What [`Builder::render_elements`](crate::Builder::render_elements) returned for each layer.
    pub fn rendered_layers(&self) -> &[SnapshotPart] {
        &self.rendered_layers
    }
}
