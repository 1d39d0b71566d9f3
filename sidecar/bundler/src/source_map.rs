//! Maps a position in a bundle to the mod's source.

use oxc_sourcemap::Token;

use crate::Location;

/// The decoded source map of one bundle.
#[derive(Debug, Default)]
pub struct SourceMap {
    sources: Vec<String>,
    /// Sorted by their position in the bundle.
    tokens: Vec<Token>,
}

impl SourceMap {
    /// Decodes [`Output::source_map`](crate::Output::source_map). Returns `None` if `json` is corrupt.
    pub fn parse(json: &str) -> Option<Self> {
        let map = oxc_sourcemap::SourceMap::from_json_string(json).ok()?;
        Some(Self {
            sources: map.get_sources().map(str::to_owned).collect(),
            tokens: map.get_tokens().collect(),
        })
    }

    /// Returns the source of the code at `line` and `column` of the bundle, which both start at 1.
    /// Code that the bundler generated has none.
    pub fn find_location(&self, line: u32, column: u32) -> Option<Location> {
        let position = (line.checked_sub(1)?, column.checked_sub(1)?);
        let end = (self.tokens)
            .partition_point(|token| (token.get_dst_line(), token.get_dst_col()) <= position);
        // A position in a line's indentation belongs to the line's first token.
        let token = [end.wrapping_sub(1), end]
            .into_iter()
            .filter_map(|index| self.tokens.get(index))
            .find(|token| token.get_dst_line() == position.0)?;
        Some(Location {
            file: self.sources.get(token.get_source_id()? as usize)?.clone(),
            line: token.get_src_line().saturating_add(1),
            column: token.get_src_col().saturating_add(1),
        })
    }
}
