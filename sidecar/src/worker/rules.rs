//! A mod's rules: compiles each `ctx.rule`, and validates updates of their parameters.

use outrigger_proto::check::CheckedCall;
use outrigger_proto::rule::Rule;
use outrigger_proto::v1::call::Call;
use outrigger_proto::v1::{RuleDeclaration, RuleUpdate};
use outrigger_proto::{Contract, Refusal, sdk};
use serde_json::{Value, json};

use super::api_error::ApiError;
use super::locations::find_bundle_text;
use crate::mods::ModSource;
use crate::rule_compiler::compile_rule;

/// In the order of declaration, each with its latest parameters.
#[derive(Clone, Default)]
pub struct Rules(Vec<Rule>);

/// The arguments of `ctx.rule`.
#[derive(serde::Deserialize)]
struct RuleArguments {
    name: String,
    /// The function's text in the bundle.
    code: String,
    parameters: Value,
}

impl Rules {
    /// Compiles the JSON arguments of `ctx.rule` to the call that declares the next rule. Blocks.
    pub fn compile(
        &self,
        contract: &Contract,
        source: &ModSource,
        json: &str,
    ) -> Result<CheckedCall, ApiError> {
        let to_error = |refusal: Refusal| ApiError::InvalidRule {
            location: None,
            message: refusal.to_string(),
        };
        let arguments: RuleArguments = serde_json::from_str(json)
            .map_err(|error| to_error(Refusal::new("", error.to_string())))?;
        let entry = contract.rules().named(&arguments.name).map_err(to_error)?;
        let update = json!({ "index": self.0.len(), "parameters": arguments.parameters });
        let RuleUpdate { index, parameters } = sdk::from_json(&update).map_err(to_error)?;
        let program = compile_rule(entry, &arguments.code, &parameters).map_err(|error| {
            ApiError::InvalidRule {
                location: find_bundle_text(&arguments.code, error.offset, source),
                message: error.message,
            }
        })?;
        let call = Call::RulesRegister(RuleDeclaration {
            name: arguments.name,
            index,
            program: Some(program),
            parameters,
        });
        CheckedCall::from_wire(contract, &call.into()).map_err(to_error)
    }

    /// Applies `call` if it declares or updates a rule. An error changes nothing.
    pub fn apply_call(&mut self, contract: &Contract, call: Call) -> Result<(), Refusal> {
        match call {
            Call::RulesRegister(declaration) => self.0.push(Rule::new(contract, &declaration)?),
            Call::RulesUpdate(update) => {
                let rule = self.0.get_mut(update.index as usize);
                let rule = rule.ok_or_else(|| Refusal::new("index", "must be that of a rule"))?;
                *rule = rule.with_parameters(&update)?;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn as_slice(&self) -> &[Rule] {
        &self.0
    }
}
