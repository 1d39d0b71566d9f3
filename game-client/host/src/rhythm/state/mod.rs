//! The kit's parts, and what follows in one when another changes.

mod changes;
mod kit;
mod reading;

use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::Refusal;
use outrigger_proto::v1::{self, LogLevel};
use outrigger_proto_rhythm::rules::Modifier;

use super::chart::LoadedChart;
use super::choices::Choices;
use super::library::{Library, chart_without_notes};
use super::panels::Subject;
use super::play::check_play;
use super::queries::Queries;
use super::rankings::{Ranked, Rankings};
use super::ratings::{self, Ratings, Test, Wanted};
use super::scene::Scene;
use super::view::{RhythmSnapshot, Rules};
use crate::error::Error;
use crate::kit::{Core, KitHandle, Lane, Priority, Request, player_name};

pub struct Rhythm {
    library: Arc<dyn Library>,
    scene: Scene,
    rankings: Rankings,
    queries: Queries,
    ratings: Ratings,
    choices: Arc<Choices>,
    applied: v1::AppliedSettings,
    rules: Arc<Rules>,
    /// Those that held when the latest play began.
    rules_of_play: Arc<Rules>,
    /// The rate that the selection was last announced at.
    rate: f64,
    /// When the player last selected a chart.
    chosen_at: Option<Instant>,
    loader: Lane,
    /// An event waits for its chart, and those behind it wait in the ring.
    is_loading: bool,
    /// A chart and a rate that somebody asked about without selecting them.
    asked_about: Option<(u64, f64)>,
    /// Rises when charts are added or removed.
    library_revision: u64,
    /// Rises when the chart list may read differently.
    charts_revision: u64,
    published: Option<Arc<RhythmSnapshot>>,
    handle: KitHandle<Self>,
}

impl Rhythm {
    pub fn new(
        library: Arc<dyn Library>,
        modifiers: Option<&[Modifier]>,
        core: &mut Core,
        handle: KitHandle<Self>,
    ) -> Self {
        let choices = Choices::of_game(&*library, modifiers);
        let (applied, rules) = choices.apply(core.settings());
        let listener = handle.clone();
        library.watch(Box::new(move |change| {
            listener.post(|rhythm, core| rhythm.apply_library_change(core, change));
        }));
        let mut rhythm = Self {
            scene: Scene::default(),
            rankings: Rankings::new(&library, core, handle.part(|it| &mut it.rankings)),
            queries: Queries::new(&library, core, handle.part(|it| &mut it.queries)),
            ratings: Ratings::new(&library, core, handle.part(|it| &mut it.ratings)),
            library,
            choices: Arc::new(choices),
            applied,
            rules_of_play: Arc::new(rules.clone()),
            rules: Arc::new(rules),
            rate: core.settings().rate,
            loader: Lane::new(&core.environment().threads, "charts", Priority::Relay),
            chosen_at: None,
            is_loading: false,
            asked_about: None,
            library_revision: 0,
            charts_revision: 0,
            published: None,
            handle,
        };
        rhythm.apply_settings(core);
        rhythm
    }

    pub fn choices(&self) -> Arc<Choices> {
        Arc::clone(&self.choices)
    }

    pub fn select(&mut self, core: &mut Core, chart: LoadedChart, rate: Option<f64>) {
        self.chosen_at = Some(Instant::now());
        self.show(core, chart, rate);
    }

    /// Selects a chart in answer to a click, unless the player has chosen one since.
    fn select_for_mod(
        &mut self,
        core: &mut Core,
        by: &Request,
        selection: v1::ChartSelection,
    ) -> Result<(), Refusal> {
        let clicked_at = core.take_click(&by.worker)?;
        let (library, handle) = (Arc::clone(&self.library), self.handle.clone());
        let mod_id = by.worker.mod_id.clone();
        self.loader.run(move || {
            let chart = LoadedChart::load(&*library, selection.chart_id);
            handle.post(move |rhythm, core| match chart {
                Ok(_) if rhythm.chosen_at > Some(clicked_at) => {}
                Ok(chart) => rhythm.show(core, chart, None),
                Err(error) => (core.environment()).log(
                    &mod_id,
                    LogLevel::Warn,
                    format!("library.select: {error}"),
                ),
            });
        });
        Ok(())
    }

    fn show(&mut self, core: &mut Core, chart: LoadedChart, rate: Option<f64>) {
        self.scene.selected = Some(chart);
        self.rank_selected(core);
        if let Some(rate) = rate.filter(|&rate| rate != self.rate) {
            let settings = core.settings().clone();
            core.set_settings(v1::Settings { rate, ..settings });
            return self.apply_settings(core);
        }
        self.scene.announce_selection(core);
        self.plan_ratings();
    }

