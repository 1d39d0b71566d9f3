//! World: plans, with a schematic's picture and file.

use axum::extract::{Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use maud::{Markup, html};
use outrigger_host::v1::{self, Icon};
use outrigger_progression::Error;

use super::Visit;
use super::actions::{Answer, Identity, answer};
use super::address::{Address, Place};
use super::parts::{LOCK, fingerprint};
use crate::screen::Screen;
use crate::screen::icons::icon;

pub const PICTURE: &str = "/codex/plan/picture";
pub const FILE: &str = "/codex/plan/file";
/// Materials on a plan's card. Its own page has them all.
const FIRST_MATERIALS: usize = 8;

impl Visit {
    pub fn plans(&self) -> Result<Markup, Error> {
        let page = self.viewer.list_plans(&self.list())?;
        Ok(html! {
            @if page.plans.is_empty() { (self.nothing(Icon::Puzzle, "plans")) }
            ul.cards {
                @for plan in &page.plans {
                    li.slab.plan {
                        div.set-title {
                            div.chips { h2 { (plan.name) } (self.plan_facts(plan)) }
                            a.button href=(self.at.child(Place::Plan, &plan.key)) aria-label=(plan.name) {
                                (self.say("plan.open"))
                            }
                        }
                        p.muted { (plan.description) }
                        (self.materials(plan, FIRST_MATERIALS))
                    }
                }
            }
            (self.pager(&page.next_page_token))
        })
    }

    pub fn plan(&self) -> Result<Markup, Error> {
        let details = self.viewer.get_plan(&self.at.item(&self.at.key))?;
        let plan = details.plan.unwrap_or_default();
        let query = self.at.to(Place::Plan, &plan.key).query();
        let identity = self.identity.to_query();
        // A new address is what makes an open page fetch the picture again.
        let drawn = fingerprint((&plan.materials, plan.size));
        Ok(html! {
            (self.back(Place::Plans, ""))
            div.chips { h2 { (plan.name) } (self.plan_facts(&plan)) }
            p { (plan.description) }
            div.halves {
                @if plan.size.is_some() {
                    img.from-above alt=(self.say("plan.picture"))
                        src=(self.secret.added_to(&format!("{PICTURE}?{query}&{identity}&drawn={drawn:x}")));
                }
                div.plan {
                    (self.materials(&plan, usize::MAX))
                    @if plan.size.is_none() || self.at.is_operator() {
                    } @else if plan.downloadable {
                        a.button.primary download href={ (FILE) "?" (query) } { (self.say("plan.download")) }
                    } @else {
                        p.badged.muted { (icon(LOCK)) span { (self.say("error.plan")) } }
                    }
                }
            }
        })
    }

    fn plan_facts(&self, plan: &v1::PlanView) -> Markup {
        html! {
            @if let Some(v1::PlanSize { x, y, z }) = plan.size {
                span.chip { (self.text.fill("codex.plan.size", &[("x", &x), ("y", &y), ("z", &z)])) }
            }
            (self.lacking(plan.received, "unreceived"))
        }
    }

    fn materials(&self, plan: &v1::PlanView, most: usize) -> Markup {
        let painted = |it: &v1::QuantityView| v1::QuantityView {
            color: if plan.size.is_some() {
                color_of(it)
            } else {
                it.color.clone()
            },
            ..it.clone()
        };
        let more = plan.materials.len().saturating_sub(most);
        html! {
            h3.caption { (self.say("known-materials")) }
            @if plan.materials.is_empty() { p.muted { (self.say("empty")) } }
            div.links {
                @for material in plan.materials.iter().take(most) { (self.quantity(&painted(material))) }
                @if more > 0 { span.muted { "+" (more) } }
            }
        }
    }
}

pub async fn picture(
    State(screen): State<Screen>,
    Query(identity): Query<Identity>,
    Query(at): Query<Address>,
) -> Answer {
    answer(screen, move |screen| {
        let picture = identity
            .authenticate(screen)?
            .get_plan_picture(&at.item(&at.key))?;
        Ok((
            [(CONTENT_TYPE, "image/svg+xml")],
            draw(&picture).into_string(),
        ))
    })
    .await
}

pub async fn file(
    State(screen): State<Screen>,
    Query(identity): Query<Identity>,
    Query(at): Query<Address>,
) -> Answer {
    answer(screen, move |screen| {
        let file = identity
            .authenticate(screen)?
            .download_plan(&at.item(&at.key))?;
        // The name is made of an id, so needs no escape.
        let disposition = format!("attachment; filename=\"{}\"", file.name);
        Ok(([(CONTENT_DISPOSITION, disposition)], file.content))
    })
    .await
}

/// A rectangle for each run of like cells, darker the lower it lies.
fn draw(picture: &v1::PlanPicture) -> Markup {
    let colors = Vec::from_iter(picture.materials.iter().map(color_of));
    let cells = Vec::from_iter(picture.cells.iter().zip(&picture.heights));
    let rows = cells.chunks(picture.columns.max(1) as usize);
    let highest = f64::from(picture.heights.iter().copied().max().unwrap_or(0));
    let mut runs = Vec::new();
    for (y, row) in rows.clone().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            let (&material, &height) = run[0];
            if let Some(color) = colors.get((material as usize).wrapping_sub(1)) {
                let shade = 0.45 * (highest - f64::from(height)) / highest.max(1.0);
                runs.push((format!("M{x} {y}h{0}v1h-{0}z", run.len()), color, shade));
            }
            x += run.len();
        }
    }
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (picture.columns) " " (rows.len()) }
            shape-rendering="crispEdges" {
            @for (outline, color, shade) in runs {
                path d=(outline) fill=(color) {}
                path d=(outline) opacity=(format!("{shade:.2}")) {}
            }
        }
    }
}

/// Materials that declare no colour must still be told apart.
fn color_of(material: &v1::QuantityView) -> String {
    match material.color.as_str() {
        "" => format!("hsl({} 45% 58%)", fingerprint(&material.name) % 360),
        color => color.to_owned(),
    }
}
