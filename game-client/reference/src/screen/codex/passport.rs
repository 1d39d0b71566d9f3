//! Inhabitant: the passport with its showcase, and changing player.

use maud::{Markup, html};
use outrigger_host::v1::{self, Icon};
use outrigger_progression::Error;

use super::Visit;
use super::address::Place;
use super::parts::PERSON;
use crate::screen::Text;
use crate::screen::dialog::render_confirmation;
use crate::screen::faults::get_mod_name;
use crate::screen::icons::{icon, outline};
use crate::screen::text::{format_time, humanize_key};

impl Visit {
    pub fn passport(&self) -> Result<Markup, Error> {
        let passport = self.viewer.get_passport(&v1::PassportRequest {})?;
        Ok(html! {
            section.passport {
                span.portrait { (icon(PERSON)) }
                div.about {
                    p.caption { (self.say("page.passport")) }
                    h2 { @if passport.name.is_empty() { (self.say("nameless")) } @else { (passport.name) } }
                    @if let Some(since) = passport.since_ms {
                        p.muted { (self.text.fill("codex.since", &[("date", &format_time(since))])) }
                    }
                    p.chips { @for aptitude in &passport.aptitudes { span.chip.good { (aptitude.name) } } }
                }
                dl.figures {
                    div { dt { (self.say("discoveries")) } dd { (passport.discovered) } }
                    div { dt { (self.say("page.feats")) } dd { (passport.feats) } }
                }
            }
            h2.caption { (self.say("showcase")) }
            ul #pinned .cards {
                @for feat in &passport.pinned { (self.feat(feat)) }
                @for key in &passport.absent_pins { (self.absent_pin(key)) }
                @if passport.pinned.len() + passport.absent_pins.len() < 3 {
                    li { (self.vacancy(Place::Feats, "", "pin.vacant")) }
                }
            }
            @if !passport.favourites.is_empty() {
                h2.caption { (self.say("favourites")) }
                ul #favourites .cards { @for slot in &passport.favourites { (self.favourite(slot)) } }
            }
        })
    }

    pub fn cooldown(&self, slot: &v1::FavouriteView) -> Markup {
        html! {
            @if let Some(at) = slot.changeable_at_ms {
                small.muted data-poll { (self.text.fill("codex.favourite.wait", &[("date", &format_time(at))])) }
            } @else if slot.cooldown_hours > 0 {
                small.muted { (self.text.fill("codex.favourite.rule", &[("hours", &slot.cooldown_hours)])) }
            }
        }
    }

    /// An empty place, which invites the player to fill it.
    fn vacancy(&self, place: Place, key: &str, invitation: &str) -> Markup {
        html! {
            @if self.at.is_operator() { p.muted { (self.say("empty")) } }
            @else { a.button.vacant href=(self.at.to(place, key)) { (self.say(invitation)) } }
        }
    }

    /// Only a running mod's catalogue has the feat's name, so its id stands in for that.
    fn absent_pin(&self, key: &str) -> Markup {
        let mod_id = key.split(['/', '~']).next().unwrap_or_default();
        html! {
            li.slab.badged.feat id={ "absent-" (key) } {
                span.medal { (icon(outline(Icon::Trophy))) }
                div {
                    strong { (humanize_key(key)) }
                    p.muted { (get_mod_name(&self.state, mod_id)) " · " (self.say("pin.absent")) }
                }
                (self.action("/codex/pin", &[("feat", key), ("unpin", "true")], html! {
                    button { (self.say("unpin")) }
                }))
            }
        }
    }

    fn favourite(&self, slot: &v1::FavouriteView) -> Markup {
        let category = slot.category.clone().unwrap_or_default();
        html! {
            li.slab.favourite {
                h3.caption { (category.name) }
                @if let Some(entry) = &slot.entry {
                    (self.tile(entry))
                    div.links {
                        (self.render_clear_control(slot, &category.key))
                        (self.bonuses(entry))
                    }
                } @else {
                    (self.vacancy(Place::Entries, &category.key, "favourite.vacant"))
                }
                (self.cooldown(slot))
            }
        }
    }

    /// Clearing cannot be undone for free in a category with a cooldown, so there it asks first.
    fn render_clear_control(&self, slot: &v1::FavouriteView, category: &str) -> Markup {
        let (text, label) = (self.text, self.say("favourite.clear"));
        let fields = [("category", category), ("entry", "")];
        let render_form = |button| self.action("/codex/favourite", &fields, button);
        if slot.cooldown_hours == 0 || self.at.is_operator() {
            return render_form(html! { button { (label) } });
        }
        let warning = match slot.changeable_at_ms {
            Some(at) => text.fill("codex.favourite.clear.wait", &[("date", &format_time(at))]),
            None => text.fill(
                "codex.favourite.clear.rule",
                &[("hours", &slot.cooldown_hours)],
            ),
        };
        html! {
            button data-param="clear" value=(category) aria-haspopup="dialog" { (label) }
            @if self.at.clear == category {
                (render_confirmation(
                    text,
                    "clear",
                    self.say("favourite.clear.question"),
                    html! { p { (warning) } },
                    render_form(html! { button.danger { (label) } }),
                ))
            }
        }
    }
}

pub fn sign_in(text: Text) -> Markup {
    let then = Place::Passport.path();
    html! {
        section.slab.plan {
            p { (text.get("codex.sign-in.hint")) }
            form.filters method="post" action="/codex/sign-in" data-then=(then) {
                input #credential type="password" name="credential" required autocomplete="off"
                    placeholder=(text.get("codex.credential")) aria-label=(text.get("codex.credential"));
                button.primary { (text.get("codex.sign-in")) }
            }
            form method="post" action="/codex/sign-in" data-then=(then) {
                button name="credential" value="" { (text.get("codex.sign-out")) }
            }
        }
    }
}
