//! The selection and the play, and what mods have been told of them.

use std::sync::{Arc, Weak};

use outrigger_proto::limits::GAME_MESSAGE_BYTES;
use outrigger_proto::v1::{self, event::Event, game_message::Message};
use prost::Message as _;

use super::chart::LoadedChart;
use crate::kit::Core;

/// Room for the message around a chart.
const ENVELOPE_BYTES: usize = 64;

#[derive(Default)]
pub struct Scene {
    pub selected: Option<LoadedChart>,
    playing: Option<(v1::PlayStart, Arc<v1::Chart>)>,
    /// The chart that mods read now.
    sent: Weak<v1::Chart>,
    /// The selection or its rate has changed during the play, under which mods'
    /// chart must stay as it is. They hear of it after `play.end`.
    is_selection_untold: bool,
    /// The chart of the `chart.selected` that mods retain.
    announced_id: Option<u64>,
}

impl Scene {
    pub fn selected_id(&self) -> Option<u64> {
        self.selected.as_ref().map(|it| it.info.chart_id)
    }

    pub fn playing(&self) -> Option<&v1::PlayStart> {
        self.playing.as_ref().map(|(start, _)| start)
    }

    /// Tells a new sidecar everything. During a play, a selection of another chart waits.
    pub fn announce(&mut self, core: &mut Core) {
        (self.sent, self.announced_id) = (Weak::new(), None);
        let playing = self.playing.take();
        let played = playing.as_ref().map(|(start, _)| start.chart_id);
        if played.is_none() || played == self.selected_id() {
            self.announce_selection(core);
        } else {
            self.is_selection_untold = true;
        }
        if let Some((start, chart)) = playing {
            self.start_play(core, start, chart);
        }
    }

    /// Sends `chart.selected` or `chart.cleared`, now or when the play ends.
    pub fn announce_selection(&mut self, core: &mut Core) {
        self.is_selection_untold = self.playing.is_some();
        if self.is_selection_untold {
            return;
        }
        let selected_id = self.selected_id();
        let previous_id = std::mem::replace(&mut self.announced_id, selected_id);
        if let Some(selected) = &self.selected {
            let event = v1::ChartSelected {
                chart_id: selected.info.chart_id,
                rate: core.settings().rate,
                resumed: false,
            };
            self.send_chart(core, &Arc::clone(&selected.chart));
            core.broadcast(Event::ChartSelected(event));
        } else if let Some(chart_id) = previous_id {
            self.send_chart(core, &Arc::default());
            core.broadcast(Event::ChartCleared(v1::ChartCleared { chart_id }));
        }
    }

    /// Replaces the selected chart with a newer copy, unless another was selected meanwhile.
    pub fn update_selected(&mut self, core: &mut Core, loaded: LoadedChart) {
        if self.selected_id() == Some(loaded.info.chart_id) {
            if self.playing.is_none() {
                self.send_chart(core, &loaded.chart);
            }
            self.selected = Some(loaded);
            core.state_changed();
        }
    }

    pub fn start_play(&mut self, core: &mut Core, start: v1::PlayStart, chart: Arc<v1::Chart>) {
        self.send_chart(core, &chart);
        core.broadcast(Event::PlayStart(start.clone()));
        self.playing = Some((start, chart));
    }

    pub fn end_play(&mut self, core: &mut Core, mut end: v1::PlayEnd) {
        if let Some((start, _)) = self.playing.take() {
            if end.chart_id == 0 {
                end.chart_id = start.chart_id;
            }
            end.player_name = end.player_name.or(start.player_name);
            end.replay_id = end.replay_id.or(start.replay_id);
            end.bot |= start.bot;
        }
        core.broadcast(Event::PlayEnd(end));
        if self.is_selection_untold {
            self.announce_selection(core);
        } else if let Some(selected) = &self.selected {
            self.send_chart(core, &Arc::clone(&selected.chart));
        }
    }

    /// Makes this the chart that mods read, unless it already is. One that the
    /// sidecar would refuse goes without its notes.
    fn send_chart(&mut self, core: &mut Core, chart: &Arc<v1::Chart>) {
        let before = std::mem::replace(&mut self.sent, Arc::downgrade(chart));
        if !before.ptr_eq(&self.sent) {
            let fits = chart.encoded_len() + ENVELOPE_BYTES <= GAME_MESSAGE_BYTES;
            core.send(Message::Chart(v1::Chart {
                info: chart.info.clone(),
                notes: chart.notes.as_ref().filter(|_| fits).cloned(),
            }));
        }
    }
}
