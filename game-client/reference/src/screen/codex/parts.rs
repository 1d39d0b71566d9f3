//! Small pieces that several pages of the codex draw.

use std::hash::{DefaultHasher, Hash, Hasher};

use maud::{Markup, html};
use outrigger_host::v1::{self, Icon, Rarity};

use super::Visit;
use super::address::Place;
use crate::screen::icons::icon;
use crate::screen::page::empty;

pub const BACK: &str = "M15 5l-7 7 7 7";
pub const COMPASS: &str = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M16 8l-2.5 5.5L8 16l2.5-5.5z";
pub const LOCK: &str = "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4";
pub const PERSON: &str = "M8 7a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21a8 7 0 0 1 16 0";
pub const SHIELD: &str = "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z";
pub const TICK: &str = "M4 12l6 6L20 6";

/// An entry's emblem: a block of its colour with its initials. The
/// colour is an attribute because the page's policy forbids inline styles.
pub fn gem(name: &str, color: &str) -> Markup {
    let mut words = name
        .split_whitespace()
        .map(|word| word.chars().filter(|it| it.is_alphanumeric()));
    let (mut first, last) = (words.next().into_iter().flatten(), words.next_back());
    let letters = [
        first.next(),
        last.and_then(|mut word| word.next()).or(first.next()),
    ];
    // Two characters of a wide script would not fit.
    let letters: String = letters
        .into_iter()
        .flatten()
        .take(if name.is_ascii() { 2 } else { 1 })
        .collect();
    html! {
        svg.gem viewBox="0 0 48 48" aria-hidden="true" {
            path d="M24 2l20 11v22L24 46 4 35V13z" fill=(if color.is_empty() { "currentColor" } else { color }) {}
            path.lit d="M24 2l20 11-20 11L4 13z" {}
            path.shaded d="M44 13v22L24 46V24z" {}
            text x="24" y="30" { (letters) }
        }
    }
}

/// A bar with its "4 / 6".
pub fn gauge(label: &str, progress: impl Into<u64>, total: impl Into<u64>) -> Markup {
    let (progress, total) = (progress.into(), total.into());
    html! {
        div.gauge {
            progress value=(progress) max=(total.max(1)) aria-label=(label) {}
            span { (progress) " / " (total) }
        }
    }
}

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Visit {
    /// A form of hidden fields around its button. The operator view has none.
    pub fn action(&self, path: &str, fields: &[(&str, &str)], button: Markup) -> Markup {
        html! {
            @if !self.at.is_operator() {
                form method="post" action=(path) {
                    @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
                    (button)
                }
            }
        }
    }

    pub fn say(&self, key: &str) -> &'static str {
        self.text.get(&format!("codex.{key}"))
    }

    pub fn nothing(&self, picture: Icon, key: &str) -> Markup {
        empty(
            picture,
            self.say("empty"),
            self.say(&format!("empty.{key}")),
        )
    }

    pub fn back(&self, otherwise: Place, key: &str) -> Markup {
        let parent = (self.at.parent()).unwrap_or_else(|| self.at.to(otherwise, key));
        html! { a.button.quiet.back href={ (parent) "#back" } { (icon(BACK)) (self.say("back")) } }
    }

    pub fn pager(&self, next_token: &str) -> Markup {
        html! {
            nav.pager aria-label=(self.say("paging")) {
                @if !self.at.page.is_empty() { a.button href=(self.at.at_page("")) { (self.say("first")) } }
                @if !next_token.is_empty() {
                    a.button rel="next" href=(self.at.at_page(next_token)) { (self.say("next")) }
                }
            }
        }
    }

    /// In the operator view, the mark of what the player does not have.
    pub fn lacking(&self, has: bool, key: &str) -> Markup {
        html! { @if !has { span.chip.warn { (self.say(key)) } } }
    }

    pub fn rarity(&self, entry: &v1::EntryView) -> (&'static str, &'static str) {
        let class = match entry.rarity() {
            Rarity::Uncommon => "uncommon",
            Rarity::Rare => "rare",
            Rarity::Legendary => "legendary",
            _ => "common",
        };
        (class, self.say(&format!("rarity.{class}")))
    }

    pub fn quantities(&self, quantities: &[v1::QuantityView]) -> Markup {
        html! { div.links { @for quantity in quantities { (self.quantity(quantity)) } } }
    }

    pub fn quantity(&self, quantity: &v1::QuantityView) -> Markup {
        html! {
            a.button href=[(!quantity.key.is_empty()).then(|| self.at.child(Place::Entry, &quantity.key))] {
                (gem(&quantity.name, &quantity.color))
                span { (quantity.name) }
                small { "×" (quantity.count) }
            }
        }
    }

    pub fn bonuses(&self, entry: &v1::EntryView) -> Markup {
        html! {
            @for (effect, bonus) in &entry.bonus {
                span.chip.good { "+" ((bonus * 1000.0).round() / 10.0) " % " (effect) }
            }
        }
    }
}
