//! The interface through which a kit adds checks that field bounds cannot express.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;

use super::{Caller, CheckedCall, Refusal};
use crate::v1;

/// What one mod has declared to one kit. A mod starts with the default value, and every call
/// that it receives is already within the bounds of its fields.
pub trait KitDeclarations: Any + CloneDeclarations + Debug + Send + Sync {
    /// Validates and stores one of the kit's `setup_only` calls. An error must change nothing.
    fn declare(&mut self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal>;

    /// Validates any other call of the kit against what was declared.
    fn check_call(&self, _call: &CheckedCall) -> Result<(), Refusal> {
        Ok(())
    }

    /// Validates the kit's sources in a panel of a tab.
    fn check_panel(&self, _panel: &v1::Panel) -> Result<(), Refusal> {
        Ok(())
    }

    /// Whether `declare` is too slow to repeat on the bridge thread when the language changes. If
    /// so, only [`Declarations::translate_deferred`](super::Declarations::translate_deferred)
    /// repeats it, and the kit must accept at most one declaration from a mod.
    fn defers_translation(&self) -> bool {
        false
    }
}

/// Implemented for every [`KitDeclarations`] that is `Clone`.
pub trait CloneDeclarations {
    fn clone_boxed(&self) -> Box<dyn KitDeclarations>;
}

impl<D: KitDeclarations + Clone> CloneDeclarations for D {
    fn clone_boxed(&self) -> Box<dyn KitDeclarations> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn KitDeclarations> {
    fn clone(&self) -> Self {
        (**self).clone_boxed()
    }
}

/// The [`KitDeclarations`] type of each kit, by the kit's name.
#[derive(Clone, Debug, Default)]
pub struct KitChecks(BTreeMap<String, Box<dyn KitDeclarations>>);

impl KitChecks {
    /// Registers `D` for the kit named `kit`.
    pub fn register<D: KitDeclarations + Default>(&mut self, kit: &str) {
        self.0.insert(kit.to_owned(), Box::new(D::default()));
    }

    /// The empty declarations of `kit`, if it is registered.
    pub(super) fn get(&self, kit: &str) -> Option<&dyn KitDeclarations> {
        self.0.get(kit).map(Box::as_ref)
    }

    pub(super) fn get_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
