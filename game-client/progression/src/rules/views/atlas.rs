//! Maps. The minimap, the full map and markers each have their own gate.

use std::ops::Range;

use outrigger_proto::v1::{self, CodexFeature};
use outrigger_proto_progression::List;

use super::page;
use crate::Error;
use crate::rules::Progress;
use crate::rules::fact::Cell;
use crate::rules::ledger::Trail;
use crate::rules::progress::Scope;

/// Cells that the minimap shows on each side of the player.
const MINIMAP_REACH: u32 = 3;

impl Progress<'_> {
    pub fn maps(self, request: &v1::CodexListRequest) -> Result<v1::AtlasPage, Error> {
        let rows = self.each(|declared| &declared.maps);
        let rows = rows.filter(|(scope, _)| !scope.map_features().is_empty());
        let view = |(scope, map): (Scope, &v1::MapDeclaration)| v1::MapSummary {
            key: scope.indexed.key(&map.id),
            name: map.name.clone(),
            features: scope.map_features(),
        };
        let (maps, next_page_token) = page(rows, request.page_size, &request.page_token, view)?;
        Ok(v1::AtlasPage {
            view: self.view.into(),
            maps,
            next_page_token,
        })
    }

    /// A map as `feature` shows it: whole, or around the player.
    pub fn picture(self, key: &str, feature: CodexFeature) -> Result<v1::MapPicture, Error> {
        // The gate is checked first, or the error would reveal which ids are maps.
        let scope = key.split_once('/').and_then(|(owner, _)| self.scope(owner));
        if scope.is_some_and(|scope| !scope.may_use(feature)) {
            return Err(Error::FeatureLocked);
        }
        let (scope, map) = self.locate(List::Maps, key).ok_or(Error::NotFound("map"))?;
        let (map, untrodden) = (&scope.declared().maps[map], Trail::default());
        let trail = scope.ledger.trails.get(&map.id).unwrap_or(&untrodden);
        let centre = trail.position.unwrap_or(Cell { x: 0, y: 0 });
        let (columns, rows) = match feature {
            CodexFeature::Minimap => (around(centre.x, map.width), around(centre.y, map.height)),
            _ => (0..map.width, 0..map.height),
        };
        let is_inside = |cell: &Cell| columns.contains(&cell.x) && rows.contains(&cell.y);
        let cell_view = |(cell, color): (&Cell, &String)| {
            is_inside(cell).then(|| v1::MapCell {
                x: cell.x,
                y: cell.y,
                color: color.clone(),
            })
        };
        let shows_markers = scope.may_use(CodexFeature::Markers);
        let markers =
            map.markers.iter().filter_map(|marker| {
                let (x, y) = (marker.x, marker.y);
                let is_explored = scope.sees_all || trail.colors.contains_key(&Cell { x, y });
                let entry = match &marker.entry {
                    Some(id) => scope.indexed.key(scope.known(id)?.id()),
                    None => String::new(),
                };
                let name = marker.name.clone();
                (shows_markers && is_explored && is_inside(&Cell { x, y }))
                    .then_some(v1::MarkerView { name, x, y, entry })
            });
        let position = trail
            .position
            .and_then(|at| trail.colors.get_key_value(&at));
        Ok(v1::MapPicture {
            view: self.view.into(),
            name: map.name.clone(),
            left: columns.start,
            top: rows.start,
            width: columns.len() as u32,
            height: rows.len() as u32,
            cells: trail.colors.iter().filter_map(cell_view).collect(),
            markers: markers.collect(),
            position: position.and_then(cell_view),
        })
    }
}

impl Scope<'_> {
    /// The open features of its maps. Markers alone show nothing.
    pub(super) fn map_features(self) -> Vec<i32> {
        use CodexFeature::{Map, Markers, Minimap};
        if self.declared().maps.is_empty() || !(self.may_use(Minimap) || self.may_use(Map)) {
            return Vec::new();
        }
        let features = [Minimap, Map, Markers].into_iter();
        let open = features.filter(|&feature| self.may_use(feature));
        open.map(i32::from).collect()
    }
}

fn around(centre: u32, size: u32) -> Range<u32> {
    centre.saturating_sub(MINIMAP_REACH).min(size)..(centre + MINIMAP_REACH + 1).min(size)
}
