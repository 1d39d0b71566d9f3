//! The catalogues and the players, and the one way to change them.

use std::collections::HashMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use outrigger_proto::v1::{self, CodexView};
use outrigger_proto_progression::Report;
use parking_lot::{FairMutex, FairMutexGuard, RwLock, RwLockReadGuard};
use tokio::sync::watch;

use crate::journal::Journal;
use crate::rules::{Catalogues, Fact, IndexedCatalogue, Mark, Perks, Progress, Record};
use crate::{Clock, Error, LOCAL_PLAYER};

/// Sends an event to a mod.
pub type Messenger = Box<dyn Fn(Recipient, v1::event::Event) + Send + Sync>;

pub enum Recipient<'a> {
    /// The worker that the mod with this id has now, if any.
    Worker(&'a str),
    /// The mod with this data key, even if it must restart first.
    Owner(&'a str),
}

/// What every handle and the writer share.
///
/// A change is decided and stored in its turn, and the state is locked only to
/// apply it. So changes are served in the order that they came, and a reader
/// never waits for the store.
pub struct Shared {
    turn: FairMutex<()>,
    state: RwLock<State>,
    pub journal: Journal,
    pub clock: Clock,
}

/// What becomes of a report that the store refuses.
#[derive(Clone, Copy)]
pub enum OnStoreError {
    /// It has no effect, and the caller gets the error.
    Reject,
    /// It applies, and is saved when the store recovers. For a caller that cannot retry.
    Defer,
}

#[derive(Default)]
pub struct State {
    pub catalogues: Catalogues,
    pub players: HashMap<String, Player>,
    messenger: Option<Messenger>,
    /// Marked after any change, for any player.
    pub changes: watch::Sender<()>,
}

#[derive(Default)]
pub struct Player {
    pub record: Record,
    /// Lets a stream notice a revocation that a new grant has since undone.
    pub revocations: u64,
    pub perks: Arc<ArcSwap<Perks>>,
    pub changes: watch::Sender<()>,
}

impl Shared {
    pub fn load(journal: Journal, clock: Clock) -> Result<Self, Error> {
        let mut state = State::default();
        for (id, record) in journal.load()? {
            state.players.entry(id).or_default().record = record;
        }
        Ok(Self {
            turn: FairMutex::default(),
            state: RwLock::new(state),
            journal,
            clock,
        })
    }

    pub fn read(&self) -> RwLockReadGuard<'_, State> {
        self.state.read()
    }

    /// Serializes changes. First loads what another copy of the game has saved, if anything.
    fn begin_change(&self) -> Result<FairMutexGuard<'_, ()>, Error> {
        let guard = self.turn.lock();
        if self.journal.take_external_changes() {
            let records = self.journal.load()?;
            let state = &mut *self.state.write();
            for (id, mut record) in records {
                state
                    .catalogues
                    .iter()
                    .for_each(|indexed| record.index(indexed));
                state.players.entry(id).or_default().record = record;
            }
            self.announce_catalogues(state);
        }
        Ok(guard)
    }

    pub fn flush(&self) -> Result<(), Error> {
        drop(self.begin_change()?);
        Ok(self.journal.flush()?)
    }

    /// Applies facts that the store has refused, and leaves them to a later flush.
    pub fn defer(&self, player: &str, facts: Vec<Fact>) {
        let _turn = self.turn.lock();
        self.journal.defer(player, &facts);
        self.apply(&mut self.state.write(), player, facts);
    }

    pub fn set_messenger(&self, messenger: Messenger) {
        self.state.write().messenger = Some(messenger);
    }

    pub fn progress<'a>(&self, state: &'a State, of: &'a Player, view: CodexView) -> Progress<'a> {
        Progress {
            catalogues: &state.catalogues,
            record: &of.record,
            view,
            now_ms: (self.clock)(),
        }
    }

    /// Decides a change, puts it on disk and only then makes it, with no other
    /// change in between.
    pub fn change(
        &self,
        player: &str,
        decide: impl FnOnce(&State) -> Result<Vec<Fact>, Error>,
    ) -> Result<(), Error> {
        let _turn = self.begin_change()?;
        let facts = decide(&self.read())?;
        if !facts.is_empty() {
            self.journal.write_durably(player, &facts)?;
            self.apply(&mut self.state.write(), player, facts);
        }
        Ok(())
    }

    /// Records reports, and leaves them to the next flush.
    pub fn report(
        &self,
        player: &str,
        catalogue: &str,
        reports: &[Report],
        on_store_error: OnStoreError,
    ) -> Result<(), Error> {
        let _turn = self.begin_change()?;
        let state = self.read();
        let progress = self.progress(&state, state.player(player)?, CodexView::Player);
        let facts = progress.report(catalogue, reports)?;
        drop(state);
        if !facts.is_empty() {
            match (self.journal.write(player, &facts), on_store_error) {
                (Err(_), OnStoreError::Defer) => self.journal.defer(player, &facts),
                (result, _) => result?,
            }
            self.apply(&mut self.state.write(), player, facts);
        }
        Ok(())
    }

    /// Adds a catalogue, or swaps it for its new version in one step with
    /// what its mod reported in `setup`.
    pub fn install(&self, indexed: IndexedCatalogue, setup: &[Report]) -> Result<(), Error> {
        let _turn = self.begin_change()?;
        let state = self.read();
        let decide = |(name, player): (&String, &Player)| {
            let reports = if name == LOCAL_PLAYER { setup } else { &[] };
            let progress = self.progress(&state, player, CodexView::Player);
            (name.clone(), progress.catch_up(&indexed, reports))
        };
        let decided: Vec<_> = state.players.iter().map(decide).collect();
        drop(state);
        let (mut stored, mut result) = (Vec::new(), Ok(()));
        for (player, facts) in decided {
            match facts {
                Ok(facts) => {
                    if self.journal.write(&player, &facts).is_err() {
                        self.journal.defer(&player, &facts);
                    }
                    stored.push((player, facts));
                }
                Err(error) => result = Err(error),
            }
        }

        let (id, mut state) = (indexed.id.clone(), self.state.write());
        for player in state.players.values_mut() {
            player.record.index(&indexed);
        }
        let replaced = state.catalogues.put(indexed);
        for (player, facts) in stored {
            self.apply(&mut state, &player, facts);
        }
        self.announce_catalogues(&state);
        self.tell_favourites(&state, &id);
        // A large catalogue takes milliseconds to free.
        drop((state, replaced));
        result
    }

    pub fn withdraw(&self, id: &str) {
        let _turn = self.turn.lock();
        let mut state = self.state.write();
        let removed = state.catalogues.remove(id);
        if removed.is_some() {
            self.announce_catalogues(&state);
        }
        drop((state, removed));
    }

    /// Forgets every player's progress under one owner.
    pub fn remove(&self, owner: &str) -> Result<(), Error> {
        let _turn = self.begin_change()?;
        let removal = |(id, player): (&String, &Player)| (id.clone(), player.record.removal(owner));
        let removals: Vec<_> = self.read().players.iter().map(removal).collect();
        self.journal.remove(owner, &removals)?;
        let mut state = self.state.write();
        for (id, removal) in removals {
            let player = state.players.entry(id).or_default();
            player.record.remove(owner, removal);
        }
        self.announce_catalogues(&state);
        Ok(())
    }

    /// Takes in stored facts, and tells whoever they concern.
    fn apply(&self, state: &mut State, id: &str, facts: Vec<Fact>) {
        let mut alters_perks = !state.players.contains_key(id);
        let player = state.players.entry(id.to_owned()).or_default();
        let mut chosen_in = None;
        for fact in facts {
            match &fact {
                Fact::Profile(profile) => {
                    let is_revoked = player.record.profile.operator && !profile.operator;
                    player.revocations += u64::from(is_revoked);
                }
                Fact::Marked { mark, .. } => alters_perks |= *mark == Mark::Aptitude,
                Fact::Chose { catalogue, .. } => chosen_in = state.catalogues.owned_by(catalogue),
                _ => {}
            }
            player.record.apply(fact, &state.catalogues);
        }
        player.changes.send_replace(());
        state.changes.send_replace(());
        if alters_perks || chosen_in.is_some() {
            self.publish_perks(state, &state.players[id]);
        }
        if let Some(catalogue) = chosen_in.filter(|_| id == LOCAL_PLAYER) {
            self.tell_favourites(state, &catalogue.id);
        }
    }

    fn publish_perks(&self, state: &State, player: &Player) {
        let perks = self.progress(state, player, CodexView::Player).perks();
        player.perks.store(Arc::new(perks));
    }

    fn announce_catalogues(&self, state: &State) {
        state.changes.send_replace(());
        for player in state.players.values() {
            self.publish_perks(state, player);
            player.changes.send_replace(());
        }
    }

    fn tell_favourites(&self, state: &State, catalogue: &str) {
        let progress = self.progress(state, &state.players[LOCAL_PLAYER], CodexView::Player);
        if let Some(favourites) = progress.favourites(catalogue) {
            let event = v1::event::Event::ProgressionFavourites(favourites);
            state.send_event(Recipient::Worker(catalogue), event);
        }
    }
}

impl State {
    pub fn send_event(&self, recipient: Recipient, event: v1::event::Event) {
        if let Some(send) = &self.messenger {
            send(recipient, event);
        }
    }

    pub fn player(&self, id: &str) -> Result<&Player, Error> {
        self.players.get(id).ok_or(Error::NotFound("player"))
    }
}
