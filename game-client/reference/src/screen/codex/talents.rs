//! Progression: skills and aptitudes, feats, statistics.

use maud::{Markup, html};
use outrigger_host::v1::{self, Icon};
use outrigger_progression::Error;

use super::Visit;
use super::parts::{LOCK, TICK, gauge};
use crate::screen::icons::{icon, outline};
use crate::screen::text::format_time;

impl Visit {
    pub fn skills(&self) -> Result<Markup, Error> {
        let skills = self.viewer.list_skills(&self.list())?;
        let aptitudes = self.viewer.list_aptitudes(&self.list())?;
        if skills.skills.is_empty() && aptitudes.aptitudes.is_empty() {
            return Ok(self.nothing(Icon::Gauge, "declared"));
        }
        // Both lists turn their pages together.
        let next = skills.next_page_token.max(aptitudes.next_page_token);
        Ok(html! {
            div.halves {
                section #skills {
                    h2.caption { (self.say("skills")) }
                    ul.rows { @for skill in &skills.skills { (self.skill(skill)) } }
                }
                section #aptitudes {
                    h2.caption { (self.say("aptitudes")) }
                    ul.rows { @for aptitude in &aptitudes.aptitudes { (self.aptitude(aptitude)) } }
                }
            }
            (self.pager(&next))
        })
    }

    pub fn feats(&self) -> Result<Markup, Error> {
        let page = self.viewer.list_feats(&self.list())?;
        Ok(html! {
            @if page.feats.is_empty() { (self.nothing(Icon::Trophy, "declared")) }
            @for feats in page.feats.chunk_by(|a, b| owner(&a.key) == owner(&b.key)) {
                h2.caption { (feats[0].source) }
                ul.cards { @for feat in feats { (self.feat(feat)) } }
            }
            (self.pager(&page.next_page_token))
        })
    }

    pub fn statistics(&self) -> Result<Markup, Error> {
        let page = self.viewer.list_statistics(&self.list())?;
        Ok(html! {
            @if page.statistics.is_empty() { (self.nothing(Icon::Chart, "declared")) }
            @for statistics in page.statistics.chunk_by(|a, b| owner(&a.key) == owner(&b.key)) {
                h2.caption { (statistics[0].source) }
                dl.figures { @for it in statistics { div.slab { dt { (it.name) } dd { (it.value) } } } }
            }
            (self.pager(&page.next_page_token))
        })
    }

    pub fn feat(&self, feat: &v1::FeatView) -> Markup {
        let is_earned = feat.earned_at_ms.is_some();
        let fields = [
            ("feat", feat.key.as_str()),
            ("unpin", if feat.pinned { "true" } else { "false" }),
        ];
        html! {
            li.slab.badged.feat.earned[is_earned] id={ "feat-" (feat.key) } {
                span.medal { (icon(outline(Icon::Trophy))) }
                div {
                    strong { (feat.name) }
                    p.muted { (feat.description) }
                    @if let Some(at) = feat.earned_at_ms {
                        small.muted { (format_time(at)) }
                    } @else if feat.goal > 0 {
                        (gauge(&feat.name, feat.progress, feat.goal))
                    }
                    (self.lacking(is_earned || !feat.hidden, "hidden"))
                }
                @if is_earned {
                    (self.action("/codex/pin", &fields, html! {
                        button.chosen[feat.pinned] { (self.say(if feat.pinned { "unpin" } else { "pin" })) }
                    }))
                }
            }
        }
    }

    fn skill(&self, skill: &v1::SkillView) -> Markup {
        html! {
            li.slab.badged.earned[skill.level > 0] {
                span.medal role="img" aria-label=(self.text.fill("codex.level", &[("level", &skill.level)])) {
                    (skill.level)
                }
                div {
                    strong { (skill.name) }
                    p.muted { (skill.description) }
                    @match skill.next_level_points {
                        Some(next) => (gauge(&skill.name, skill.points, next)),
                        None => span.chip.good { (self.say("mastered")) },
                    }
                }
            }
        }
    }

    fn aptitude(&self, aptitude: &v1::AptitudeView) -> Markup {
        let (picture, state) = if aptitude.granted {
            (TICK, "granted")
        } else {
            (LOCK, "locked")
        };
        html! {
            li.slab.badged.earned[aptitude.granted] {
                span.medal role="img" aria-label=(self.say(state)) { (icon(picture)) }
                div { strong { (aptitude.name) } p.muted { (aptitude.description) } }
            }
        }
    }
}

/// Two mods may share a name, but never an id.
fn owner(key: &str) -> Option<&str> {
    key.split('/').next()
}
