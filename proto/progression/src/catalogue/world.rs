//! The checks of feats, skills, aptitudes, recipes, plans, maps and moments.

use std::collections::HashSet;

use outrigger_proto::check::Refusal;
use outrigger_proto::v1;

use super::{Ids, List, check_rising, each};

pub(super) fn check(declared: &v1::CatalogueDeclaration, ids: &Ids) -> Result<(), Refusal> {
    let entry_of = |quantity: &v1::Quantity| ids.field("entry", List::Entries, &quantity.entry);
    each("feats", &declared.feats, |feat| {
        let goal = feat.goal.as_ref();
        goal.map(|goal| ids.field("goal.statistic", List::Statistics, &goal.statistic))
            .transpose()
    })?;
    each("skills", &declared.skills, |skill| {
        let mut before = 0;
        each("levels", &skill.levels, |&points| {
            check_rising("", points, &mut before)
        })
    })?;
    let mut gated = HashSet::new();
    each("aptitudes", &declared.aptitudes, |aptitude| {
        if aptitude.feature.is_none_or(|feature| gated.insert(feature)) {
            return Ok(());
        }
        let problem = "must have one aptitude for its gate, got a second";
        Err(Refusal::new("feature", problem))
    })?;
    each("recipes", &declared.recipes, |recipe| {
        let result = recipe.result.clone().unwrap_or_default();
        entry_of(&result).map_err(|error| error.within("result"))?;
        each("ingredients", &recipe.ingredients, entry_of)
    })?;
    each("plans", &declared.plans, |plan| {
        each("materials", &plan.materials, entry_of)
    })?;
    each("maps", &declared.maps, |map| {
        each("markers", &map.markers, |marker| {
            check_cell(map, marker.x, marker.y)?;
            let entry = marker.entry.as_ref();
            entry
                .map(|id| ids.field("entry", List::Entries, id))
                .transpose()
        })
    })?;
    each("moments", &declared.moments, |moment| {
        each("entries", &moment.entries, |id| {
            ids.field("", List::Entries, id)
        })
    })?;
    Ok(())
}

pub(super) fn check_cell(map: &v1::MapDeclaration, x: u32, y: u32) -> Result<(), Refusal> {
    for (axis, at, size) in [("x", x, map.width), ("y", y, map.height)] {
        if at >= size {
            let problem = format!("must be from 0 to {} on this map, got {at}", size - 1);
            return Err(Refusal::new(axis, problem));
        }
    }
    Ok(())
}
