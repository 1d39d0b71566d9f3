//! Discovery: lists of entries, an entry's page, and recipes.

use maud::{Markup, html};
use outrigger_host::v1::{self, Icon};
use outrigger_progression::Error;

use super::Visit;
use super::address::{Address, Place};
use super::parts::gem;
use crate::screen::icons::{icon, outline};
use crate::screen::page::empty;
use crate::screen::text::format_time;

/// Fills whole rows of 2, 3, 4, 5 or 6 tiles.
const TILES: u32 = 60;
/// Sets that the filter offers. Any other is reached from its quests.
const FILTER_SETS: u32 = 100;

impl Visit {
    pub fn entries(&self) -> Result<Markup, Error> {
        let at = &self.at;
        let (entries, next) = if at.q.trim().is_empty() {
            let page = self.viewer.get_codex(&v1::CodexRequest {
                view: at.view(),
                category: at.key.clone(),
                set: at.set.clone(),
                page_size: TILES,
                page_token: at.page.clone(),
            })?;
            (page.entries, page.next_page_token)
        } else {
            let page = self.viewer.search(&v1::CodexSearchRequest {
                view: at.view(),
                query: at.q.clone(),
                page_size: TILES,
                page_token: at.page.clone(),
            })?;
            (page.entries, page.next_page_token)
        };
        let quests = self.viewer.list_quests(&v1::CodexListRequest {
            view: at.view(),
            page_size: FILTER_SETS,
            page_token: String::new(),
        })?;
        let sets = quests.sets.iter().filter(|set| !set.name.is_empty());
        Ok(html! {
            div.filters {
                input #search type="search" data-param="q" value=(at.q) maxlength="256" autocomplete="off"
                    placeholder=(self.say("search")) aria-label=(self.say("search"));
                select #set data-param="set" aria-label=(self.say("set")) disabled[!at.q.trim().is_empty()] {
                    option value="" { (self.say("every-set")) }
                    @for set in sets { option value=(set.key) selected[set.key == at.set] { (set.name) } }
                }
            }
            @if entries.is_empty() { (self.no_entries()) }
            ul.tiles { @for entry in &entries { li { (self.tile(entry)) } } }
            (self.pager(&next))
        })
    }

    fn no_entries(&self) -> Markup {
        match self.at.q.trim() {
            "" => self.nothing(Icon::Book, "entries"),
            query => {
                let hint = self.text.fill("codex.no-match.hint", &[("query", &query)]);
                empty(Icon::Book, self.say("no-match"), &hint)
            }
        }
    }

    pub fn tile(&self, entry: &v1::EntryView) -> Markup {
        let (rarity, rarity_name) = self.rarity(entry);
        html! {
            a.tile.(rarity).unfound[!entry.discovered] href=(self.at.child(Place::Entry, &entry.key)) {
                (gem(&entry.name, &entry.color))
                strong { (entry.name) }
                small { (rarity_name) }
                (self.lacking(entry.discovered, "undiscovered"))
            }
        }
    }

    pub fn entry(&self) -> Result<Markup, Error> {
        let page = self.viewer.get_entry(&self.at.item(&self.at.key))?;
        let entry = page.entry.unwrap_or_default();
        let (rarity, rarity_name) = self.rarity(&entry);
        let mut categories = self.overview.categories.iter();
        let category = categories.find(|it| it.key == entry.category);
        let recipes = match self.recipe_page("") {
            Err(Error::FeatureLocked) => v1::RecipePage::default(),
            recipes => recipes?,
        };
        let in_set = |set: &v1::CodexLink| Address {
            set: set.key.clone(),
            ..self.at.to(Place::Entries, "")
        };
        Ok(html! {
            (self.back(Place::Entries, &entry.category))
            article.entry.(rarity) {
                div.plinth { (gem(&entry.name, &entry.color)) }
                div.about {
                    p.caption { @if let Some(category) = category { (category.name) } }
                    h2 { (entry.name) }
                }
                div.about {
                    p.lore { (entry.description) }
                    p.chips {
                        span.chip.rarity { (rarity_name) }
                        @if !entry.family.is_empty() { span.chip { (entry.family) } }
                        (self.bonuses(&entry))
                        (self.lacking(entry.discovered, "undiscovered"))
                    }
                    @if let Some(at) = page.discovered_at_ms {
                        p.muted { (self.text.fill("codex.discovered-on", &[("date", &format_time(at))])) }
                    }
                    @if page.may_be_favourite && !self.at.is_operator() { (self.favourite_control(&entry)?) }
                }
            }
            @if !page.sets.is_empty() {
                h3.caption { (self.say("sets")) }
                div.links { @for set in &page.sets { a.button href=(in_set(set)) { (set.name) } } }
            }
            @if !recipes.recipes.is_empty() {
                h3.caption { (self.say("page.recipes")) }
                (self.recipe_list(&recipes.recipes))
            }
            @if !recipes.next_page_token.is_empty() {
                a.button href=(self.at.to(Place::Recipes, &entry.key).at_page(&recipes.next_page_token)) {
                    (self.say("next"))
                }
            }
        })
    }

    pub fn recipes(&self) -> Result<Markup, Error> {
        let page = self.recipe_page(&self.at.page)?;
        Ok(html! {
            @if page.recipes.is_empty() { (self.nothing(Icon::Flame, "recipes")) }
            (self.recipe_list(&page.recipes))
            (self.pager(&page.next_page_token))
        })
    }

    fn recipe_page(&self, token: &str) -> Result<v1::RecipePage, Error> {
        self.viewer.list_recipes(&v1::RecipesRequest {
            view: self.at.view(),
            entry: self.at.key.clone(),
            page_size: 0,
            page_token: token.to_owned(),
        })
    }

    fn recipe_list(&self, recipes: &[v1::RecipeView]) -> Markup {
        html! {
            ul.rows {
                @for recipe in recipes {
                    li.slab.recipe {
                        div.links {
                            @if let Some(result) = &recipe.result { (self.quantity(result)) }
                            (self.lacking(recipe.revealed, "unrevealed"))
                        }
                        span.caption { (self.say("known-ingredients")) }
                        (self.quantities(&recipe.ingredients))
                    }
                }
            }
        }
    }

    /// Says what a choice costs before it is made.
    fn favourite_control(&self, entry: &v1::EntryView) -> Result<Markup, Error> {
        let passport = self.viewer.get_passport(&v1::PassportRequest {})?;
        let is_its = |it: &v1::FavouriteView| it.category.iter().any(|it| it.key == entry.category);
        let slot = passport
            .favourites
            .into_iter()
            .find(is_its)
            .unwrap_or_default();
        let is_chosen = slot.entry.as_ref().is_some_and(|it| it.key == entry.key);
        let fields = [("category", entry.category.as_str()), ("entry", &entry.key)];
        Ok(html! {
            div.links {
                @if is_chosen {
                    a.button.chosen href=(self.at.to(Place::Passport, "")) {
                        (icon(outline(Icon::Star))) (self.say("favourite.chosen"))
                    }
                } @else {
                    (self.action("/codex/favourite", &fields, html! {
                        button disabled[slot.changeable_at_ms.is_some()] {
                            (icon(outline(Icon::Star))) (self.say("favourite.choose"))
                        }
                    }))
                }
                (self.cooldown(&slot))
            }
        })
    }
}
