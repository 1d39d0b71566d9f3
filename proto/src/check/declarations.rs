//! What one mod has declared, and the checks that span its calls.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use prost::Message;

use super::lists::{check_capacity, push_unique};
use super::{Caller, CheckedCall, Images, KitDeclarations, Refusal, options};
use crate::content::Patch;
use crate::contract::DEFAULT_TABS;
use crate::limits::{
    CONTENT_PER_MOD, EXTENSIONS_PER_MOD, OWN_DECLARATIONS, RULES_PER_MOD, TABS_PER_MOD,
};
use crate::rule::Rule;
use crate::sdk::unknown_name;
use crate::v1::{self, call::Call};
use crate::{Contract, Envelope};

/// One mod's declarations, each of which has passed every check. Each string is in one
/// language: its first, until [`in_language`](Self::in_language) selects another.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// From `tabs.register`.
    pub tabs: Vec<v1::TabDeclaration>,
    /// From `tabs.extend`.
    pub extensions: Vec<v1::TabExtension>,
    /// From `settings.register`.
    pub options: Vec<v1::ModOption>,
    /// From the `setup_only` calls that neither the core nor a kit's checks store, in order.
    pub own: Vec<Envelope>,
    /// The images that its panels show.
    pub images: Images,
    /// Entries and patches. Like rules, they outlive a worker, so they are only counted here.
    content_count: usize,
    rule_count: usize,
    /// By kit name.
    kits: BTreeMap<String, Box<dyn KitDeclarations>>,
    /// The calls that [`in_language`](Self::in_language) repeats, in order.
    sources: Vec<CheckedCall>,
    /// The declaration of each kit that defers translation, by kit name. It can be large, so it
    /// is retained only if it has translations.
    deferred_sources: BTreeMap<String, CheckedCall>,
}

impl Declarations {
    /// What the mod has declared to the kit whose checks are a `D`, if anything.
    pub fn get_kit<D: KitDeclarations>(&self) -> Option<&D> {
        (self.kits.values()).find_map(|kit| (&**kit as &dyn Any).downcast_ref())
    }

    /// Checks a call made in `setup`, and stores what it declares. An error changes nothing.
    pub fn accept_in_setup(&mut self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        if !call.is_declaration() {
            return self.accept_in_handler(caller, call);
        }
        caller.check_access(call.entry())?;
        if call.is_patch() || !call.entry().sdk.key.is_empty() {
            return self.accept_content(caller, call);
        }
        if call.name() == "rules.register" {
            return self.accept_rule(caller, call);
        }
        let kit = &call.entry().sdk.kit;
        if kit.is_empty() && !call.entry().is_own() {
            (caller.contract).check_kits(&call.entry().payload, &call.envelope().payload)?;
        }
        self.declare(caller, &call.in_language(""))?;
        if !(self.kits.get(kit)).is_some_and(|declared| declared.defers_translation()) {
            self.sources.push(call.clone());
        } else if call.has_translations() {
            self.deferred_sources.insert(kit.clone(), call.clone());
        }
        Ok(())
    }

    /// Checks a call made after `setup`.
    pub fn accept_in_handler(&self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        if call.is_declaration() {
            return Err(Refusal::new("", "is legal in setup only"));
        }
        caller.check_access(call.entry())?;
        match call.entry().sdk.kit.as_str() {
            "" => Ok(()),
            kit => (self.find_checks(caller, kit)).map_or(Ok(()), |kit| kit.check_call(call)),
        }
    }

    /// Whether [`in_language`](Self::in_language) can change anything.
    pub fn has_translations(&self) -> bool {
        self.sources.iter().any(CheckedCall::has_translations)
    }

    /// The same declarations in `language`, except for the kits that defer translation.
    pub fn in_language(&self, caller: &Caller, language: &str) -> Self {
        let kits = self.kits.iter().filter(|(_, kit)| kit.defers_translation());
        let mut translated = Self {
            kits: kits
                .map(|(name, kit)| (name.clone(), kit.clone()))
                .collect(),
            images: self.images.clone(),
            sources: self.sources.clone(),
            deferred_sources: self.deferred_sources.clone(),
            ..Self::default()
        };
        for source in &self.sources {
            translated.redeclare(caller, source, language);
        }
        translated
    }

