//! What one player may ask and do. gRPC and a game's screens both come here.

use outrigger_proto::check::checked;
use outrigger_proto::v1::{self, CodexFeature, CodexView};

use crate::notices::Notices;
use crate::rules::{Fact, Progress};
use crate::state::{Player, State};
use crate::{Error, Progression};

/// One player's access. Each method is the call of that name in the gRPC
/// service `Progression`, and may wait for the disk: a discovery, claim or
/// choice is durable before any answer shows it.
///
/// It holds no right and no data, so a revocation applies to the next call.
#[derive(Clone)]
pub struct Viewer {
    pub(crate) progression: Progression,
    player: String,
    proof: Proof,
}

/// Why a caller is taken for a player.
#[derive(Clone)]
pub(crate) enum Proof {
    /// They reached the owner's socket.
    None,
    /// They gave the credential with this hash.
    Credential(String),
    /// The game says so.
    Game,
}

impl Viewer {
    pub(crate) fn new(progression: Progression, player: &str, proof: Proof) -> Self {
        Self {
            progression,
            player: player.to_owned(),
            proof,
        }
    }

    /// Who asks, the categories, and which features are open.
    pub fn get_overview(&self, request: &v1::OverviewRequest) -> Result<v1::CodexOverview, Error> {
        self.look(checked(request)?.view(), |progress| {
            Ok(progress.overview(self.is_operator(progress.record.profile.operator)))
        })
    }

    /// Discovered entries, in catalogue order.
    pub fn get_codex(&self, request: &v1::CodexRequest) -> Result<v1::CodexPage, Error> {
        self.look(checked(request)?.view(), |progress| progress.codex(request))
    }

