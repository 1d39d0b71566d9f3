//! The text files that mods have offered, until the game takes them.

use std::collections::VecDeque;

use outrigger_proto::v1;

/// A game that never takes files holds only this many. Each one takes a click of the player's.
const MAX_OFFERS: usize = 8;

#[derive(Debug, Default)]
pub struct FileOffers {
    /// Each offer with its text, the oldest first.
    pending: VecDeque<(v1::FileOffer, String)>,
    last_id: u32,
}

impl FileOffers {
    /// Adds an offer, and discards the oldest if there are too many.
    pub fn add_offer(&mut self, mod_id: &str, v1::TextFile { name, text }: v1::TextFile) {
        if self.pending.len() == MAX_OFFERS {
            self.pending.pop_front();
        }
        self.last_id += 1;
        let offer = v1::FileOffer {
            id: self.last_id,
            mod_id: mod_id.to_owned(),
            name,
            size_bytes: text.len() as u32,
        };
        self.pending.push_back((offer, text));
    }

    pub fn list_offers(&self) -> Vec<v1::FileOffer> {
        let offers = self.pending.iter().map(|(offer, _)| offer.clone());
        offers.collect()
    }

    pub fn take_file(&mut self, id: u32) -> Option<v1::TextFile> {
        let index = self.pending.iter().position(|(offer, _)| offer.id == id)?;
        let (v1::FileOffer { name, .. }, text) = self.pending.remove(index)?;
        Some(v1::TextFile { name, text })
    }
}
