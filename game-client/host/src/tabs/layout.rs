//! Which tabs and extensions are shown, and in what order.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use outrigger_proto::limits::{EXTENSIONS_IN_ALL, TABS_IN_ALL};
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::{self, Slot};

use super::panels::PanelSources;
use crate::content::ModContent;

/// A worker's generation, and an index among its declarations of one kind.
type DeclarationId = (u64, usize);

/// Applies the limits that all mods share.
pub struct LayoutPlanner {
    layout: Arc<TabLayout>,
    /// The declarations already reported as withheld, with the name of their call.
    withheld: HashSet<(&'static str, DeclarationId)>,
}

/// The declarations that are shown, in display order.
#[derive(Clone, Default)]
pub struct TabLayout {
    revision: u64,
    /// The key and title of each of the game's own tabs.
    game_tabs: Arc<[(String, String)]>,
    tabs: Vec<DeclarationId>,
    extensions: Vec<DeclarationId>,
}

/// A declaration that the game withholds.
#[derive(Debug)]
pub struct Rejection {
    /// The worker that declared it.
    pub worker: v1::WorkerId,
    /// The name of the call that declared it.
    pub call: &'static str,
    /// Its id among that call's declarations.
    pub id: String,
    /// The reason, for the mod's author.
    pub reason: String,
}

/// One list of panels in a `ResolvedTabs`, ordered as `Snapshot::rendered_panels` is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PanelList {
    ModTab(usize),
    GameTab { index: usize, is_bottom: bool },
}

impl LayoutPlanner {
    pub fn new(game_tabs: Vec<(String, String)>) -> Self {
        let layout = TabLayout {
            game_tabs: game_tabs.into(),
            ..TabLayout::default()
        };
        Self {
            layout: Arc::new(layout),
            withheld: HashSet::new(),
        }
    }

    pub fn get_layout(&self) -> &Arc<TabLayout> {
        &self.layout
    }

    /// Recomputes the layout, and returns the declarations that are newly withheld. `mods` is in
    /// load order, so the same mods meet the limits whichever committed first.
    pub fn update<'a>(&mut self, mods: impl Iterator<Item = &'a ModContent>) -> Vec<Rejection> {
        let (mut tabs, mut extensions, mut rejections) = (Vec::new(), Vec::new(), Vec::new());
        let previously_withheld = std::mem::take(&mut self.withheld);
        let describe_limit = |limit: usize, kind: &str| {
            format!("all mods together may show {limit} {kind}, and earlier ones have taken them")
        };
        for content in mods {
            let generation = content.generation;
            let mut withhold = |call, index, id, reason| {
                let key = (call, (generation, index));
                self.withheld.insert(key);
                if !previously_withheld.contains(&key) {
                    let mod_id = content.mod_id.to_string();
                    let worker = v1::WorkerId { mod_id, generation };
                    rejections.push(Rejection {
                        worker,
                        call,
                        id,
                        reason,
                    });
                }
            };
            for (index, tab) in content.declarations.tabs.iter().enumerate() {
                if tabs.len() < TABS_IN_ALL {
                    tabs.push(((tab.order, format_key(content, tab)), (generation, index)));
                } else {
                    let reason = describe_limit(TABS_IN_ALL, "tabs");
                    withhold("tabs.register", index, tab.id.clone(), reason);
                }
            }
            for (index, extension) in content.declarations.extensions.iter().enumerate() {
                let key = &extension.tab_key;
                let reason = if self.layout.find_game_tab(key).is_none() {
                    let keys = self.layout.game_tabs.iter().map(|(key, _)| key.as_str());
                    unknown_name("tab of this game", key, keys)
                } else if extensions.len() == EXTENSIONS_IN_ALL {
                    describe_limit(EXTENSIONS_IN_ALL, "extensions")
                } else {
                    extensions.push(((extension.order, &content.mod_id), (generation, index)));
                    continue;
                };
                let slot = match extension.slot() {
                    Slot::Top => "top",
                    _ => "bottom",
                };
                withhold("tabs.extend", index, format!("{key}/{slot}"), reason);
            }
        }
        let layout = Arc::make_mut(&mut self.layout);
        (layout.tabs, layout.extensions) = (sort_ids(tabs), sort_ids(extensions));
        layout.revision += 1;
        rejections
    }
}

impl TabLayout {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Builds the tabs from what `resolve_panel` returns. It is called for each panel, in the
    /// order of `Snapshot::rendered_panels`.
    pub fn assemble<'a>(
        &self,
        mods: &'a [ModContent],
        sources: &[Arc<dyn PanelSources>],
        mut resolve_panel: impl FnMut(&'a ModContent, &'a v1::Panel) -> Option<v1::ResolvedPanel>,
    ) -> v1::ResolvedTabs {
        let game_tabs = self.game_tabs.iter().cloned();
        let game_tabs = game_tabs.map(|(key, title)| v1::ResolvedGameTab {
            key,
            title,
            ..Default::default()
        });
        let mut resolved = v1::ResolvedTabs {
            revision: self.revision,
            game_tabs: game_tabs.collect(),
            ..Default::default()
        };
        let mut groups = Vec::new();
        let find_list = |key: &str, is_bottom| {
            let index = self.find_game_tab(key)?;
            Some(PanelList::GameTab { index, is_bottom })
        };
        for source in sources {
            source.describe_subject(&mut resolved);
            for content in mods {
                for (key, panels) in source.list_panels(&content.declarations) {
                    groups.extend(find_list(key, true).map(|list| (list, content, panels)));
                }
            }
        }
        let by_generation: HashMap<_, _> = mods.iter().map(|it| (it.generation, it)).collect();
        let find_mod =
            |(generation, index): &DeclarationId| Some((*by_generation.get(generation)?, *index));
        for (content, index) in self.tabs.iter().filter_map(find_mod) {
            let tab = &content.declarations.tabs[index];
            groups.push((PanelList::ModTab(resolved.tabs.len()), content, &tab.panels));
            resolved.tabs.push(v1::ResolvedTab {
                key: format_key(content, tab),
                title: tab.title.clone(),
                icon: tab.icon,
                panels: Vec::new(),
            });
        }
        for (content, index) in self.extensions.iter().filter_map(find_mod) {
            let extension = &content.declarations.extensions[index];
            let list = find_list(&extension.tab_key, extension.slot() != Slot::Top);
            groups.extend(list.map(|list| (list, content, &extension.panels[..])));
        }
        groups.sort_by_key(|(list, ..)| *list);
        for (list, content, panels) in groups {
            let list = match list {
                PanelList::ModTab(index) => &mut resolved.tabs[index].panels,
                PanelList::GameTab { index, is_bottom } => match is_bottom {
                    true => &mut resolved.game_tabs[index].bottom,
                    false => &mut resolved.game_tabs[index].top,
                },
            };
            list.extend(panels.iter().filter_map(|it| resolve_panel(content, it)));
        }
        resolved
    }

    fn find_game_tab(&self, key: &str) -> Option<usize> {
        self.game_tabs.iter().position(|(it, _)| it == key)
    }
}

fn sort_ids<K: Ord>(mut entries: Vec<(K, DeclarationId)>) -> Vec<DeclarationId> {
    entries.sort();
    entries.into_iter().map(|(_, id)| id).collect()
}

fn format_key(content: &ModContent, tab: &v1::TabDeclaration) -> String {
    [&*content.mod_id, "/", &tab.id].concat()
}
