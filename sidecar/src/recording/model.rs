//! A recording in memory.

use std::collections::BTreeMap;

use outrigger_proto::Contract;
use outrigger_proto::contract::ContractError;
use outrigger_proto::v1::{Budgets, Fault, GameContract};

use super::output::Output;
use crate::worker::{Clock, Input};

pub struct Recording {
    pub about: About,
    pub steps: Vec<Step>,
}

/// An input, or a value that passed through the worker's I/O during that input's dispatch.
#[derive(Clone, Debug)]
pub enum Step {
    Input(Input),
    Clock(Clock),
    Permit(bool),
    History(Vec<u8>),
    /// Follows each dispatch of a whole run that has ended without a fault. `setup` has two.
    Outputs(Vec<Output>),
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct About {
    #[prost(string, tag = "1")]
    pub mod_id: String,
    #[prost(string, tag = "2")]
    pub mod_version: String,
    #[prost(string, tag = "3")]
    pub mod_dir: String,
    #[prost(string, tag = "4")]
    pub fingerprint: String,
    #[prost(message, required, tag = "5")]
    pub budgets: Budgets,
    /// As `setup` found it.
    #[prost(btree_map = "string, string", tag = "6")]
    pub storage: BTreeMap<String, String>,
    /// What ended the run, unless it was stopped or reloaded.
    #[prost(message, optional, tag = "7")]
    pub fault: Option<Fault>,
    /// The number of evicted steps. The recording is exact when it is zero.
    #[prost(uint64, tag = "8")]
    pub lost_steps: u64,
    #[prost(message, required, tag = "9")]
    pub(super) contract: GameContract,
    /// As `setup` found it.
    #[prost(btree_map = "string, string", tag = "10")]
    pub save: BTreeMap<String, String>,
}

impl About {
    /// That of the game which the mod ran in.
    pub fn contract(&self) -> Result<Contract, ContractError> {
        Contract::from_wire(&self.contract)
    }
}
