//! All mods' rules, chained by name. The game thread reads the table from the snapshot.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outrigger_proto::rule::{Applied, Evaluator, MAX_COST_PER_NAME, Rule, RuleChain};
use outrigger_proto::{Refusal, v1};

pub struct ModRule {
    rule: Rule,
    owner: Arc<RuleOwner>,
}

pub struct RuleOwner {
    pub mod_id: String,
    /// The rule's index among its mod's.
    pub index: u32,
    has_reported_skip: AtomicBool,
    is_withheld: AtomicBool,
    /// Its parameters have changed since it was last linked into a chain.
    is_updated: AtomicBool,
}

/// A rule that does not fit beside those of earlier mods.
pub struct WithheldRule {
    pub mod_id: String,
    pub name: String,
    pub reason: String,
}

/// By the rule's number in the contract.
#[derive(Default)]
pub struct RuleTable(BTreeMap<u32, (Arc<RuleChain>, Vec<Arc<RuleOwner>>)>);

impl ModRule {
    pub fn new(mod_id: &str, index: u32, rule: Rule) -> Self {
        let owner = Arc::new(RuleOwner {
            mod_id: mod_id.to_owned(),
            index,
            has_reported_skip: AtomicBool::new(false),
            is_withheld: AtomicBool::new(false),
            is_updated: AtomicBool::new(false),
        });
        Self { rule, owner }
    }

    pub fn get_permission(&self) -> &str {
        &self.rule.entry().sdk.permission
    }

    pub fn update(&mut self, update: &v1::RuleUpdate) -> Result<(), Refusal> {
        self.rule = self.rule.with_parameters(update)?;
        self.owner.has_reported_skip.store(false, Relaxed);
        self.owner.is_updated.store(true, Relaxed);
        Ok(())
    }
}

impl RuleTable {
    /// Returns the table that replaces this one, and shares its unchanged chains. `rules` is in
    /// load order, so the same rules are withheld whichever mod committed first.
    pub fn rebuild<'a>(
        &self,
        rules: impl Iterator<Item = &'a ModRule>,
    ) -> (Self, Vec<WithheldRule>) {
        let (mut chains, mut withheld) = (
            BTreeMap::<u32, (Vec<&Rule>, Vec<Arc<RuleOwner>>, usize)>::new(),
            Vec::new(),
        );
        for ModRule { rule, owner } in rules {
            let (rules, owners, cost) = chains.entry(rule.entry().number).or_default();
            let fits = *cost + rule.get_cost() <= MAX_COST_PER_NAME;
            let was_withheld = owner.is_withheld.swap(!fits, Relaxed);
            if fits {
                *cost += rule.get_cost();
                rules.push(rule);
                owners.push(Arc::clone(owner));
            } else if !was_withheld {
                withheld.push(WithheldRule {
                    mod_id: owner.mod_id.clone(),
                    name: rule.entry().name().to_owned(),
                    reason: format!(
                        "all rules of one name may cost {MAX_COST_PER_NAME} together; earlier ones cost {cost}, and this one {}",
                        rule.get_cost()
                    ),
                });
            }
        }
        let chains = chains
            .into_iter()
            .filter_map(|(number, (rules, owners, _))| {
                let entry = rules.first()?.entry();
                let is_updated =
                    (owners.iter()).fold(false, |any, it| any | it.is_updated.swap(false, Relaxed));
                let unchanged = self.0.get(&number).filter(|(_, previous)| {
                    !is_updated
                        && (previous.iter().map(Arc::as_ptr)).eq(owners.iter().map(Arc::as_ptr))
                });
                let chain = match unchanged {
                    Some((chain, _)) => Arc::clone(chain),
                    None => Arc::new(RuleChain::new(entry, rules.into_iter().cloned().collect())),
                };
                Some((number, (chain, owners)))
            });
        (Self(chains.collect()), withheld)
    }

    /// Returns `None` if no mod has a rule with this `number`. `on_skipped` is called for a rule
    /// the first time that it is skipped with its current parameters. Allocates nothing.
    #[inline]
    pub fn apply<'a>(
        &'a self,
        evaluator: &'a mut Evaluator,
        number: u32,
        payload: &'a [u8],
        mut on_skipped: impl FnMut(&RuleOwner),
    ) -> Option<Applied<'a>> {
        let (chain, owners) = self.0.get(&number)?;
        Some(evaluator.apply(chain, payload, |index| {
            if !owners[index].has_reported_skip.swap(true, Relaxed) {
                on_skipped(&owners[index]);
            }
        }))
    }
}

impl fmt::Debug for RuleTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RuleTable").field(&self.0.keys()).finish()
    }
}
