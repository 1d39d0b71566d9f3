//! Finds a text in many, whatever its letter case and accents.

use memchr::memmem::Finder;
use outrigger_proto::fold_for_search;

/// Ends each text. UTF-8 never holds it, so no match spans two texts.
const END: u8 = 0xff;

/// Folded texts end to end, which one vectorised pass can search.
#[derive(Debug, Default)]
pub struct TextIndex {
    folded: Vec<u8>,
    /// Where the text after each one starts.
    ends: Vec<usize>,
}

/// A folded query.
pub struct Needle(Finder<'static>);

impl TextIndex {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for text in texts {
            index.folded.extend(fold_for_search(text).as_bytes());
            index.folded.push(END);
            index.ends.push(index.folded.len());
        }
        index.folded.shrink_to_fit();
        index.ends.shrink_to_fit();
        index
    }

    /// The positions of the texts that hold the needle, rising.
    pub fn find<'a>(&'a self, needle: &'a Needle) -> impl Iterator<Item = usize> + 'a {
        let mut next = 0;
        std::iter::from_fn(move || {
            let from = self.start(next);
            let hit = from + needle.0.find(&self.folded[from..])?;
            let text = next + self.ends[next..].iter().position(|&end| hit < end)?;
            next = text + 1;
            Some(text)
        })
    }

    pub fn holds(&self, text: usize, needle: &Needle) -> bool {
        let folded = &self.folded[self.start(text)..self.ends[text]];
        needle.0.find(folded).is_some()
    }

    fn start(&self, text: usize) -> usize {
        text.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

impl Needle {
    pub fn new(query: &str) -> Self {
        Self(Finder::new(fold_for_search(query.trim()).as_bytes()).into_owned())
    }
}
