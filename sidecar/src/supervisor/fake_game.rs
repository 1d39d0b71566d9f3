//! The game's state while no game is attached: mods' content and rules, and the answers to queries.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use outrigger_proto::Contract;
use outrigger_proto::v1::{Commit, NumberedCall};

use super::inbox::{Inbox, Scope};
use crate::gameplay::ModGameplay;
use crate::kits;
use crate::worker::{Input, is_content_call};

/// An encoded answer, or the reason for a rejection.
pub type QueryOutcome = Result<Bytes, String>;

#[derive(Default)]
pub struct FakeGame {
    /// By mod id, each with the fingerprint of its commit.
    gameplay: BTreeMap<String, (String, Arc<ModGameplay>)>,
    /// By the query's number in the contract.
    outcomes: BTreeMap<u32, QueryOutcome>,
    /// Bounded, since each worker's queries are.
    pending_queries: Vec<PendingQuery>,
    /// The numbers in the contract of the queries that have ever been pending.
    reported_queries: BTreeSet<u32>,
}

struct PendingQuery {
    contract_number: u32,
    call_number: u64,
    inbox: Weak<Inbox>,
}

impl FakeGame {
    pub fn apply_commit(&mut self, contract: &Contract, commit: Commit) {
        let mod_id = commit.worker.unwrap_or_default().mod_id;
        let held = self.gameplay.get(&mod_id);
        if commit.is_content_only && held.is_some_and(|it| it.0 == commit.fingerprint) {
            return;
        }
        let empty = (commit.fingerprint, ModGameplay::new(&mod_id).into());
        self.gameplay.insert(mod_id.clone(), empty);
        self.update_gameplay(contract, &mod_id, &commit.calls);
    }

    /// Applies those of `calls` that concern content or rules.
    pub fn update_gameplay(&mut self, contract: &Contract, mod_id: &str, calls: &[NumberedCall]) {
        if calls.iter().any(|call| is_content_call(contract, call))
            && let Some((_, gameplay)) = self.gameplay.get_mut(mod_id)
            && let Err(error) = Arc::make_mut(gameplay).apply_calls(contract, calls)
        {
            tracing::error!(mod_id, %error, "a validated call could not be applied");
        }
    }

    pub fn get_gameplay(&self, mod_id: &str) -> Option<Arc<ModGameplay>> {
        self.gameplay.get(mod_id).map(|it| it.1.clone())
    }

    /// Answers the `calls` that expect an answer. A game-defined query with no outcome waits for
    /// one. Returns the names of the queries that wait for the first time.
    pub fn answer_calls<'a>(
        &mut self,
        contract: &'a Contract,
        calls: &[NumberedCall],
        inbox: &Arc<Inbox>,
    ) -> Vec<&'a str> {
        let mut waiting_names = Vec::new();
        let pending_count = self.pending_queries.len();
        for &NumberedCall { number, ref call } in calls.iter().filter(|it| it.number > 0) {
            let Some(call) = call else { continue };
            let Some(entry) = contract.calls().at(call.number) else {
                continue;
            };
            let answer = match self.outcomes.get(&entry.number) {
                Some(outcome) => Some(Input::from_answer(number, outcome.clone())),
                None if entry.answer.is_none() => kits::unavailable(number, call)
                    .and_then(|event| Input::from_event(contract, &event).ok()),
                None if entry.is_own() => {
                    self.pending_queries.push(PendingQuery {
                        contract_number: entry.number,
                        call_number: number,
                        inbox: Arc::downgrade(inbox),
                    });
                    let is_first = self.reported_queries.insert(entry.number);
                    waiting_names.extend(is_first.then(|| entry.name()));
                    None
                }
                None => Some(Input::from_answer(number, kits::answer_without_game(call))),
            };
            if let Some(answer) = answer {
                inbox.push(&answer, Scope::Worker);
            }
        }
        if self.pending_queries.len() > pending_count {
            (self.pending_queries).retain(|query| query.inbox.strong_count() > 0);
        }
        waiting_names
    }

    /// Settles the pending and later queries with this number. Returns how many were pending.
    pub fn set_outcome(&mut self, contract_number: u32, outcome: QueryOutcome) -> usize {
        let is_settled = |query: &mut PendingQuery| query.contract_number == contract_number;
        let mut settled_count = 0;
        for query in self.pending_queries.extract_if(.., is_settled) {
            if let Some(inbox) = query.inbox.upgrade() {
                let answer = Input::from_answer(query.call_number, outcome.clone());
                inbox.push(&answer, Scope::Worker);
                settled_count += 1;
            }
        }
        self.outcomes.insert(contract_number, outcome);
        settled_count
    }
}
