//! What the player can choose from, and what their choices come to.

use std::sync::Arc;

use outrigger_proto::Refusal;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto_rhythm::RhythmDeclarations;
use outrigger_proto_rhythm::rules::{Calculator, Judgement, Modifier};

use outrigger_proto::v1;

use super::library::Library;
use super::scroll::Scale;
use super::view::Rules;
use crate::error::Error;

/// The game's own choices, then the running mods' in load order.
#[derive(Clone)]
pub struct Choices {
    judgements: Menu<Arc<Judgement>>,
    calculators: Menu<Calculator>,
    scales: Menu<Scale>,
    modifiers: Menu<Modifier>,
    filters: Menu<v1::FilterDeclaration>,
}

#[derive(Clone)]
struct Menu<T> {
    what: &'static str,
    items: Vec<(v1::Choice, T)>,
    /// How many are the game's own.
    own: usize,
    /// Whether the game can apply a mod's.
    is_open: bool,
}

impl Choices {
    /// A game that names no `modifiers`, not even an empty list, applies none.
    pub fn of_game(library: &dyn Library, modifiers: Option<&[Modifier]>) -> Self {
        let judgements = match library.judgements() {
            [] => &Judgement::built_ins()[..1],
            judgements => judgements,
        };
        let scale = Scale::standard();
        let mut choices = Self {
            judgements: Menu::new(
                "judgement",
                judgements
                    .iter()
                    .map(|it| (choice(it.id(), it.name()), Arc::new(it.clone()))),
            ),
            calculators: Menu::new(
                "calculator",
                library
                    .calculators()
                    .iter()
                    .map(|&it| (choice(it.id(), it.unit()), it)),
            ),
            scales: Menu::new(
                "scroll speed",
                [(choice(&scale.0.id, &scale.0.name), scale)],
            ),
            modifiers: Menu::new(
                "modifier",
                modifiers
                    .unwrap_or_default()
                    .iter()
                    .map(|it| (choice(it.id(), it.name()), it.clone())),
            ),
            filters: Menu::new("filter", []),
        };
        choices.judgements.is_open = library.rejudges();
        choices.modifiers.is_open = modifiers.is_some();
        choices
    }

    pub fn without_mods(&self) -> Self {
        Self {
            judgements: self.judgements.without_mods(),
            calculators: self.calculators.without_mods(),
            scales: self.scales.without_mods(),
            modifiers: self.modifiers.without_mods(),
            filters: self.filters.without_mods(),
        }
    }

    pub fn add(&mut self, mod_id: &str, declared: &RhythmDeclarations) {
        let owned = |id: &str, name: &str| choice(&format!("{mod_id}/{id}"), name);
        self.judgements.offer(
            declared
                .judgements
                .iter()
                .map(|it| (choice(it.id(), it.name()), Arc::new(it.clone()))),
        );
        self.scales.offer(
            declared
                .scroll_speeds
                .iter()
                .map(|it| (owned(&it.id, &it.name), Scale(it.clone()))),
        );
        self.modifiers.offer(
            declared
                .modifiers
                .iter()
                .map(|it| (owned(it.id(), it.name()), it.clone())),
        );
        self.filters.offer(
            declared
                .filters
                .iter()
                .map(|it| (owned(&it.id, &it.name), it.clone())),
        );
    }

    /// The call and the id of each declaration that the game cannot apply, and why.
    pub fn withheld(
        &self,
        declared: &RhythmDeclarations,
    ) -> Vec<(&'static str, String, &'static str)> {
        let judgements = (declared.judgements.iter()).filter(|_| !self.judgements.is_open);
        let judgements = judgements.map(|it| {
            let reason = "this game cannot judge plays under a mod's judgement";
            ("judgements.register", it.spec().id.clone(), reason)
        });
        let modifiers = declared
            .modifiers
            .iter()
            .filter(|_| !self.modifiers.is_open);
        let modifiers = modifiers.map(|it| {
            let reason = "this game does not apply chart modifiers";
            ("gameplay.register", it.id().to_owned(), reason)
        });
        judgements.chain(modifiers).collect()
    }

    pub fn judgement(&self, key: &str) -> Result<Arc<Judgement>, Error> {
        self.judgements.require(key).cloned()
    }

    pub fn filter(&self, key: &str) -> Result<&v1::FilterDeclaration, Error> {
        self.filters.require(key)
    }

