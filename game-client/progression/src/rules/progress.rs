//! What one viewer may know. Every answer gets its entries through here.

use outrigger_proto::v1::{self, CodexFeature, CodexView};
use outrigger_proto_progression::{Entry, List};

use super::fact::Mark;
use super::ledger::Ledger;
use super::{Catalogues, IndexedCatalogue, Record};
use crate::Error;

/// A player's record against the present catalogues, at one instant.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub catalogues: &'a Catalogues,
    pub record: &'a Record,
    /// The operator view is for a caller who has proved the right.
    pub view: CodexView,
    pub now_ms: i64,
}

/// The part of it that concerns one catalogue.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub indexed: &'a IndexedCatalogue,
    pub ledger: &'a Ledger,
    pub sees_all: bool,
}

impl<'a> Progress<'a> {
    pub(super) fn scopes(self) -> impl Iterator<Item = Scope<'a>> {
        self.catalogues
            .iter()
            .map(move |indexed| self.scope_of(indexed))
    }

    pub(super) fn scope(self, catalogue: &str) -> Option<Scope<'a>> {
        Some(self.scope_of(self.catalogues.get(catalogue)?))
    }

    /// The items of one list of every catalogue, known or not.
    pub(super) fn each<T: 'a>(
        self,
        list: fn(&v1::CatalogueDeclaration) -> &Vec<T>,
    ) -> impl Iterator<Item = (Scope<'a>, &'a T)> {
        let items =
            move |scope: Scope<'a>| list(scope.declared()).iter().map(move |it| (scope, it));
        self.scopes().flat_map(items)
    }

    /// Where `<mod>/<id>` stands in a list, whether or not the viewer knows of it.
    pub(super) fn locate(self, list: List, key: &str) -> Option<(Scope<'a>, usize)> {
        let (catalogue, id) = key.split_once('/')?;
        let scope = self.scope(catalogue)?;
        Some((scope, scope.position(list, id)?))
    }

    /// An entry by its key. One that is unknown is one that does not exist.
    pub(super) fn entry(self, key: &str) -> Result<(Scope<'a>, usize), Error> {
        let located = self.locate(List::Entries, key);
        located
            .filter(|(scope, entry)| scope.knows(*entry))
            .ok_or(Error::NotFound("entry"))
    }

    /// Discoveries in all, legendaries aside.
    pub(super) fn discovered(self) -> u32 {
        self.scopes().map(Scope::discovered).sum()
    }

    pub(super) fn scope_of(self, indexed: &'a IndexedCatalogue) -> Scope<'a> {
        Scope {
            indexed,
            ledger: self.record.ledger(&indexed.owner),
            sees_all: self.view == CodexView::Operator,
        }
    }
}

impl<'a> Scope<'a> {
    pub fn declared(self) -> &'a v1::CatalogueDeclaration {
        self.indexed.declared()
    }

    pub fn position(self, list: List, id: &str) -> Option<usize> {
        self.indexed.catalogue.position(list, id)
    }

    pub fn entry(self, position: usize) -> Entry<'a> {
        self.indexed.catalogue.entry(position)
    }

    pub fn knows(self, entry: usize) -> bool {
        self.sees_all || self.ledger.has_found(entry)
    }

    /// The entry with this id, if the viewer may know of it.
    pub fn known(self, id: &str) -> Option<Entry<'a>> {
        let entry = self.position(List::Entries, id)?;
        self.knows(entry).then(|| self.entry(entry))
    }

    pub fn discovered(self) -> u32 {
        let categories = self.indexed.counted.iter();
        categories.map(|it| self.ledger.found_among(it)).sum()
    }

    pub fn has_aptitude(self, aptitude: &v1::AptitudeDeclaration) -> bool {
        aptitude.innate || self.ledger.has(Mark::Aptitude, &aptitude.id)
    }

    /// The aptitude that a feature asks for, if it asks for one.
    pub fn gate(self, feature: CodexFeature) -> Option<&'a v1::AptitudeDeclaration> {
        let mut aptitudes = self.declared().aptitudes.iter();
        aptitudes.find(|aptitude| aptitude.feature() == feature)
    }

    /// The one gate that menus, pages and calls all ask.
    pub fn may_use(self, feature: CodexFeature) -> bool {
        self.sees_all || self.gate(feature).is_none_or(|it| self.has_aptitude(it))
    }

    /// The quantities of known entries. Nothing stands in for the others.
    pub fn quantities(self, all: &[v1::Quantity]) -> Vec<v1::QuantityView> {
        all.iter().filter_map(|it| self.quantity(it)).collect()
    }

    pub fn quantity(self, quantity: &v1::Quantity) -> Option<v1::QuantityView> {
        Some(self.quantity_view(self.known(&quantity.entry)?, quantity.count()))
    }

    pub fn quantity_view(self, entry: Entry, count: u32) -> v1::QuantityView {
        v1::QuantityView {
            key: self.indexed.key(entry.id()),
            name: entry.name().to_owned(),
            count,
            color: entry.color().to_owned(),
        }
    }
}
