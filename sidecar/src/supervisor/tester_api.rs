//! What a tester does in the game's role: asks hooks, answers queries, and reads content and rules.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use outrigger_proto::v1::sidecar_message::Message;
use outrigger_proto::v1::{HookRequest, NumberedCall};
use outrigger_proto::{Envelope, Refusal};

use super::fake_game::QueryOutcome;
use super::link::Link;
use super::router::Router;
use super::tracer::Tracer;
use crate::gameplay::ModGameplay;

/// Far above the tickets of a game that counts from zero.
static NEXT_TICKET: AtomicU64 = AtomicU64::new(1_000_000_000_001);

pub struct TesterApi<'a> {
    pub(super) router: Router<'a>,
    /// The game's own entries of content.
    pub base_content: &'a Arc<[NumberedCall]>,
}

#[derive(Debug, thiserror::Error)]
#[error("a game is attached, and it holds the content and rules and answers the queries")]
pub struct GameAttached;

/// A hook whose answers go to a link of its own, so that the game sees none of them.
pub struct PendingAsk {
    link: Link,
    deadline: Duration,
    /// Of the mods that were asked, in load order.
    mod_ids: Vec<String>,
}

/// What a mod did with a hook.
pub enum HookOutcome {
    /// `None` if it chose not to answer.
    Handled(Option<Bytes>),
    /// It faulted, or the deadline passed.
    Unanswered,
}

impl TesterApi<'_> {
    pub fn get_tracer(&self) -> &Tracer {
        &self.router.session.tracer
    }

    pub fn ask_hook(&self, hook: Envelope, deadline_ms: u32) -> Result<PendingAsk, Refusal> {
        let receivers = self.router.iter_hook_receivers(hook.number);
        let pending = PendingAsk {
            link: Link::default(),
            deadline: Duration::from_millis(deadline_ms.into()),
            mod_ids: receivers.map(|slot| slot.id().to_owned()).collect(),
        };
        let request = HookRequest {
            ticket: NEXT_TICKET.fetch_add(1, Relaxed),
            hook: Some(hook),
            deadline_ms,
        };
        self.router.send_hook(pending.link.clone(), request)?;
        Ok(pending)
    }

    /// Settles the pending and later queries with this number. Returns how many were pending.
    pub fn answer_queries(
        &self,
        number: u32,
        outcome: QueryOutcome,
    ) -> Result<usize, GameAttached> {
        self.check_no_game()?;
        let mut fake_game = self.router.session.fake_game.lock();
        Ok(fake_game.set_outcome(number, outcome))
    }

    /// Returns the content and rules that are in force, in load order.
    pub fn list_gameplay(&self) -> Result<Vec<Arc<ModGameplay>>, GameAttached> {
        self.check_no_game()?;
        let fake_game = self.router.session.fake_game.lock();
        let slots = (self.router.slots.iter()).filter(|slot| slot.committed_source.is_some());
        Ok((slots.filter_map(|slot| fake_game.get_gameplay(slot.id()))).collect())
    }

    fn check_no_game(&self) -> Result<(), GameAttached> {
        match self.router.session.has_game() {
            true => Err(GameAttached),
            false => Ok(()),
        }
    }
}

impl PendingAsk {
    /// Waits for every mod or for the deadline. Returns each mod's id and outcome, in load order.
    pub async fn collect_outcomes(self) -> Vec<(String, HookOutcome)> {
        let mut answers = BTreeMap::new();
        let receive_answers = async {
            while let Some(Message::HookAnswer(answer)) =
                poll_fn(|context| self.link.poll_message(context)).await
                && let Some(worker) = answer.worker
            {
                answers.entry(worker.mod_id).or_insert(answer.value);
            }
        };
        let _ = tokio::time::timeout(self.deadline, receive_answers).await;
        let outcomes = self.mod_ids.iter().map(|mod_id| {
            let outcome = answers.remove(mod_id).map(HookOutcome::Handled);
            (mod_id.clone(), outcome.unwrap_or(HookOutcome::Unanswered))
        });
        outcomes.collect()
    }
}

impl Drop for PendingAsk {
    fn drop(&mut self) {
        self.link.discard();
    }
}