    /// A choice that is not on offer gives way to the default, and is kept.
    pub fn apply(&self, settings: &v1::Settings) -> (v1::AppliedSettings, Rules) {
        let (_, judgement) = self.judgements.get_or_first(&settings.judgement);
        let tied = judgement
            .calculator()
            .and_then(|tied| self.calculators.get(tied.id()));
        let calculator = self.calculators.get(&settings.calculator).or(tied);
        let (scale_choice, scale) = self.scales.get_or_first(&settings.scroll_speed);
        let scroll_setting =
            scale.setting(settings.scroll_settings.get(&scale_choice.key).copied());
        let modifier = self.modifiers.get(&settings.modifier);
        let rules = Rules {
            judgement: Arc::clone(judgement),
            calculator: calculator.map(|(_, calculator)| *calculator),
            modifier: modifier.map(|(_, modifier)| modifier.clone()),
            travel_ms: scale.travel_ms(scroll_setting),
        };
        let applied = v1::AppliedSettings {
            judgement: judgement.id().to_owned(),
            calculator: key_of(calculator),
            scroll_speed: scale_choice.key.clone(),
            scroll_setting,
            travel_ms: rules.travel_ms,
            modifier: key_of(modifier),
            filter: key_of(self.filters.get(&settings.filter)),
        };
        (applied, rules)
    }

    /// Moves the kit's fields from an update to the settings, if all are on offer.
    pub fn take_settings(
        &self,
        update: &mut v1::SettingsUpdate,
        new: &mut v1::Settings,
    ) -> Result<(), Error> {
        new.rate = update.rate.take().unwrap_or(new.rate);
        (self.judgements).choose(update.judgement.take(), &mut new.judgement)?;
        (self.calculators).choose(update.calculator.take(), &mut new.calculator)?;
        (self.scales).choose(update.scroll_speed.take(), &mut new.scroll_speed)?;
        (self.modifiers).choose(update.modifier.take(), &mut new.modifier)?;
        self.filters.choose(update.filter.take(), &mut new.filter)?;
        if let Some(setting) = update.scroll_setting.take() {
            let (choice, scale) = self.scales.get_or_first(&new.scroll_speed);
            let (min, max) = scale.ends();
            if !(min..=max).contains(&setting) {
                return Err(Refusal::new(
                    "scrollSetting",
                    format!("must be from {min} to {max}, got {setting}"),
                )
                .into());
            }
            new.scroll_settings.insert(choice.key.clone(), setting);
        }
        Ok(())
    }

    pub fn describe(&self, state: &mut v1::GameState) {
        let scales = self.scales.items.iter().map(|(choice, scale)| {
            let (v1::Choice { key, name }, (min, max)) = (choice.clone(), scale.ends());
            v1::ScrollScale {
                key,
                name,
                min,
                max,
            }
        });
        state.judgements = self.judgements.choices();
        state.calculators = self.calculators.choices();
        state.scroll_speeds = scales.collect();
        state.modifiers = self.modifiers.choices();
        state.filters = self.filters.choices();
    }
}

/// Takes a mod's scales out of the player's settings.
pub fn forget_scales(settings: &mut v1::Settings, mod_id: &str) {
    let prefix = format!("{mod_id}/");
    (settings.scroll_settings).retain(|key, _| !key.starts_with(&prefix));
}

impl<T: Clone> Menu<T> {
    fn new(what: &'static str, own: impl IntoIterator<Item = (v1::Choice, T)>) -> Self {
        let items: Vec<_> = own.into_iter().collect();
        Self {
            what,
            own: items.len(),
            is_open: true,
            items,
        }
    }

    fn without_mods(&self) -> Self {
        Self {
            items: self.items[..self.own].to_vec(),
            ..*self
        }
    }

    fn offer(&mut self, of_mod: impl Iterator<Item = (v1::Choice, T)>) {
        self.items.extend(of_mod.filter(|_| self.is_open));
    }

    fn get(&self, key: &str) -> Option<&(v1::Choice, T)> {
        self.items.iter().find(|(choice, _)| choice.key == key)
    }

    fn get_or_first(&self, key: &str) -> &(v1::Choice, T) {
        self.get(key).unwrap_or(&self.items[0])
    }

    fn require(&self, key: &str) -> Result<&T, Error> {
        let known = self.items.iter().map(|(choice, _)| choice.key.as_str());
        let found = self.get(key).map(|(_, item)| item);
        found.ok_or_else(|| Error::NotFound(unknown_name(self.what, key, known)))
    }

    /// A form may send the old choice back while its mod is away.
    fn choose(&self, new: Option<String>, chosen: &mut String) -> Result<(), Error> {
        if let Some(key) = new {
            if !key.is_empty() && key != *chosen {
                self.require(&key)?;
            }
            *chosen = key;
        }
        Ok(())
    }

    fn choices(&self) -> Vec<v1::Choice> {
        self.items
            .iter()
            .map(|(choice, _)| choice.clone())
            .collect()
    }
}

fn choice(key: &str, name: &str) -> v1::Choice {
    v1::Choice {
        key: key.to_owned(),
        name: name.to_owned(),
    }
}

fn key_of<T>(item: Option<&(v1::Choice, T)>) -> String {
    item.map(|(choice, _)| choice.key.clone())
        .unwrap_or_default()
}
