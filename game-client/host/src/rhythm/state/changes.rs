//! Applies changes of the library to the selection and the ratings, and notifies mods.

use std::sync::Arc;

use outrigger_proto::v1::{self, LibraryChangeKind as Kind, event::Event};

use super::Rhythm;
use crate::kit::Core;
use crate::rhythm::chart::LoadedChart;
use crate::rhythm::library::{LibraryChange, shielded};

/// The bound of `LibraryChanged.chart_ids`.
const MAX_IDS_PER_EVENT: usize = 10_000;

impl Rhythm {
    pub(super) fn apply_library_change(&mut self, core: &mut Core, change: LibraryChange) {
        self.charts_revision += 1;
        core.state_changed();
        match change {
            LibraryChange::ChartsAdded(ids) => self.add_charts(core, &ids),
            LibraryChange::ChartsRemoved(ids) => self.remove_charts(core, ids),
            LibraryChange::PlaysAdded(ids) => self.update_plays(core, Kind::PlaysAdded, ids),
            LibraryChange::PlaysRemoved(ids) => self.update_plays(core, Kind::PlaysRemoved, ids),
        }
        self.plan_ratings();
    }

    fn add_charts(&mut self, core: &mut Core, chart_ids: &[u64]) {
        self.library_revision += 1;
        match *chart_ids {
            [] | [0] => return,
            [chart_id] => core.broadcast(Event::ChartAdded(v1::ChartAdded { chart_id })),
            _ => core.broadcast(Event::ChartsAdded(v1::ChartsAdded {
                count: chart_ids.len() as u32,
            })),
        }
        broadcast_change(core, Kind::ChartsAdded, chart_ids);
    }

    fn remove_charts(&mut self, core: &mut Core, chart_ids: Vec<u64>) {
        self.library_revision += 1;
        self.asked_about.take_if(|(id, _)| chart_ids.contains(id));
        let is_removed = |chart: &mut LoadedChart| chart_ids.contains(&chart.info.chart_id);
        if self.scene.selected.take_if(is_removed).is_some() {
            self.rank_selected(core);
            self.scene.announce_selection(core);
        }
        broadcast_change(core, Kind::ChartsRemoved, &chart_ids);
        self.ratings.forget_charts(chart_ids);
    }

    /// If the selected chart is affected, its play count is read before mods are notified, so
    /// that `game.song.plays` is current in their handlers.
    fn update_plays(&mut self, core: &mut Core, kind: Kind, chart_ids: Vec<u64>) {
        let selected = self.scene.selected.as_ref();
        let Some(selected) = selected.filter(|it| chart_ids.contains(&it.info.chart_id)) else {
            return broadcast_change(core, kind, &chart_ids);
        };
        let (chart_id, chart) = (selected.info.chart_id, Arc::clone(&selected.chart));
        self.rank_selected(core);
        let (library, handle) = (Arc::clone(&self.library), self.handle.clone());
        self.loader.run(move || {
            let charts = shielded(|| library.charts()).unwrap_or_default();
            let index = charts.binary_search_by_key(&chart_id, |info| info.chart_id);
            let updated = index.ok().map(|index| {
                let mut chart = Arc::unwrap_or_clone(chart);
                chart.info.get_or_insert_default().plays = charts[index].plays;
                LoadedChart::new(chart)
            });
            handle.post(move |rhythm, core| {
                if let Some(updated) = updated {
                    rhythm.scene.update_selected(core, updated);
                }
                broadcast_change(core, kind, &chart_ids);
            });
        });
    }
}

fn broadcast_change(core: &mut Core, kind: Kind, chart_ids: &[u64]) {
    for chart_ids in chart_ids.chunks(MAX_IDS_PER_EVENT) {
        core.broadcast(Event::LibraryChanged(v1::LibraryChanged {
            kind: kind.into(),
            chart_ids: chart_ids.to_vec(),
        }));
    }
}
