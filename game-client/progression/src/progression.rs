//! The game's own handle: catalogues, reports, players and rights.

use std::collections::BTreeSet;
use std::sync::Arc;

use arc_swap::ArcSwap;
use outrigger_host::Store;
use outrigger_proto::check::checked;
use outrigger_proto::v1::{self, CodexView};
use outrigger_proto_progression::{Catalogue, Report};
use sha2::{Digest, Sha256};
use tokio::sync::watch;

use crate::Error;
use crate::journal::Journal;
use crate::rules::{Fact, GAME, IndexedCatalogue, Perks, Profile};
use crate::state::{OnStoreError, Shared};
use crate::viewer::{Proof, Viewer};
use crate::writer::Writer;

/// The id of the player at this machine, for whom mods report.
pub const LOCAL_PLAYER: &str = "local";

/// The time now in Unix milliseconds.
pub type Clock = Arc<dyn Fn() -> i64 + Send + Sync>;

/// The players' progress, with the game's authority over it. Clones share it.
///
/// Methods take a lock and may wait for the store, except [`queue`](Self::queue)
/// and the readers from [`perks`](Self::perks), which are for the game thread.
#[derive(Clone)]
pub struct Progression {
    pub(crate) shared: Arc<Shared>,
    writer: Arc<Writer>,
}

/// A player's latest [`Perks`], read without a lock or an allocation.
#[derive(Clone, Debug)]
pub struct PerksReader(Arc<ArcSwap<Perks>>);

impl Progression {
    /// Reads every record under the key prefix `progression/`.
    pub fn open(store: Arc<dyn Store>) -> Result<Self, Error> {
        Self::open_with_clock(store, Arc::new(outrigger_proto::unix_ms))
    }

    /// As [`open`](Self::open), for a game with a clock of its own, such as its server's.
    pub fn open_with_clock(store: Arc<dyn Store>, clock: Clock) -> Result<Self, Error> {
        let shared = Arc::new(Shared::load(Journal::new(store), clock)?);
        let writer = Arc::new(Writer::start(Arc::clone(&shared))?);
        let progression = Self { shared, writer };
        let Self { shared, writer } = &progression;
        // A game must start even if it cannot save.
        if progression.edit_profile(LOCAL_PLAYER, |_| {}).is_err() {
            shared.defer(
                LOCAL_PLAYER,
                create_player_facts(progression.create_profile()),
            );
            writer.flush_soon();
        }
        Ok(progression)
    }

    /// Declares the game's own catalogue, whose id is [`GAME`], or replaces it.
    pub fn declare(&self, game: &str, catalogue: &v1::CatalogueDeclaration) -> Result<(), Error> {
        self.install(GAME, game, Arc::new(Catalogue::new(catalogue)?), &[])
    }

    /// Adds or replaces the catalogue of the mod `id`, together with what it
    /// reported for the local player in `setup`. A game whose host is
    /// [attached](Self::attach) has no need of it.
    pub fn install(
        &self,
        id: &str,
        name: &str,
        catalogue: Arc<Catalogue>,
        setup: &[Report],
    ) -> Result<(), Error> {
        if id != GAME {
            outrigger_proto::check::check_mod_id(id)?;
        }
        self.install_indexed(IndexedCatalogue::new(id, id, name, catalogue), setup)
    }

    pub(crate) fn install_indexed(
        &self,
        indexed: IndexedCatalogue,
        setup: &[Report],
    ) -> Result<(), Error> {
        let result = self.shared.install(indexed, setup);
        self.writer.flush_soon();
        result
    }

    /// Hides a catalogue. Progress in it is kept for its return.
    pub fn withdraw(&self, id: &str) {
        self.shared.withdraw(id);
    }

    /// Deletes every player's progress in a catalogue, with its pins, currencies
    /// and receipts. `owner` is [`GAME`] or the key of a mod's data.
    pub fn remove_progress(&self, owner: &str) -> Result<(), Error> {
        self.shared.remove(owner)
    }

    /// The owners in whose catalogues some player has progress, in order.
    pub fn owners(&self) -> Vec<String> {
        let state = self.shared.read();
        let owners = state.players.values().flat_map(|it| it.record.owners());
        BTreeSet::from_iter(owners).into_iter().cloned().collect()
    }

    /// Records what a player did in one catalogue: all of it or none. It is on
    /// disk within a quarter of a second.
    pub fn report(&self, player: &str, catalogue: &str, reports: &[Report]) -> Result<(), Error> {
        self.apply_reports(player, catalogue, reports, OnStoreError::Reject)
    }

