//! What the host tells the kit, and the kit's calls.

use std::sync::{Arc, LazyLock};

use outrigger_proto::Envelope;
use outrigger_proto::limits::MODS;
use outrigger_proto::v1::{self, event::Event};
use outrigger_proto_rhythm::RhythmDeclarations;

use super::{Rhythm, owner_of, reading};
use crate::error::Error;
use crate::kit::{
    Attachment, CheckedCall, Core, Entry, Handlers, Kit, PanelSources, Rejection, Removal, Request,
    SnapshotPart,
};
use crate::rhythm::choices::forget_scales;
use crate::rhythm::panels::Subject;
use crate::rhythm::play::Play;
use crate::rhythm::view::RhythmSnapshot;

/// Each commit with ratings starts a thread, which outlives its worker by a
/// moment. Past this many, further commits wait.
const THREADS: usize = 2 * MODS;

static CALLS: LazyLock<Handlers<Rhythm>> = LazyLock::new(|| {
    Handlers::<Rhythm>::default()
        .on("leaderboard.query", |it, core, by, query| {
            it.queries.ranking(core, by, query, &it.rules);
            Ok(())
        })
        .on("library.select", Rhythm::select_for_mod)
        .on("leaderboard.read", reading::leaderboard)
        .on("library.charts", reading::charts)
        .on("library.chart", reading::chart)
        .on("library.plays", reading::plays)
        .on("library.hits", reading::hits)
        .on("metron.score", reading::score)
        .on("ratings.read", reading::read_rating)
        .on("metron.performance", |it, core, by, query| {
            it.queries.performance(core, by, query);
            Ok(())
        })
        .on(
            "ratings.backfill",
            |it, core, by, v1::RatingBackfill { id }| {
                it.ratings.backfill(core, by, &id);
                Ok(())
            },
        )
});

impl Kit for Rhythm {
    fn handles_call(&self, entry: &Entry) -> bool {
        CALLS.has(entry)
    }

    fn call(&mut self, core: &mut Core, request: Request, call: &CheckedCall) {
        CALLS.run(self, core, &request, call);
    }

    fn started(
        &mut self,
        core: &mut Core,
        worker: &v1::WorkerId,
        calls: Vec<(Request, CheckedCall)>,
    ) {
        let running = core.mods().current(worker);
        let withheld = running.map(|running| {
            self.choices
                .withheld(RhythmDeclarations::get(running.declarations()))
        });
        for (call, id, reason) in withheld.into_iter().flatten() {
            let (worker, reason) = (worker.clone(), reason.to_owned());
            core.reject(Rejection {
                worker,
                call,
                id,
                reason,
            });
        }
        for (request, call) in calls {
            self.call(core, request, &call);
        }
    }

    fn is_behind(&self, core: &Core) -> bool {
        core.environment().threads.count() > THREADS
    }

    fn handles_event(&self, entry: &Entry) -> bool {
        ["chart.selected", "play.start", "play.end"].contains(&entry.name())
    }

    fn event(&mut self, core: &mut Core, event: Envelope, attachment: Option<Attachment>) {
        match event.event() {
            Some(Event::ChartSelected(v1::ChartSelected { chart_id, rate, .. })) => {
                let rate = Some(rate).filter(|&rate| rate != 0.0);
                match outrigger_proto::check::checked(&v1::SelectRequest { chart_id, rate }) {
                    Ok(_) => self.with_chart(core, chart_id, move |it, core, chart| {
                        it.select(core, chart, rate)
                    }),
                    Err(refusal) => core.log_invalid("an event (chart.selected)", &refusal),
                }
            }
            Some(Event::PlayStart(start)) => {
                let play = attachment.and_then(|it| it.downcast::<Play>().ok());
                self.start_play(core, start, play.and_then(|play| play.chart.clone()));
            }
            Some(Event::PlayEnd(end)) => {
                self.scene.end_play(core, end);
                self.plan_ratings();
                core.state_changed();
            }
            _ => core.broadcast(event),
        }
    }

    fn holds_events(&self) -> bool {
        self.is_loading
    }

    fn session_opened(&mut self, core: &mut Core) {
        self.scene.announce(core);
    }

    fn listed(&mut self, core: &mut Core, is_complete: bool) {
        if is_complete {
            self.ratings.keep_installed(core.mods().listed());
        }
    }

    fn declarations_changed(&mut self, core: &mut Core) {
        let mut choices = self.choices.without_mods();
        for running in core.mods().in_load_order() {
            choices.add(
                &running.worker.mod_id,
                RhythmDeclarations::get(running.declarations()),
            );
        }
        self.choices = Arc::new(choices);
        self.queries.keep_current(core);
        self.ratings.follow(core);
        self.apply_settings(core);
    }

    fn take_settings(
        &self,
        update: &mut v1::SettingsUpdate,
        settings: &mut v1::Settings,
    ) -> Result<(), Error> {
        self.choices.take_settings(update, settings)
    }

    fn settings_changed(&mut self, core: &mut Core) {
        self.apply_settings(core);
    }

    fn remove_data(&mut self, core: &mut Core, removal: &Removal) {
        if removal.includes_id {
            let mut settings = core.settings().clone();
            forget_scales(&mut settings, &removal.mod_id);
            core.set_settings(settings);
            self.ratings.remove(removal);
        }
    }

    fn settle(&mut self, core: &mut Core) {
        let news = self.ratings.take_news();
        if !news.is_empty() {
            let filter_owner = owner_of(&self.applied.filter);
            self.charts_revision += u64::from(news.iter().any(|id| id == filter_owner));
            reading::answer_rating_reads(self, core);
            core.state_and_tabs_changed();
        }
    }

    fn publish(&mut self, state: &mut v1::GameState) -> Option<SnapshotPart> {
        self.choices.describe(state);
        state.selected = self.scene.selected.as_ref().map(|it| it.info.clone());
        state.playing = self.scene.playing().cloned();
        state.applied = Some(self.applied.clone());
        state.charts_revision = self.charts_revision;
        for status in &mut state.mods {
            let mod_id = status.info.as_ref().map_or("", |info| &info.id);
            status.backfills = self.ratings.backfills(mod_id);
        }
        let part = RhythmSnapshot {
            leaderboard: (self.rankings.selected.as_ref()).map(|it| Arc::clone(&it.page)),
            rules: Arc::clone(&self.rules),
        };
        self.published.take_if(|published| **published != part);
        let published = self.published.get_or_insert_with(|| Arc::new(part));
        Some(Arc::<RhythmSnapshot>::clone(published))
    }

    fn panel_sources(&self) -> Option<Arc<dyn PanelSources>> {
        let (chart, ranked) = (self.scene.selected.clone(), self.rankings.selected.clone());
        Some(Arc::new(Subject::new(
            chart,
            ranked,
            self.rate,
            &self.ratings,
        )))
    }

    fn add_cost(&self, mod_id: &str, cost: &mut v1::ModCost) {
        cost.cpu_ms += self.queries.spent(mod_id).as_secs_f64() * 1000.0;
    }
}
