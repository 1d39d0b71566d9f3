//! The menu, lists of entries, an entry's page and search.

use outrigger_proto::v1::{self, CodexFeature, Rarity};
use outrigger_proto_progression::List;

use super::page;
use crate::Error;
use crate::rules::progress::Scope;
use crate::rules::search::Needle;
use crate::rules::standing::Standing;
use crate::rules::{Mark, Progress};

impl<'a> Progress<'a> {
    /// `operator` says whether this caller could ask for the operator view.
    pub fn overview(self, operator: bool) -> v1::CodexOverview {
        let categories = self.scopes().flat_map(|scope| {
            let categories = scope
                .declared()
                .categories
                .iter()
                .zip(&scope.indexed.counted);
            categories.map(move |(category, counted)| v1::CategoryView {
                key: scope.indexed.key(&category.id),
                name: category.name.clone(),
                discovered: scope.ledger.found_among(counted),
                total: scope.sees_all.then_some(counted.len() as u32),
            })
        });
        let recipes = self.scopes().any(Scope::offers_recipes);
        let mut features: Vec<i32> = self.scopes().flat_map(Scope::map_features).collect();
        features.extend(recipes.then_some(i32::from(CodexFeature::Recipes)));
        features.sort_unstable();
        features.dedup();
        v1::CodexOverview {
            view: self.view.into(),
            player_name: self.record.profile.name.clone(),
            operator,
            discovered: self.discovered(),
            categories: categories.collect(),
            features,
        }
    }

    pub fn codex(self, request: &v1::CodexRequest) -> Result<v1::CodexPage, Error> {
        let category = match request.category.as_str() {
            "" => None,
            key => Some((self.locate(List::Categories, key)).ok_or(Error::NotFound("category"))?),
        };
        let is_listed = move |&(scope, entry): &(Scope, usize)| {
            scope.knows(entry)
                && category.is_none_or(|(owner, category)| {
                    std::ptr::eq(owner.indexed, scope.indexed)
                        && scope.entry(entry).category_position() == category
                })
        };
        let view = |(scope, entry): (Scope, usize)| scope.entry_view(entry);
        let (size, token) = (request.page_size, &request.page_token);
        let (discovered, (entries, next_page_token)) = if request.set.is_empty() {
            let rows = self.scopes().flat_map(|scope| {
                (0..scope.indexed.catalogue.entries().len()).map(move |entry| (scope, entry))
            });
            let discovered = category.map_or_else(
                || self.discovered(),
                |(scope, category)| scope.ledger.found_among(&scope.indexed.counted[category]),
            );
            (discovered, page(rows.filter(is_listed), size, token, view)?)
        } else {
            let rows = self.members(&request.set)?.filter(is_listed);
            let counts = |&(scope, entry): &(Scope, usize)| {
                scope.ledger.has_found(entry) && scope.entry(entry).rarity() != Rarity::Legendary
            };
            let discovered = rows.clone().filter(counts).count() as u32;
            (discovered, page(rows, size, token, view)?)
        };
        Ok(v1::CodexPage {
            view: self.view.into(),
            discovered,
            entries,
            next_page_token,
        })
    }

    pub fn entry_page(self, request: &v1::CodexItemRequest) -> Result<v1::EntryPage, Error> {
        let (scope, entry) = self.entry(&request.key)?;
        let (declared, catalogue) = (scope.declared(), &scope.indexed.catalogue);
        let standing = Standing::new(scope);
        let holds = |members: &[u32]| members.binary_search(&(entry as u32)).is_ok();
        let sets = catalogue.sets().iter().zip(&declared.sets).enumerate();
        let sets = sets
            .filter(|(set, (linked, _))| {
                standing.shows(*set) && (holds(&linked.members) || holds(&linked.legendaries))
            })
            .map(|(_, (_, set))| scope.indexed.link(&set.id, &set.name));
        let category = scope.entry(entry).category();
        Ok(v1::EntryPage {
            view: self.view.into(),
            entry: Some(scope.entry_view(entry)),
            discovered_at_ms: (scope.ledger).marked_at(Mark::Entry, scope.entry(entry).id()),
            sets: sets.collect(),
            may_be_favourite: category.favourite.is_some(),
        })
    }

    pub fn search(self, request: &v1::CodexSearchRequest) -> Result<v1::CodexSearchPage, Error> {
        let needle = &Needle::new(&request.query);
        let by_name = self.scopes().flat_map(|scope| {
            let hits = scope.indexed.names.find(needle);
            hits.filter(move |&entry| scope.knows(entry))
                .map(move |entry| (scope, entry))
        });
        let by_description = self.scopes().flat_map(|scope| {
            let hits = scope.indexed.descriptions.find(needle);
            hits.filter(move |&entry| {
                scope.knows(entry) && !scope.indexed.names.holds(entry, needle)
            })
            .map(move |entry| (scope, entry))
        });
        let (entries, next_page_token) = page(
            by_name.chain(by_description),
            request.page_size,
            &request.page_token,
            |(scope, entry)| scope.entry_view(entry),
        )?;
        Ok(v1::CodexSearchPage {
            view: self.view.into(),
            entries,
            next_page_token,
        })
    }

    /// Every member of an unlocked set, with its legendaries last.
    fn members(
        self,
        key: &str,
    ) -> Result<impl Iterator<Item = (Scope<'a>, usize)> + Clone + use<'a>, Error> {
        let (scope, set) = self.locate(List::Sets, key).ok_or(Error::NotFound("set"))?;
        if !Standing::new(scope).shows(set) {
            return Err(Error::SetLocked);
        }
        let set = &scope.indexed.catalogue.sets()[set];
        let members = set.members.iter().chain(&set.legendaries);
        Ok(members.map(move |&entry| (scope, entry as usize)))
    }
}

impl Scope<'_> {
    pub fn entry_view(self, position: usize) -> v1::EntryView {
        let entry = self.entry(position);
        v1::EntryView {
            key: self.indexed.key(entry.id()),
            category: self.indexed.key(&entry.category().id),
            name: entry.name().to_owned(),
            description: entry.description().to_owned(),
            family: entry.family().to_owned(),
            rarity: entry.rarity().into(),
            color: entry.color().to_owned(),
            bonus: entry
                .bonuses()
                .map(|(effect, bonus)| (effect.to_owned(), bonus))
                .collect(),
            discovered: self.ledger.has_found(position),
        }
    }
}
