//! Feats, statistics, skills and aptitudes.

use outrigger_proto::v1;

use super::page;
use crate::Error;
use crate::rules::fact::Counter;
use crate::rules::progress::Scope;
use crate::rules::{Mark, Progress};

impl<'a> Progress<'a> {
    pub fn feats(self, request: &v1::CodexListRequest) -> Result<v1::FeatPage, Error> {
        let rows = self.each(|declared| &declared.feats);
        let rows = rows.filter(|(scope, feat)| scope.shows_feat(feat));
        let view = |(scope, feat)| self.feat_view(scope, feat);
        let (feats, next_page_token) = page(rows, request.page_size, &request.page_token, view)?;
        Ok(v1::FeatPage {
            view: self.view.into(),
            feats,
            next_page_token,
        })
    }

    pub fn statistics(self, request: &v1::CodexListRequest) -> Result<v1::StatisticPage, Error> {
        let rows = self.each(|declared| &declared.statistics);
        let view = |(scope, statistic): (Scope, &v1::StatisticDeclaration)| v1::StatisticView {
            key: scope.indexed.key(&statistic.id),
            source: scope.indexed.source.clone(),
            name: statistic.name.clone(),
            value: scope.ledger.value(Counter::Statistic, &statistic.id),
        };
        let (statistics, next_page_token) =
            page(rows, request.page_size, &request.page_token, view)?;
        Ok(v1::StatisticPage {
            view: self.view.into(),
            statistics,
            next_page_token,
        })
    }

    pub fn skills(self, request: &v1::CodexListRequest) -> Result<v1::SkillPage, Error> {
        let rows = self.each(|declared| &declared.skills);
        let view = |(scope, skill): (Scope, &v1::SkillDeclaration)| {
            let points = scope.ledger.value(Counter::Skill, &skill.id);
            let level = skill.levels.partition_point(|&needed| needed <= points);
            v1::SkillView {
                key: scope.indexed.key(&skill.id),
                name: skill.name.clone(),
                description: skill.description().to_owned(),
                level: level as u32,
                points,
                next_level_points: skill.levels.get(level).copied(),
            }
        };
        let (skills, next_page_token) = page(rows, request.page_size, &request.page_token, view)?;
        Ok(v1::SkillPage {
            view: self.view.into(),
            skills,
            next_page_token,
        })
    }

    pub fn aptitude_page(self, request: &v1::CodexListRequest) -> Result<v1::AptitudePage, Error> {
        let view = |(scope, aptitude): (Scope, _)| scope.aptitude_view(aptitude);
        let (aptitudes, next_page_token) = page(
            self.aptitudes(),
            request.page_size,
            &request.page_token,
            view,
        )?;
        Ok(v1::AptitudePage {
            view: self.view.into(),
            aptitudes,
            next_page_token,
        })
    }

    /// The aptitudes that are listed, so none that is innate.
    pub(in crate::rules) fn aptitudes(
        self,
    ) -> impl Iterator<Item = (Scope<'a>, &'a v1::AptitudeDeclaration)> {
        let all = self.each(|declared| &declared.aptitudes);
        all.filter(|(_, aptitude)| !aptitude.innate)
    }

    pub(in crate::rules) fn feat_view(
        self,
        scope: Scope,
        feat: &v1::FeatDeclaration,
    ) -> v1::FeatView {
        let earned_at_ms = scope.ledger.marked_at(Mark::Feat, &feat.id);
        let goal = feat.goal.clone().unwrap_or_default();
        let counted = scope.ledger.value(Counter::Statistic, &goal.statistic);
        v1::FeatView {
            pinned: self
                .record
                .pinned
                .contains(&scope.indexed.stored_key(&feat.id)),
            key: scope.indexed.key(&feat.id),
            source: scope.indexed.source.clone(),
            name: feat.name.clone(),
            description: feat.description().to_owned(),
            earned_at_ms,
            progress: earned_at_ms.map_or(counted.min(goal.count), |_| goal.count),
            goal: goal.count,
            hidden: feat.hidden,
        }
    }
}

impl Scope<'_> {
    pub fn shows_feat(self, feat: &v1::FeatDeclaration) -> bool {
        self.sees_all || !feat.hidden || self.ledger.has(Mark::Feat, &feat.id)
    }

    pub fn aptitude_view(self, aptitude: &v1::AptitudeDeclaration) -> v1::AptitudeView {
        v1::AptitudeView {
            key: self.indexed.key(&aptitude.id),
            name: aptitude.name.clone(),
            description: aptitude.description().to_owned(),
            granted: self.has_aptitude(aptitude),
        }
    }
}
