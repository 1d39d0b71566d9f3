//! The form in which texts are compared for a search.

use unicode_normalization::UnicodeNormalization;

/// The maximum factor by which [`fold_for_search`] lengthens the non-ASCII part of a string.
pub const MAX_FOLD_GROWTH: usize = 3;

/// A text without its letter case and accents, so that "beyonce" finds "Beyoncé".
pub fn fold_for_search(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    // The way through upper case makes "ß" an "ss" and both sigmas one.
    let letters = text.nfkd().flat_map(char::to_uppercase);
    for letter in letters.flat_map(char::to_lowercase) {
        match letter {
            // Only the marks of alphabets go: in other scripts a mark is a vowel.
            '\u{300}'..='\u{36f}' => {}
            // Unicode splits none of these.
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'ħ' => folded.push('h'),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            '‘' | '’' => folded.push('\''),
            letter => folded.push(letter),
        }
    }
    // A few signs stand for whole phrases, and a text made of them must not swell an index.
    let wide = text.bytes().filter(|byte| !byte.is_ascii()).count();
    if folded.len() > text.len() + wide * (MAX_FOLD_GROWTH - 1) {
        return text.to_lowercase();
    }
    folded
}