    /// Whether [`translate_deferred`](Self::translate_deferred) can change anything.
    pub fn has_deferred_translations(&self, kit: &str) -> bool {
        self.deferred_sources.contains_key(kit)
    }

    /// The same declarations with those of `kit` in `language`. It repeats the kit's checks.
    pub fn translate_deferred(
        self: &Arc<Self>,
        caller: &Caller,
        kit: &str,
        language: &str,
    ) -> Arc<Self> {
        let mut translated = Arc::clone(self);
        if let Some(source) = self.deferred_sources.get(kit) {
            let copy = Arc::make_mut(&mut translated);
            copy.kits.remove(kit);
            copy.redeclare(caller, source, language);
        }
        translated
    }

    /// The mod's declarations to `kit`, which are empty before its first.
    pub(super) fn find_checks<'a>(
        &'a self,
        caller: &'a Caller,
        kit: &str,
    ) -> Option<&'a dyn KitDeclarations> {
        let declared = self.kits.get(kit).map(Box::as_ref);
        declared.or_else(|| caller.checks.get(kit))
    }

    fn accept_content(&mut self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        check_capacity(self.content_count, CONTENT_PER_MOD)?;
        if call.is_patch() {
            let patch = v1::ContentPatch::decode(&call.envelope().payload[..])?;
            // Patching content needs the same access as declaring it.
            caller.check_access(&Patch::parse(&caller.contract, &patch, None)?.declaration)?;
        }
        self.content_count += 1;
        Ok(())
    }

    fn accept_rule(&mut self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        check_capacity(self.rule_count, RULES_PER_MOD)?;
        let declaration = v1::RuleDeclaration::decode(&call.envelope().payload[..])?;
        caller.check_access(Rule::new(&caller.contract, &declaration)?.entry())?;
        self.rule_count += 1;
        Ok(())
    }

    fn redeclare(&mut self, caller: &Caller, call: &CheckedCall, language: &str) {
        // A translation can make two names equal. The first language has already passed.
        let _ = (self.declare(caller, &call.in_language(language)))
            .or_else(|_| self.declare(caller, &call.in_language("")));
    }

    fn declare(&mut self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        let kit = &call.entry().sdk.kit;
        if let Some(declared) = self.kits.get_mut(kit) {
            return declared.declare(caller, call);
        }
        if let Some(empty) = caller.checks.get(kit) {
            let mut declared = empty.clone_boxed();
            declared.declare(caller, call)?;
            self.kits.insert(kit.clone(), declared);
            return Ok(());
        }
        match call.built_in() {
            Some(Call::TabsRegister(mut tab)) => {
                let images = self.admit_panels(caller, &mut tab.panels)?;
                push_unique(&mut self.tabs, tab, |tab| &tab.id, TABS_PER_MOD)?;
                self.images = images;
            }
            Some(Call::TabsExtend(mut extension)) => {
                check_tab(&extension.tab_key, &caller.contract)?;
                check_capacity(self.extensions.len(), EXTENSIONS_PER_MOD)?;
                self.images = self.admit_panels(caller, &mut extension.panels)?;
                self.extensions.push(extension);
            }
            Some(Call::SettingsRegister(settings)) => {
                if !self.options.is_empty() {
                    let message = "may be called once; put every option in one call";
                    return Err(Refusal::new("", message));
                }
                options::check_options(&settings.options)
                    .map_err(|error| error.within("options"))?;
                self.options = settings.options;
            }
            _ => {
                check_capacity(self.own.len(), OWN_DECLARATIONS)?;
                self.own.push(call.envelope().clone());
            }
        }
        Ok(())
    }
}

/// The default tabs are always accepted, so that a mod written for them loads in any game. A game
/// that lacks one rejects only that extension.
fn check_tab(key: &str, contract: &Contract) -> Result<(), Refusal> {
    let tabs = contract.info().tabs.iter().map(String::as_str);
    match tabs.clone().chain(DEFAULT_TABS).any(|tab| tab == key) {
        true => Ok(()),
        false => Err(Refusal::new("tab", unknown_name("tab", key, tabs))),
    }
}
