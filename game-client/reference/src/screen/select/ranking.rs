//! The Leaderboard tab's own content.

use std::sync::Arc;

use jiff::Timestamp;
use maud::{Markup, html};
use outrigger_host::format_accuracy;
use outrigger_host::v1::{Icon, LeaderboardEntry, LeaderboardResult, RankingQuery};

use super::View;
use super::charts::joined;
use super::removal::Target;
use super::window::{ROWS, Window};
use crate::commands::leaderboard::get_order_unit;
use crate::screen::dialog::dialog;
use crate::screen::icons::{self, icon};
use crate::screen::page::empty;
use crate::screen::panels::{performance, player_name, rate};

/// The greatest offset that a ranking answers to.
const DEEPEST: u32 = 100_000;

impl View<'_> {
    pub(super) fn ranking(&self) -> Markup {
        let text = self.text;
        if self.snapshot.state.selected.is_none() {
            return self.no_chart();
        }
        let Some(top) = &self.snapshot.leaderboard else {
            return empty(Icon::Clock, text.get("value.pending"), "");
        };
        let page = self.page_of(top);
        if let Some(error) = &page.error {
            return empty(Icon::Info, text.get("ranking.unavailable"), error);
        }
        let window = Window {
            name: "plays",
            label: text.get("tab.leaderboard"),
            subject: format!("{} {}", page.chart_id, page.judgement),
            current: None,
            first: page.offset,
            total: page.total.min(DEEPEST + ROWS),
        };
        let rows = page
            .entries
            .iter()
            .map(|entry| (entry.replay_id, self.entry(&page, entry)));
        html! {
            p.summary {
                span { (text.count("ranking.plays", page.total)) }
                span { (page.judgement) }
                @match get_order_unit(top) {
                    Some(unit) => span { (text.fill("ranking.order.performance", &[("unit", &unit)])) },
                    None => span { (text.get("ranking.order.accuracy")) },
                }
                @if page.unavailable_replays > 0 {
                    span.warn { (text.count("ranking.unjudged", page.unavailable_replays)) }
                }
                @if page.entries.iter().any(|entry| entry.performance_nonstandard) {
                    span { (text.get("ranking.nonstandard")) }
                }
            }
            @if page.total == 0 {
                (empty(Icon::Trophy, text.get("ranking.empty"), text.get("ranking.empty.hint")))
            } @else {
                (window.render(rows))
            }
            form #watch method="post" action="/play/replay" data-then="/play" hidden {}
        }
    }

    /// The rows that the page has scrolled to. The game already holds the `top` ones.
    fn page_of(&self, top: &Arc<LeaderboardResult>) -> Arc<LeaderboardResult> {
        let offset = self.address.plays.min(DEEPEST);
        if offset == 0 || offset >= top.total {
            return top.clone();
        }
        let query = RankingQuery {
            chart_id: top.chart_id,
            limit: Some(ROWS),
            offset: Some(offset),
            judgement: String::new(),
        };
        Arc::new(
            self.screen
                .control
                .leaderboard(&query)
                .unwrap_or_else(|error| LeaderboardResult {
                    error: Some(error.to_string()),
                    ..LeaderboardResult::default()
                }),
        )
    }

    fn entry(&self, page: &LeaderboardResult, entry: &LeaderboardEntry) -> Markup {
        let text = self.text;
        let name = player_name(text, entry.player_name.as_deref());
        // The Tab key stops at one row, and arrows move among them.
        let tab_stop = if entry.rank == page.offset + 1 { 0 } else { -1 };
        html! {
            div.play.podium[entry.rank <= 3] {
                span.rank { (entry.rank) }
                strong.one-line.name { (name) }
                small.one-line.manner {
                    (self.manner(entry))
                    span.combo { " · " (self.format_combo(entry)) }
                    span.origin { " · " (self.origin(entry)) }
                }
                (tiers(entry))
                (result(page, entry))
                span.actions {
                    button.quiet form="watch" name="replay" value=(entry.replay_id) tabindex=(tab_stop)
                        aria-label=(text.fill("ranking.watch", &[("name", &name)])) { (icon(icons::PLAY)) }
                    button.quiet name="play" data-param="play" value=(entry.replay_id) tabindex=(tab_stop) aria-haspopup="dialog"
                        aria-label=(text.fill("ranking.details", &[("name", &name)])) { (icon(icons::MORE)) }
                }
            }
        }
    }

    /// All that is known of a play, which a narrow row has no room for.
    pub(super) fn details(&self, replay_id: u64) -> Option<Markup> {
        let text = self.text;
        let (page, entry) = &self.listed_play(replay_id)?;
        let name = player_name(text, entry.player_name.as_deref());
        let content = html! {
            div.details {
                (result(page, entry))
                p.muted { (joined(&[&self.manner(entry), &self.format_combo(entry), &self.origin(entry)])) }
                (tiers(entry))
            }
            (self.remove_button(&Target::Play(replay_id)))
        };
        Some(dialog(
            text,
            "play",
            &format!("#{} {name}", entry.rank),
            content,
        ))
    }

    /// A play among the rows that the page has scrolled to.
    pub(super) fn listed_play(
        &self,
        replay_id: u64,
    ) -> Option<(Arc<LeaderboardResult>, LeaderboardEntry)> {
        let page = self.page_of(self.snapshot.leaderboard.as_ref()?);
        let entry = page
            .entries
            .iter()
            .find(|entry| entry.replay_id == replay_id)?
            .clone();
        Some((page, entry))
    }

    fn manner(&self, entry: &LeaderboardEntry) -> String {
        joined(&[
            &rate(entry.rate),
            self.tag(entry.modified, "ranking.modified"),
        ])
    }

    fn format_combo(&self, entry: &LeaderboardEntry) -> String {
        (self.text).fill("ranking.combo", &[("count", &entry.max_combo)])
    }

    pub(super) fn origin(&self, entry: &LeaderboardEntry) -> String {
        let date = Timestamp::from_millisecond(entry.played_at_ms)
            .map(|time| time.strftime("%F").to_string());
        joined(&[
            &date.unwrap_or_default(),
            self.tag(entry.received, "ranking.received"),
        ])
    }

    fn tag(&self, applies: bool, key: &str) -> &str {
        if applies { self.text.get(key) } else { "" }
    }
}

fn tiers(entry: &LeaderboardEntry) -> Markup {
    html! {
        dl.tiers {
            @for tier in &entry.tiers {
                div { dt.one-line title=(tier.name) { (tier.name) } dd { (tier.count) } }
            }
        }
    }
}

fn result(page: &LeaderboardResult, entry: &LeaderboardEntry) -> Markup {
    html! {
        span.result {
            strong { (format_accuracy(entry.accuracy)) }
            @if page.performance.is_some() { small { (performance(entry, page.performance.as_ref())) } }
        }
    }
}
