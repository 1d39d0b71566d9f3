//! Paying a quest once, and spending what it paid.

use std::collections::BTreeMap;

use outrigger_proto::v1::{self, QuestState};
use outrigger_proto_progression::List;

use super::Progress;
use super::catalogues::public_key;
use super::fact::{Counter, Fact, Mark, Receipt, Sum};
use super::progress::Scope;
use super::report::Draft;
use super::standing::{Goal, Standing};
use crate::Error;

/// An accepted claim.
pub struct Claim {
    pub receipt: v1::ClaimReceipt,
    /// To be stored together. Empty when the key was paid before.
    pub facts: Vec<Fact>,
    /// The owner of the catalogue that pays and what its mod is told, the first time.
    pub news: Option<(String, v1::QuestClaimed)>,
}

impl<'a> Progress<'a> {
    /// Decides a claim. The order of the checks is part of the contract.
    pub fn claim(self, request: &v1::ClaimRequest) -> Result<Claim, Error> {
        if let Some(receipt) = self.record.receipts.get(&request.idempotency_key) {
            return Ok(Claim {
                receipt: receipt.to_wire(),
                facts: Vec::new(),
                news: None,
            });
        }
        let (standing, goal) = self.goal(&request.quest)?;
        match standing.state(&goal) {
            QuestState::Claimed => return Err(Error::AlreadyClaimed),
            QuestState::Reached => {}
            _ => return Err(Error::Unreached),
        }
        // What has happened in other catalogues since has no bearing on this quest.
        let fresh = standing.scope.ledger.changed_at.max(1)..=self.record.state_version;
        if !fresh.contains(&request.state_version) {
            return Err(Error::StaleVersion);
        }

        let payer = standing.scope;
        let mut draft = Draft::new(self, payer);
        draft.mark(Mark::Claim, &goal.id);
        for (currency, &amount) in goal.reward {
            draft.add(Counter::Currency, currency, amount.into());
        }
        let holdings = |scope: Scope| {
            if scope.indexed.id == payer.indexed.id {
                scope.sums(|id| Some(draft.value(Counter::Currency, id)))
            } else {
                scope.holdings()
            }
        };
        let receipt = Receipt {
            quest: payer.indexed.stored_key(&goal.id),
            reward: payer.reward(goal.reward),
            wallet: self.scopes().flat_map(holdings).collect(),
            state_version: draft.state_version(),
        };
        let mut facts = draft.finish();
        facts.push(Fact::Paid {
            idempotency_key: request.idempotency_key.clone(),
            receipt: receipt.clone(),
        });
        let claimed = v1::QuestClaimed {
            quest: goal.id,
            reward: goal.reward.clone(),
        };
        Ok(Claim {
            receipt: receipt.to_wire(),
            facts,
            news: Some((payer.indexed.owner.clone(), claimed)),
        })
    }

    /// Takes an amount of the currency `<mod>/<id>` out of the wallet.
    pub fn spend(self, currency: &str, amount: u64) -> Result<Vec<Fact>, Error> {
        let located = self.locate(List::Currencies, currency);
        let (scope, currency) = located.ok_or(Error::NotFound("currency"))?;
        let id = &scope.declared().currencies[currency].id;
        let left = scope
            .ledger
            .value(Counter::Currency, id)
            .checked_sub(amount);
        let mut draft = Draft::new(self, scope);
        draft.set(Counter::Currency, id, left.ok_or(Error::TooPoor)?);
        Ok(draft.finish())
    }

    fn goal(self, key: &str) -> Result<(Standing<'a>, Goal<'a>), Error> {
        const UNKNOWN: Error = Error::NotFound("quest");
        let (parent, _) = key.rsplit_once('/').ok_or(UNKNOWN)?;
        let (standing, goals) = if let Some((scope, set)) = self.locate(List::Sets, parent) {
            let standing = Standing::new(scope);
            // Before the quest is looked for: a locked set does not say which it has.
            if !standing.unlocked[set] {
                return Err(Error::SetLocked);
            }
            let mut goals = standing.quests(set);
            goals.extend(standing.milestones(set));
            (standing, goals)
        } else {
            let (scope, quest) = self.locate(List::LongQuests, parent).ok_or(UNKNOWN)?;
            let standing = Standing::new(scope);
            let goals = standing.tiers(quest);
            (standing, goals)
        };
        let indexed = standing.scope.indexed;
        let goal = goals.into_iter().find(|goal| indexed.key(&goal.id) == key);
        Ok((standing, goal.ok_or(UNKNOWN)?))
    }
}

impl Scope<'_> {
    /// What the player holds of each currency.
    pub fn holdings(self) -> Vec<Sum> {
        self.sums(|id| Some(self.ledger.value(Counter::Currency, id)))
    }

    pub fn reward(self, reward: &BTreeMap<String, u32>) -> Vec<Sum> {
        self.sums(|id| reward.get(id).filter(|&&it| it > 0).map(|&it| it.into()))
    }

    fn sums(self, amount: impl Fn(&str) -> Option<u64>) -> Vec<Sum> {
        let currencies = self.declared().currencies.iter();
        currencies
            .filter_map(|currency| {
                Some(Sum {
                    amount: amount(&currency.id)?,
                    currency: self.indexed.stored_key(&currency.id),
                    name: currency.name.clone(),
                })
            })
            .collect()
    }
}

pub(super) fn money(sums: impl IntoIterator<Item = Sum>) -> Vec<v1::Money> {
    let to_wire = |sum: Sum| v1::Money {
        currency: public_key(&sum.currency),
        name: sum.name,
        amount: sum.amount,
    };
    sums.into_iter().map(to_wire).collect()
}

impl Receipt {
    fn to_wire(&self) -> v1::ClaimReceipt {
        v1::ClaimReceipt {
            quest: public_key(&self.quest),
            reward: money(self.reward.clone()),
            wallet: money(self.wallet.clone()),
            state_version: self.state_version,
        }
    }
}
