//! The chart list, with its search and filters.

use axum::Form;
use axum::extract::State;
use maud::{Markup, html};
use outrigger_host::Error;
use outrigger_host::v1::{ChartInfo, FindChartsRequest, FoundCharts, Icon};
use serde::Deserialize;

use super::View;
use super::window::{ROWS, Window};
use crate::screen::page::empty;
use crate::screen::settings::choices;
use crate::screen::{Done, Screen};

/// Notes a second at which a chart's badge takes the next colour.
const LEVELS: [f64; 3] = [8.0, 14.0, 20.0];

#[derive(Deserialize)]
pub struct Selection {
    chart: u64,
}

pub async fn select(State(screen): State<Screen>, Form(form): Form<Selection>) -> Done {
    screen
        .act(move |screen| screen.control.select(form.chart, None))
        .await
}

impl View<'_> {
    pub(super) fn chart_list(&self) -> Markup {
        let (text, state) = (self.text, &self.snapshot.state);
        let filter = state
            .settings
            .as_ref()
            .map_or("", |settings| &settings.filter);
        html! {
            section #library .sheet popover aria-label=(text.get("charts.label")) {
                search {
                    input #search type="search" data-param="search" value=(self.address.search)
                        maxlength="256" autocomplete="off"
                        placeholder=(text.get("charts.search")) aria-label=(text.get("charts.search"));
                    form method="post" action="/settings" {
                        label {
                            span.unseen { (text.get("charts.filter")) }
                            (choices(text, "filter", filter, Some(text.get("charts.all")), &state.filters))
                        }
                    }
                }
                @match self.find() {
                    Ok((first, found)) => (self.found(first, &found, filter)),
                    Err(error) => (empty(Icon::Info, text.get("charts.unavailable"), &error.to_string())),
                }
            }
        }
    }

    /// The window's first row, and its charts.
    fn find(&self) -> Result<(u32, FoundCharts), Error> {
        let from = |offset: u32| {
            let request = FindChartsRequest {
                search: self.address.search.clone(),
                filter: None,
                offset,
                limit: Some(ROWS),
            };
            Ok((offset, self.screen.control.find_charts(&request)?))
        };
        let (first, found) = from(self.address.charts.unwrap_or(0))?;
        let unplaced = self.address.charts.is_none() || found.charts.is_empty();
        let around_selected = found
            .selected_position
            .unwrap_or(0)
            .saturating_sub(ROWS / 2);
        if unplaced && around_selected != first {
            return from(around_selected);
        }
        Ok((first, found))
    }

    fn found(&self, first: u32, found: &FoundCharts, filter: &str) -> Markup {
        let (text, search) = (self.text, &self.address.search);
        let selected = self
            .snapshot
            .state
            .selected
            .as_ref()
            .map(|chart| chart.chart_id);
        let ids = || found.charts.iter().map(|chart| chart.chart_id);
        // The Tab key stops at one row, and arrows move among them.
        let tab_stop = ids().find(|&id| Some(id) == selected).or(ids().next());
        let rows = found.charts.iter().map(|chart| {
            let id = Some(chart.chart_id);
            (
                chart.chart_id,
                self.row(chart, id == selected, id == tab_stop),
            )
        });
        let window = Window {
            name: "charts",
            label: text.get("charts.label"),
            subject: format!("{} {filter} {search}", selected.unwrap_or(0)),
            current: found.selected_position,
            first,
            total: found.total,
        };
        let nothing = if search.is_empty() && filter.is_empty() {
            "charts.empty"
        } else {
            "charts.no-match"
        };
        html! {
            p.summary role="status" {
                span { (text.count("charts.count", found.total)) }
                @if found.unrated > 0 { span { (text.fill("charts.unrated", &[("count", &found.unrated)])) } }
            }
            @if found.total == 0 {
                (empty(Icon::Music, text.get(nothing), text.get(&format!("{nothing}.hint"))))
            } @else {
                (window.render(rows))
            }
            form #choose method="post" action="/select" hidden {}
        }
    }

    fn row(&self, chart: &ChartInfo, selected: bool, tab_stop: bool) -> Markup {
        let density = chart.average_nps * self.rate();
        let level = LEVELS.iter().filter(|&&level| density >= level).count();
        html! {
            button.row form="choose" name="chart" value=(chart.chart_id) data-level=(level)
                aria-current=[selected.then_some("true")] tabindex=(if tab_stop { 0 } else { -1 }) {
                span.level { (format!("{density:.0}")) small { (self.text.get("charts.nps")) } }
                span {
                    strong.one-line { (self.title_of(chart)) }
                    small.one-line { (joined(&[&chart.artist, &chart.difficulty])) }
                }
                span.chip { (chart.keys) "K" }
            }
        }
    }

    pub(super) fn title_of<'c>(&self, chart: &'c ChartInfo) -> &'c str {
        match chart.title.as_str() {
            "" => self.text.get("chart.untitled"),
            title => title,
        }
    }
}

/// The parts that a chart has, with a dot between them.
pub fn joined(parts: &[&str]) -> String {
    let present: Vec<&str> = parts
        .iter()
        .copied()
        .filter(|part| !part.is_empty())
        .collect();
    present.join(" · ")
}
