//! What one mod has declared to the progression kit.

use std::sync::Arc;

use outrigger_proto::Refusal;
use outrigger_proto::check::{Caller, CheckedCall, Declarations, KitDeclarations};
use outrigger_proto::v1::call::Call;

use crate::catalogue::{Catalogue, Report};

/// What one mod has declared to the progression kit.
#[derive(Clone, Debug, Default)]
pub struct ProgressionDeclarations {
    catalogue: Option<Arc<Catalogue>>,
}

impl ProgressionDeclarations {
    /// The catalogue from the mod's `progression.register`, if it called that.
    pub fn get_catalogue(declarations: &Declarations) -> Option<&Arc<Catalogue>> {
        declarations.get_kit::<Self>()?.catalogue.as_ref()
    }
}

impl KitDeclarations for ProgressionDeclarations {
    fn declare(&mut self, _: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        if self.catalogue.is_some() {
            let message = "may be called once; put the whole catalogue in one call";
            return Err(Refusal::new("", message));
        }
        let Some(Call::ProgressionRegister(declared)) = call.built_in() else {
            return Err(Refusal::new(
                "",
                "is not a declaration of the progression kit",
            ));
        };
        self.catalogue = Some(Arc::new(Catalogue::link(&declared)?));
        Ok(())
    }

    fn check_call(&self, call: &CheckedCall) -> Result<(), Refusal> {
        let report = call.built_in().as_ref().and_then(Report::from_call);
        match (report, &self.catalogue) {
            (Some(report), Some(catalogue)) => catalogue.check_report(&report).map(drop),
            (Some(_), None) => Err(Refusal::new(
                "",
                "needs a catalogue; call progression.register first, in setup",
            )),
            (None, _) => Ok(()),
        }
    }

    fn defers_translation(&self) -> bool {
        true
    }
}
