//! The checks that span a mod's calls.

use outrigger_host::check::{Caller, CheckedCall, KitDeclarations, Refusal, push_unique};
use prost::Message;

use crate::messages::{Cloud, Rain};

const MAX_CLOUDS: usize = 8;

/// The clouds that one mod has declared.
#[derive(Clone, Debug, Default)]
pub struct Clouds(Vec<Cloud>);

impl KitDeclarations for Clouds {
    fn declare(&mut self, _: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        let cloud = Cloud::decode(&call.envelope().payload[..])?;
        push_unique(&mut self.0, cloud, |cloud| &cloud.id, MAX_CLOUDS)
    }

    fn check_call(&self, call: &CheckedCall) -> Result<(), Refusal> {
        if call.name() == "weather.rain" {
            let Rain { cloud, .. } = Rain::decode(&call.envelope().payload[..])?;
            if !self.0.iter().any(|declared| declared.id == cloud) {
                return Err(Refusal::new("cloud", format!("{cloud:?} is not declared")));
            }
        }
        Ok(())
    }
}