    pub(crate) fn apply_reports(
        &self,
        player: &str,
        catalogue: &str,
        reports: &[Report],
        on_store_error: OnStoreError,
    ) -> Result<(), Error> {
        self.shared
            .report(player, catalogue, reports, on_store_error)?;
        self.writer.flush_soon();
        Ok(())
    }

    /// Reports for the local player in the game's own catalogue, and never
    /// waits. False if 4,096 reports are waiting. A refusal goes to stderr.
    #[must_use = "a report that does not fit is lost"]
    pub fn queue(&self, report: Report) -> bool {
        self.writer.queue(report)
    }

    /// Takes an amount of the currency `<mod>/<id>` from a wallet, durably.
    /// After an error nothing is taken, also once the game has restarted.
    pub fn spend(&self, player: &str, currency: &str, amount: u64) -> Result<(), Error> {
        self.shared.change(player, |state| {
            let progress = (self.shared).progress(state, state.player(player)?, CodexView::Player);
            progress.spend(currency, amount)
        })
    }

    /// Returns once every earlier report, queued or not, is on disk.
    pub fn flush(&self) -> Result<(), Error> {
        self.writer.drain();
        self.shared.flush()
    }

    /// A player's aptitudes and bonuses, kept up to date.
    pub fn perks(&self, player: &str) -> Result<PerksReader, Error> {
        let state = self.shared.read();
        Ok(PerksReader(Arc::clone(&state.player(player)?.perks)))
    }

    /// Marked after each change for any player, so that screens draw again.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.shared.read().changes.subscribe()
    }

    /// Adds a player, or changes the name on their passport.
    pub fn name_player(&self, player: &str, name: &str) -> Result<(), Error> {
        checked(&v1::AdmitRequest {
            player: player.to_owned(),
            name: name.to_owned(),
        })?;
        self.edit_profile(player, |profile| {
            if !name.is_empty() {
                name.clone_into(&mut profile.name);
            }
        })
    }

    /// A new credential for a player. It replaces the old one, and only its
    /// hash is kept.
    pub fn issue_credential(&self, player: &str) -> Result<String, Error> {
        self.shared.read().player(player)?;
        let credential = random_secret()?;
        self.edit_profile(player, |it| it.credential_hash = Some(hash(&credential)))?;
        Ok(credential)
    }

    /// Grants or revokes the operator right. Revoking ends open operator views.
    pub fn set_operator(&self, player: &str, operator: bool) -> Result<(), Error> {
        self.shared.read().player(player)?;
        self.edit_profile(player, |profile| profile.operator = operator)
    }

    /// A player whom the game has identified by its own means.
    pub fn viewer(&self, player: &str) -> Viewer {
        Viewer::new(self.clone(), player, Proof::Game)
    }

    /// Whoever holds a credential. With none it is the local player, who is
    /// then held to the player view.
    pub fn authenticate(&self, credential: Option<&str>) -> Result<Viewer, Error> {
        let Some(credential) = credential else {
            return Ok(Viewer::new(self.clone(), LOCAL_PLAYER, Proof::None));
        };
        // Comparing hashes takes a time that says nothing of the credential.
        let hash = hash(credential.trim());
        let state = self.shared.read();
        let mut players = state.players.iter();
        let (player, _) = players
            .find(|(_, it)| it.record.profile.credential_hash.as_ref() == Some(&hash))
            .ok_or(Error::UnknownCredential)?;
        Ok(Viewer::new(self.clone(), player, Proof::Credential(hash)))
    }

    /// Changes a profile durably, and starts the record of a new player.
    fn edit_profile(&self, id: &str, edit: impl FnOnce(&mut Profile)) -> Result<(), Error> {
        self.shared.change(id, |state| {
            let known = state.players.get(id).map(|it| &it.record.profile);
            let mut profile = known.cloned().unwrap_or_else(|| self.create_profile());
            edit(&mut profile);
            Ok(match known {
                Some(known) if *known == profile => Vec::new(),
                Some(_) => vec![Fact::Profile(profile)],
                None => create_player_facts(profile),
            })
        })
    }

    fn create_profile(&self) -> Profile {
        Profile {
            since_ms: Some((self.shared.clock)()),
            ..Profile::default()
        }
    }
}

fn create_player_facts(profile: Profile) -> Vec<Fact> {
    // From 1, so that a claim that leaves the version out is stale.
    vec![Fact::Profile(profile), Fact::StateVersion(1)]
}

impl PerksReader {
    /// The perks as they are now.
    pub fn get(&self) -> Arc<Perks> {
        self.0.load_full()
    }
}

/// 256 random bits as text, fit for a credential or an admin key.
pub fn random_secret() -> Result<String, Error> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|error| Error::System(format!("cannot get random bytes: {error}")))?;
    Ok(hex::encode(secret))
}

pub(crate) fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
