//! What happened, newest first, in the words of the present catalogues.

use outrigger_proto::v1::{self, HistoryKind};
use outrigger_proto_progression::List;

use super::page;
use crate::Error;
use crate::rules::ledger::Happening;
use crate::rules::progress::Scope;
use crate::rules::{Mark, Progress};

/// A happening that a present catalogue has words for.
struct Line<'a> {
    scope: Scope<'a>,
    id: &'a str,
    at_ms: i64,
    kind: HistoryKind,
    text: &'a str,
    entries: &'a [String],
}

impl<'a> Progress<'a> {
    pub fn history(self, request: &v1::CodexListRequest) -> Result<v1::HistoryPage, Error> {
        let rows = self.happenings().filter_map(Line::new);
        let (lines, next_page_token) =
            page(rows, request.page_size, &request.page_token, Line::view)?;
        Ok(v1::HistoryPage {
            view: self.view.into(),
            lines,
            next_page_token,
        })
    }

    /// The histories of the present catalogues as one, newest first.
    fn happenings(self) -> impl Iterator<Item = (Scope<'a>, Happening)> {
        let histories = self
            .scopes()
            .map(|scope| (scope, &scope.ledger.history[..]));
        let mut histories: Vec<_> = histories.collect();
        std::iter::from_fn(move || {
            let (scope, history) = (histories.iter_mut())
                .max_by_key(|(_, history)| history.last().map(|it| it.order))?;
            Some((*scope, *history.split_off_last()?))
        })
    }
}

impl<'a> Line<'a> {
    fn new((scope, happening): (Scope<'a>, Happening)) -> Option<Self> {
        let (id, at_ms) = scope.ledger.recall(happening);
        let (declared, at) = (scope.declared(), |list| scope.position(list, id));
        let mut entries = &[][..];
        let (kind, text): (_, &str) = match happening.mark {
            Mark::Entry => (
                HistoryKind::Discovery,
                scope.entry(at(List::Entries)?).name(),
            ),
            Mark::Feat => (HistoryKind::Feat, &declared.feats[at(List::Feats)?].name),
            Mark::Plan => (HistoryKind::Plan, &declared.plans[at(List::Plans)?].name),
            Mark::Aptitude => match &declared.aptitudes[at(List::Aptitudes)?] {
                aptitude if aptitude.innate => return None,
                aptitude => (HistoryKind::Aptitude, &aptitude.name),
            },
            Mark::Moment => {
                let moment = &declared.moments[at(List::Moments)?];
                entries = &moment.entries;
                (HistoryKind::Moment, &moment.text)
            }
            // A recipe has its result's name, which may still be unknown.
            Mark::Recipe | Mark::Claim => return None,
        };
        Some(Line {
            scope,
            id,
            at_ms,
            kind,
            text,
            entries,
        })
    }

    fn view(self) -> v1::HistoryLine {
        let indexed = self.scope.indexed;
        let known = self.entries.iter().filter_map(|id| self.scope.known(id));
        v1::HistoryLine {
            at_ms: self.at_ms,
            kind: self.kind.into(),
            key: indexed.key(self.id),
            text: self.text.to_owned(),
            entries: known.map(|it| indexed.link(it.id(), it.name())).collect(),
        }
    }
}