    /// One discovered entry.
    pub fn get_entry(&self, request: &v1::CodexItemRequest) -> Result<v1::EntryPage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.entry_page(request)
        })
    }

    /// Discovered entries that hold a text: by name first, then by description.
    pub fn search(&self, request: &v1::CodexSearchRequest) -> Result<v1::CodexSearchPage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.search(request)
        })
    }

    /// Revealed recipes of discovered entries.
    pub fn list_recipes(&self, request: &v1::RecipesRequest) -> Result<v1::RecipePage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.recipes(request)
        })
    }

    /// Sets with their milestones and quests, long quests, and the wallet.
    pub fn list_quests(&self, request: &v1::CodexListRequest) -> Result<v1::QuestPage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.quests(request)
        })
    }

    /// Feats, the game's own first.
    pub fn list_feats(&self, request: &v1::CodexListRequest) -> Result<v1::FeatPage, Error> {
        self.look(checked(request)?.view(), |progress| progress.feats(request))
    }

    /// Statistics.
    pub fn list_statistics(
        &self,
        request: &v1::CodexListRequest,
    ) -> Result<v1::StatisticPage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.statistics(request)
        })
    }

    /// Skills.
    pub fn list_skills(&self, request: &v1::CodexListRequest) -> Result<v1::SkillPage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.skills(request)
        })
    }

    /// Aptitudes that are not innate.
    pub fn list_aptitudes(
        &self,
        request: &v1::CodexListRequest,
    ) -> Result<v1::AptitudePage, Error> {
        self.look(checked(request)?.view(), |it| it.aptitude_page(request))
    }

    /// Plans received.
    pub fn list_plans(&self, request: &v1::CodexListRequest) -> Result<v1::PlanPage, Error> {
        self.look(checked(request)?.view(), |progress| progress.plans(request))
    }

    /// One received plan.
    pub fn get_plan(&self, request: &v1::CodexItemRequest) -> Result<v1::PlanDetails, Error> {
        self.look(checked(request)?.view(), |it| it.plan_details(&request.key))
    }

    /// Its schematic from above, as if the unknown blocks were air.
    pub fn get_plan_picture(
        &self,
        request: &v1::CodexItemRequest,
    ) -> Result<v1::PlanPicture, Error> {
        let drawing = self.look(checked(request)?.view(), |it| it.plan_drawing(&request.key))?;
        Ok(drawing.draw())
    }

    /// Its schematic's file, once every material is discovered.
    pub fn download_plan(&self, request: &v1::CodexItemRequest) -> Result<v1::PlanFile, Error> {
        self.look(checked(request)?.view(), |it| it.plan_file(&request.key))
    }

    /// What happened, newest first.
    pub fn list_history(&self, request: &v1::CodexListRequest) -> Result<v1::HistoryPage, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.history(request)
        })
    }

    /// The maps of which the player may see the minimap or the whole.
    pub fn list_maps(&self, request: &v1::CodexListRequest) -> Result<v1::AtlasPage, Error> {
        self.look(checked(request)?.view(), |progress| progress.maps(request))
    }

    /// Every explored cell of a map.
    pub fn get_map(&self, request: &v1::CodexItemRequest) -> Result<v1::MapPicture, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.picture(&request.key, CodexFeature::Map)
        })
    }

    /// The explored cells around the player.
    pub fn get_minimap(&self, request: &v1::CodexItemRequest) -> Result<v1::MapPicture, Error> {
        self.look(checked(request)?.view(), |progress| {
            progress.picture(&request.key, CodexFeature::Minimap)
        })
    }

    /// Identity and showcase.
    pub fn get_passport(&self, _: &v1::PassportRequest) -> Result<v1::Passport, Error> {
        self.look(CodexView::Player, |progress| Ok(progress.passport()))
    }

    /// A notice at once and after each change. This call never waits for the disk.
    pub fn watch(&self, request: &v1::OverviewRequest) -> Result<Notices, Error> {
        Notices::new(self.clone(), checked(request)?.view())
    }

    /// Marks a quest and credits the wallet, exactly once.
    pub fn claim(&self, request: &v1::ClaimRequest) -> Result<v1::ClaimReceipt, Error> {
        checked(request)?;
        let (mut receipt, mut news) = Default::default();
        self.act(request.view(), |progress| {
            let claim = progress.claim(request)?;
            (receipt, news) = (claim.receipt, claim.news);
            Ok(claim.facts)
        })?;
        if let Some((owner, claimed)) = news.filter(|_| self.player == crate::LOCAL_PLAYER) {
            let event = v1::event::Event::ProgressionClaimed(claimed);
            self.progression
                .shared
                .read()
                .send_event(crate::state::Recipient::Owner(&owner), event);
        }
        Ok(receipt)
    }

    /// Pins an earned feat on the passport, or unpins it.
    pub fn pin_feat(&self, request: &v1::PinFeatRequest) -> Result<v1::Passport, Error> {
        checked(request)?;
        self.act(request.view(), |progress| progress.pin(request))?;
        self.get_passport(&v1::PassportRequest {})
    }

    /// Chooses or clears a favourite.
    pub fn set_favourite(&self, request: &v1::SetFavouriteRequest) -> Result<v1::Passport, Error> {
        checked(request)?;
        self.act(request.view(), |progress| progress.choose(request))?;
        self.get_passport(&v1::PassportRequest {})
    }

    /// The player, if the proof still holds and allows this view.
    pub(crate) fn admit<'a>(&self, state: &'a State, view: CodexView) -> Result<&'a Player, Error> {
        let player = state.player(&self.player)?;
        let profile = &player.record.profile;
        if let Proof::Credential(hash) = &self.proof
            && profile.credential_hash.as_ref() != Some(hash)
        {
            return Err(Error::UnknownCredential);
        }
        if view == CodexView::Operator && !self.is_operator(profile.operator) {
            return Err(Error::NotOperator);
        }
        Ok(player)
    }

    fn is_operator(&self, has_right: bool) -> bool {
        has_right && !matches!(self.proof, Proof::None)
    }

    /// Under the read lock, so looking cannot change anything.
    fn look<T>(
        &self,
        view: CodexView,
        answer: impl FnOnce(Progress) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let shared = &self.progression.shared;
        let state = shared.read();
        let answer = answer(shared.progress(&state, self.admit(&state, view)?, view));
        drop(state);
        // A full disk must not close the codex. The writer reports the failure.
        let _ = shared.journal.settle();
        answer
    }

    fn act(
        &self,
        view: CodexView,
        decide: impl FnOnce(Progress) -> Result<Vec<Fact>, Error>,
    ) -> Result<(), Error> {
        let shared = &self.progression.shared;
        shared.change(&self.player, |state| {
            let player = self.admit(state, view)?;
            match view {
                CodexView::Player => decide(shared.progress(state, player, view)),
                CodexView::Operator => Err(Error::OnlyLooking),
            }
        })
    }
}
