//! Sets with their milestones and quests, long quests, and the wallet.

use outrigger_proto::v1::{self, QuestState};

use super::page;
use crate::Error;
use crate::rules::Progress;
use crate::rules::claim::money;
use crate::rules::progress::Scope;
use crate::rules::standing::{Goal, Standing};

impl Progress<'_> {
    pub fn quests(self, request: &v1::CodexListRequest) -> Result<v1::QuestPage, Error> {
        let standings: Vec<Standing> = self.scopes().map(Standing::new).collect();
        let rows = standings
            .iter()
            .flat_map(|standing| (0..standing.unlocked.len()).map(move |set| (standing, set)));
        let view = |(standing, set): (&Standing, usize)| standing.set_view(set);
        let (sets, next_page_token) = page(rows, request.page_size, &request.page_token, view)?;
        let on_this_page = standings.iter().filter(|_| request.page_token.is_empty());
        Ok(v1::QuestPage {
            view: self.view.into(),
            state_version: self.record.state_version,
            wallet: money(self.scopes().flat_map(Scope::holdings)),
            sets,
            long_quests: on_this_page.flat_map(Standing::long_quest_views).collect(),
            next_page_token,
        })
    }
}

impl Standing<'_> {
    fn set_view(&self, set: usize) -> v1::SetView {
        let declared = &self.scope.declared().sets[set];
        let is_open = self.unlocked[set];
        let outside = v1::SetView {
            key: self.scope.indexed.key(&declared.id),
            locked: (!is_open).then(|| self.lock_view(set)),
            ..v1::SetView::default()
        };
        if !self.shows(set) {
            return outside;
        }
        let (found, total) = self.collected(set);
        v1::SetView {
            name: declared.name.clone(),
            found,
            total,
            milestones: self.goal_views(self.milestones(set), is_open),
            quests: self.goal_views(self.quests(set), is_open),
            ..outside
        }
    }

    fn lock_view(&self, set: usize) -> v1::LockView {
        let indexed = self.scope.indexed;
        let awaited = indexed.catalogue.sets()[set].after.iter().copied();
        let link = |other: usize| {
            let declared = &indexed.declared().sets[other];
            indexed.link(
                &declared.id,
                if self.shows(other) {
                    &declared.name
                } else {
                    ""
                },
            )
        };
        let needed = self.discoveries_needed(set);
        v1::LockView {
            source: indexed.source.clone(),
            discoveries_needed: needed,
            discoveries_made: self.discovered.min(needed),
            sets: awaited
                .filter(|&it| !self.is_complete(it))
                .map(link)
                .collect(),
        }
    }

    fn long_quest_views(&self) -> impl Iterator<Item = v1::LongQuestView> {
        let quests = self.scope.declared().long_quests.iter().enumerate();
        quests.map(|(position, quest)| v1::LongQuestView {
            key: self.scope.indexed.key(&quest.id),
            title: quest.title.clone(),
            tiers: self.goal_views(self.tiers(position), true),
        })
    }

    fn goal_views(&self, goals: Vec<Goal>, is_open: bool) -> Vec<v1::QuestView> {
        let view = |goal: Goal| v1::QuestView {
            key: self.scope.indexed.key(&goal.id),
            title: goal.title.to_owned(),
            progress: goal.progress,
            total: goal.total,
            reward: money(self.scope.reward(goal.reward)),
            state: match self.state(&goal) {
                QuestState::Reached if !is_open => QuestState::Open.into(),
                state => state.into(),
            },
        };
        goals.into_iter().map(view).collect()
    }
}
