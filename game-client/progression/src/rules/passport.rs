//! The showcase: pinned feats, favourites and what they give.

use std::collections::{BTreeMap, HashSet};

use outrigger_proto::v1;
use outrigger_proto_progression::{Entry, List};

use super::Progress;
use super::catalogues::public_key;
use super::fact::{Choice, Fact, Mark};
use super::progress::Scope;
use crate::Error;

const PINS: usize = 3;
const HOUR_MS: i64 = 3_600_000;

/// What a player's progress lets them do, as plain data for the game thread.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Perks {
    aptitudes: HashSet<String>,
    bonuses: BTreeMap<String, f64>,
}

impl Perks {
    /// Whether the player has the aptitude `<mod>/<id>`, granted or innate.
    pub fn can(&self, aptitude: &str) -> bool {
        self.aptitudes.contains(aptitude)
    }

    /// The greatest bonus that a current favourite declares for an effect, or zero.
    pub fn bonus(&self, effect: &str) -> f64 {
        self.bonuses.get(effect).copied().unwrap_or(0.0)
    }
}

impl<'a> Progress<'a> {
    pub fn passport(self) -> v1::Passport {
        let earned = |scope: Scope| {
            let feats = scope.declared().feats.iter();
            feats
                .filter(|it| scope.ledger.has(Mark::Feat, &it.id))
                .count() as u32
        };
        let pinned = self
            .record
            .pinned
            .iter()
            .filter_map(|key| self.pinned_feat(key));
        let absent = (self.record.pinned.iter()).filter(|key| self.pinned_feat(key).is_none());
        let offers = self.scopes().flat_map(|scope| {
            scope.offers().map(move |category| v1::FavouriteView {
                category: Some(scope.indexed.link(&category.id, &category.name)),
                entry: scope.favourite(category).map(|it| scope.entry_view(it)),
                changeable_at_ms: scope.cooldown_end(category, self.now_ms),
                cooldown_hours: cooldown_hours(category),
            })
        });
        let aptitudes = self.aptitudes().map(|(scope, it)| scope.aptitude_view(it));
        v1::Passport {
            name: self.record.profile.name.clone(),
            since_ms: self.record.profile.since_ms,
            discovered: self.discovered(),
            feats: self.scopes().map(earned).sum(),
            pinned: pinned
                .map(|(scope, it)| self.feat_view(scope, it))
                .collect(),
            absent_pins: absent.cloned().collect(),
            favourites: offers.collect(),
            aptitudes: aptitudes.filter(|it| it.granted).collect(),
        }
    }

    pub fn pin(self, request: &v1::PinFeatRequest) -> Result<Vec<Fact>, Error> {
        let mut pinned = self.record.pinned.clone();
        let place = |key: &str| pinned.iter().position(|it| it == key);
        let feat = self.feat(&request.feat);
        let key = feat.map(|(scope, feat)| scope.indexed.stored_key(&feat.id));
        let present = key.as_deref().and_then(place);
        // Also while its mod is off: only the player takes a pin away.
        if let Some(place) = present.or(place(&request.feat)).filter(|_| request.unpin) {
            pinned.remove(place);
        } else {
            let (scope, feat) = feat.ok_or(Error::NotFound("feat"))?;
            if request.unpin || present.is_some() {
                return Ok(Vec::new());
            } else if !scope.ledger.has(Mark::Feat, &feat.id) {
                return Err(Error::Unearned);
            } else if pinned.len() >= PINS {
                return Err(Error::ShowcaseFull);
            }
            pinned.extend(key);
        }
        Ok(vec![Fact::Pinned(pinned)])
    }

