//! Every rule of progression, with no I/O, lock or clock.
//!
//! A [`Progress`] is one player's [`Record`] against the [`Catalogues`]. It answers
//! questions, and turns a request for a change into [`Fact`]s. The caller
//! stores those and only then applies them, so a failed write changes nothing.

mod catalogues;
mod claim;
mod fact;
mod ledger;
mod passport;
mod progress;
mod record;
mod removal;
mod report;
mod search;
mod standing;
mod views;

pub use self::catalogues::{Catalogues, GAME, IndexedCatalogue};
pub use self::fact::{Fact, Mark, Profile};
pub use self::passport::Perks;
pub use self::progress::Progress;
pub use self::record::Record;
pub use self::removal::Removal;
pub use self::report::RECORD_FACTS;
