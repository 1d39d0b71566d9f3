//! World: the atlas and history.

use maud::{Markup, html};
use outrigger_host::v1::{self, CodexFeature, HistoryKind, Icon};
use outrigger_progression::Error;

use super::Visit;
use super::address::Place;
use super::parts::{COMPASS, TICK};
use crate::screen::icons::{icon, outline};
use crate::screen::text::format_time;

impl Visit {
    pub fn atlas(&self) -> Result<Markup, Error> {
        // Each map is drawn, so a page holds one.
        let page = self.viewer.list_maps(&v1::CodexListRequest {
            page_size: 1,
            ..self.list()
        })?;
        let Some(map) = page.maps.first() else {
            return Ok(self.nothing(Icon::Target, "maps"));
        };
        let has = |feature| map.features().any(|it| it == feature);
        let picture = match has(CodexFeature::Map) {
            true => self.viewer.get_map(&self.at.item(&map.key))?,
            false => self.viewer.get_minimap(&self.at.item(&map.key))?,
        };
        Ok(html! {
            div.set-title {
                h2 { (picture.name) }
                @if has(CodexFeature::Map) && has(CodexFeature::Minimap) {
                    a.button href=(self.at.child(Place::Minimap, &map.key)) { (icon(COMPASS)) (self.say("minimap")) }
                }
            }
            (self.picture(&picture))
            (self.pager(&page.next_page_token))
        })
    }

    pub fn map(&self) -> Result<Markup, Error> {
        let picture = match self.at.place {
            Place::Minimap => self.viewer.get_minimap(&self.at.item(&self.at.key))?,
            _ => self.viewer.get_map(&self.at.item(&self.at.key))?,
        };
        Ok(html! { (self.back(Place::Atlas, "")) h2 { (picture.name) } (self.picture(&picture)) })
    }

    pub fn history(&self) -> Result<Markup, Error> {
        let page = self.viewer.list_history(&self.list())?;
        Ok(html! {
            @if page.lines.is_empty() { (self.nothing(Icon::Clock, "history")) }
            ol.history { @for line in &page.lines { (self.line(line)) } }
            (self.pager(&page.next_page_token))
        })
    }

    fn line(&self, line: &v1::HistoryLine) -> Markup {
        let (picture, kind, link) = match line.kind() {
            HistoryKind::Discovery => (
                outline(Icon::Book),
                "discovery",
                Some(self.at.child(Place::Entry, &line.key)),
            ),
            HistoryKind::Feat => (
                outline(Icon::Trophy),
                "feat",
                Some(self.at.to(Place::Feats, "")),
            ),
            HistoryKind::Aptitude => (TICK, "aptitude", Some(self.at.to(Place::Skills, ""))),
            HistoryKind::Plan => (
                outline(Icon::Puzzle),
                "plan",
                Some(self.at.child(Place::Plan, &line.key)),
            ),
            _ => (outline(Icon::Star), "moment", None),
        };
        let words = html! {
            strong { (line.text) }
            small.muted { (self.say(&format!("history.{kind}"))) " · " (format_time(line.at_ms)) }
        };
        html! {
            li.badged.earned[kind != "discovery"] {
                span.medal { (icon(picture)) }
                @match link {
                    Some(link) => a href=(link) { (words) },
                    None => div {
                        (words)
                        div.links {
                            @for entry in &line.entries {
                                a.button href=(self.at.child(Place::Entry, &entry.key)) { (entry.name) }
                            }
                        }
                    },
                }
            }
        }
    }

    /// Markers are numbered on the map and named in a list, which any screen has room for.
    fn picture(&self, map: &v1::MapPicture) -> Markup {
        let frame = format!("{} {} {} {}", map.left, map.top, map.width, map.height);
        let centre = |x: u32, y: u32| {
            format!(
                "translate({x}.5 {y}.5) scale({})",
                f64::from(map.width.max(map.height).max(16)) / 32.0
            )
        };
        let explored = self.text.count("codex.explored", map.cells.len() as u64);
        html! {
            div.atlas {
                svg.chart viewBox=(frame) role="img" aria-label=(explored) {
                    rect.fog x=(map.left) y=(map.top) width=(map.width) height=(map.height) {}
                    @for cell in &map.cells { rect x=(cell.x) y=(cell.y) width="1" height="1" fill=(cell.color) {} }
                    pattern #graticule width="1" height="1" patternUnits="userSpaceOnUse" { path d="M0 1V0h1" {} }
                    rect x=(map.left) y=(map.top) width=(map.width) height=(map.height) fill="url(#graticule)" {}
                    @if let Some(at) = &map.position { circle.you transform=(centre(at.x, at.y)) r="1.1" {} }
                    @for (number, marker) in (1..).zip(&map.markers) {
                        g.marker transform=(centre(marker.x, marker.y)) {
                            circle r="0.75" {} text transform="scale(0.06)" y="6" { (number) }
                        }
                    }
                }
                ol.rows {
                    @if map.position.is_some() { li.badged { span.medal.you {} span { (self.say("you")) } } }
                    @for (number, marker) in (1..).zip(&map.markers) {
                        li.badged.earned {
                            span.medal { (number) }
                            @if marker.entry.is_empty() { span { (marker.name) } }
                            @else { a href=(self.at.child(Place::Entry, &marker.entry)) { (marker.name) } }
                        }
                    }
                }
            }
        }
    }
}