    /// The filter with this key, or else the player's.
    pub fn filter(&self, key: Option<String>) -> Result<Vec<Test>, Error> {
        match key.as_ref().unwrap_or(&self.applied.filter).as_str() {
            "" => Ok(Vec::new()),
            key => Ok(ratings::tests(self.choices.filter(key)?, |source| {
                self.ratings.column(owner_of(key), source, self.rate)
            })),
        }
    }

    /// The tabs for a chart, which is then rated next after the selected one.
    pub fn prepare_tabs(
        &mut self,
        core: &Core,
        chart: LoadedChart,
        ranked: Ranked,
        rate: f64,
    ) -> impl FnOnce() -> v1::ResolvedTabs + Send + use<> {
        self.asked_about = Some((chart.info.chart_id, rate));
        self.plan_ratings();
        core.prepare_tabs(vec![Arc::new(Subject::new(
            Some(chart),
            Some(ranked),
            rate,
            &self.ratings,
        ))])
    }

    fn start_play(
        &mut self,
        core: &mut Core,
        mut start: v1::PlayStart,
        played: Option<Arc<v1::Chart>>,
    ) {
        if let Err(refusal) = check_play(&start, played.as_deref()) {
            return core.log_invalid("a play", &refusal);
        }
        if start.player_name.is_none() && !start.playback && !start.bot {
            start.player_name = Some(player_name(core.settings()).to_owned());
        }
        let selected =
            (self.scene.selected.as_ref()).filter(|it| it.info.chart_id == start.chart_id);
        let chart_id = start.chart_id;
        let begin = |rhythm: &mut Self, core: &mut Core, chart| {
            rhythm.rules_of_play = Arc::clone(&rhythm.rules);
            rhythm.scene.start_play(core, start, chart);
            rhythm.plan_ratings();
            core.state_changed();
        };
        match played.or(selected.map(|selected| Arc::clone(&selected.chart))) {
            Some(chart) => begin(self, core, chart),
            None => self.with_chart(core, chart_id, |it, core, loaded| {
                begin(it, core, loaded.chart)
            }),
        }
    }

    /// Holds the game's events until the library has given the chart. The game
    /// thread cannot be told of a failure, so its event goes on without notes.
    fn with_chart(
        &mut self,
        core: &Core,
        chart_id: u64,
        then: impl FnOnce(&mut Self, &mut Core, LoadedChart) + Send + 'static,
    ) {
        self.is_loading = true;
        let (library, handle) = (Arc::clone(&self.library), self.handle.clone());
        let environment = Arc::clone(core.environment());
        self.loader.run(move || {
            let chart = LoadedChart::load(&*library, chart_id).unwrap_or_else(|error| {
                environment.log("", LogLevel::Warn, format!("mods get no notes: {error}"));
                LoadedChart::new(chart_without_notes(chart_id))
            });
            handle.post(|rhythm, core| {
                rhythm.is_loading = false;
                then(rhythm, core, chart);
            });
        });
    }

    /// Works out what the player's choices now come to.
    fn apply_settings(&mut self, core: &mut Core) {
        let ((applied, rules), rate) = (self.choices.apply(core.settings()), core.settings().rate);
        let ranks_alike =
            rules.judgement == self.rules.judgement && rules.calculator == self.rules.calculator;
        if !(applied.filter.is_empty() && self.applied.filter.is_empty()) {
            self.charts_revision += 1;
        }
        core.announce_settings(|event| {
            event.rate = rate;
            event.judgement.clone_from(&applied.judgement);
            event.calculator = rules.calculator.map(|it| it.id().to_owned());
        });
        self.applied = applied;
        if rules != *self.rules {
            self.rules = Arc::new(rules);
        }
        if !ranks_alike {
            self.rank_selected(core);
        }
        if std::mem::replace(&mut self.rate, rate) != rate {
            self.scene.announce_selection(core);
        }
        self.plan_ratings();
        core.state_and_tabs_changed();
    }

    fn rank_selected(&mut self, core: &mut Core) {
        (self.rankings).rank(core, self.scene.selected_id(), &self.rules);
    }

    fn plan_ratings(&mut self) {
        let (selected, key) = (self.scene.selected_id(), &self.applied.filter);
        self.ratings.plan(&Wanted {
            urgent: [selected.map(|id| (id, self.rate)), self.asked_about],
            rate: self.rate,
            filter: self.choices.filter(key).ok().zip(Some(owner_of(key))),
            is_playing: self.scene.playing().is_some(),
            library_revision: self.library_revision,
        });
    }
}

/// The mod of a choice's key.
fn owner_of(key: &str) -> &str {
    key.split('/').next().unwrap_or_default()
}