    pub fn choose(self, request: &v1::SetFavouriteRequest) -> Result<Vec<Fact>, Error> {
        let (scope, category) = self
            .locate(List::Categories, &request.category)
            .map(|(scope, category)| (scope, &scope.declared().categories[category]))
            .filter(|(_, category)| category.favourite.is_some())
            .ok_or(Error::NotFound("category with a favourite"))?;
        let before = scope.choice(category);
        let entry = match request.entry.as_str() {
            "" => None,
            key => {
                let (owner, entry) = self.entry(key)?;
                let entry = owner.entry(entry);
                if owner.indexed.key(&entry.category().id) != request.category {
                    return Err(Error::NotFound("entry in this category"));
                }
                Some(entry.id().to_owned())
            }
        };
        if entry == before.entry {
            return Ok(Vec::new());
        }
        let chosen_at_ms = match (&entry, scope.cooldown_end(category, self.now_ms)) {
            (None, _) => before.chosen_at_ms,
            (Some(_), None) => Some(self.now_ms),
            (Some(_), Some(end)) => {
                let remaining_ms = end.abs_diff(self.now_ms);
                return Err(Error::Cooldown { remaining_ms });
            }
        };
        Ok(vec![Fact::Chose {
            catalogue: scope.indexed.owner.clone(),
            category: category.id.clone(),
            choice: Choice {
                entry,
                chosen_at_ms,
            },
        }])
    }

    /// What a mod is told of the favourites in its own catalogue.
    pub fn favourites(self, catalogue: &str) -> Option<v1::Favourites> {
        let scope = self.scope(catalogue)?;
        let ids = |entry: Entry| (entry.category().id.clone(), entry.id().to_owned());
        Some(v1::Favourites {
            entries: scope.favourites().map(ids).collect(),
            bonuses: greatest_bonuses(scope.favourites()),
        })
    }

    pub fn perks(self) -> Perks {
        let aptitudes = self.scopes().flat_map(|scope| {
            let all = scope.declared().aptitudes.iter();
            all.filter(move |it| scope.has_aptitude(it))
                .map(move |it| scope.indexed.key(&it.id))
        });
        Perks {
            aptitudes: aptitudes.collect(),
            bonuses: greatest_bonuses(self.scopes().flat_map(Scope::favourites)),
        }
    }

    fn pinned_feat(self, stored: &str) -> Option<(Scope<'a>, &'a v1::FeatDeclaration)> {
        let feat = self.feat(&public_key(stored));
        feat.filter(|(scope, feat)| scope.indexed.stored_key(&feat.id) == stored)
    }

    fn feat(self, key: &str) -> Option<(Scope<'a>, &'a v1::FeatDeclaration)> {
        let (scope, feat) = self.locate(List::Feats, key)?;
        let feat = &scope.declared().feats[feat];
        scope.shows_feat(feat).then_some((scope, feat))
    }
}

impl<'a> Scope<'a> {
    fn offers(self) -> impl Iterator<Item = &'a v1::CategoryDeclaration> {
        let categories = self.declared().categories.iter();
        categories.filter(|category| category.favourite.is_some())
    }

    fn favourites(self) -> impl Iterator<Item = Entry<'a>> {
        let chosen = self.offers().filter_map(move |it| self.favourite(it));
        chosen.map(move |entry| self.entry(entry))
    }

    fn choice(self, category: &v1::CategoryDeclaration) -> Choice {
        let choice = self.ledger.choices.get(&category.id);
        choice.cloned().unwrap_or_default()
    }

    /// None too if an upgrade has removed the entry or moved it elsewhere.
    fn favourite(self, category: &v1::CategoryDeclaration) -> Option<usize> {
        let entry = self.position(List::Entries, &self.choice(category).entry?)?;
        (self.entry(entry).category().id == category.id).then_some(entry)
    }

    /// The end is a fixed instant, so a clock that is set back only lengthens the wait.
    fn cooldown_end(self, category: &v1::CategoryDeclaration, now_ms: i64) -> Option<i64> {
        let wait_ms = i64::from(cooldown_hours(category)) * HOUR_MS;
        let end = self.choice(category).chosen_at_ms?.saturating_add(wait_ms);
        (wait_ms > 0 && now_ms < end).then_some(end)
    }
}

fn cooldown_hours(category: &v1::CategoryDeclaration) -> u32 {
    category.favourite.map_or(0, |rule| rule.cooldown_hours())
}

/// Bonuses never stack.
fn greatest_bonuses<'a>(favourites: impl Iterator<Item = Entry<'a>>) -> BTreeMap<String, f64> {
    let mut bonuses = BTreeMap::new();
    for (effect, bonus) in favourites.flat_map(Entry::bonuses) {
        let greatest = bonuses.entry(effect.to_owned()).or_insert(bonus);
        *greatest = bonus.max(*greatest);
    }
    bonuses
}
