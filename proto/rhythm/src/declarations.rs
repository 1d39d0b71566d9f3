//! What one mod has declared to the rhythm kit.

use outrigger_proto::check::{
    Caller, CheckedCall, Declarations, KitDeclarations, check_range, check_unique, push_unique,
};
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::{self, call::Call};
use outrigger_proto::{BuiltIn, Refusal};
use outrigger_rules::{Calculator, Judgement, Modifier, RuleError};
use serde::de::DeserializeOwned;

use crate::sources;

/// The most ratings, judgements, scroll speeds, modifiers or filters of one mod, each.
const MAX_PER_KIND: usize = 16;

/// What one mod has declared to the rhythm kit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RhythmDeclarations {
    /// From `ratings.register`.
    pub ratings: Vec<v1::RatingDeclaration>,
    /// From `judgements.register`, with ids of the form `<mod>/<id>`.
    pub judgements: Vec<Judgement>,
    /// From `scrollSpeed.register`.
    pub scroll_speeds: Vec<v1::ScrollSpeedDeclaration>,
    /// From `gameplay.register`.
    pub modifiers: Vec<Modifier>,
    /// From `library.filters.register`.
    pub filters: Vec<v1::FilterDeclaration>,
}

impl RhythmDeclarations {
    /// The rhythm kit's part of a mod's declarations, which may be empty.
    pub fn get(declarations: &Declarations) -> &Self {
        static EMPTY: RhythmDeclarations = RhythmDeclarations {
            ratings: Vec::new(),
            judgements: Vec::new(),
            scroll_speeds: Vec::new(),
            modifiers: Vec::new(),
            filters: Vec::new(),
        };
        declarations.get_kit().unwrap_or(&EMPTY)
    }
}

impl KitDeclarations for RhythmDeclarations {
    fn declare(&mut self, caller: &Caller, call: &CheckedCall) -> Result<(), Refusal> {
        match call.built_in() {
            Some(Call::RatingsRegister(rating)) => {
                check_rating_columns(&rating)?;
                // A rating's panels may show its own columns.
                let mut ratings = self.ratings.clone();
                push_unique(&mut ratings, rating.clone(), |it| &it.id, MAX_PER_KIND)?;
                sources::check_rating_panels(&rating.panels, &ratings)?;
                self.ratings = ratings;
                Ok(())
            }
            Some(Call::JudgementsRegister(declared)) => {
                let judgement = build_rule(&declared, Judgement::new)?.owned_by(&caller.mod_id);
                push_unique(
                    &mut self.judgements,
                    judgement,
                    |it| &it.spec().id,
                    MAX_PER_KIND,
                )
            }
            Some(Call::GameplayRegister(declared)) => {
                let modifier = build_rule(&declared, Modifier::new)?;
                push_unique(&mut self.modifiers, modifier, Modifier::id, MAX_PER_KIND)
            }
            Some(Call::ScrollSpeedRegister(scale)) => {
                check_scroll_speed(&scale)?;
                push_unique(&mut self.scroll_speeds, scale, |it| &it.id, MAX_PER_KIND)
            }
            Some(Call::FiltersRegister(filter)) => {
                sources::check_filter(&filter, &self.ratings)?;
                push_unique(&mut self.filters, filter, |it| &it.id, MAX_PER_KIND)
            }
            _ => Err(Refusal::new("", "is not a declaration of the rhythm kit")),
        }
    }

    fn check_call(&self, call: &CheckedCall) -> Result<(), Refusal> {
        if let Some(
            Call::RatingsBackfill(v1::RatingBackfill { id })
            | Call::RatingsRead(v1::RatingQuery { id, .. }),
        ) = call.built_in()
        {
            sources::find_rating(&self.ratings, &id).map_err(|it| it.within("id"))?;
        }
        Ok(())
    }

    fn check_panel(&self, panel: &v1::Panel) -> Result<(), Refusal> {
        sources::check_panel(panel, &self.ratings)
    }
}

/// Converts the wire enum to the rules' enum. `None` if it is unspecified.
pub fn convert_calculator(calculator: v1::Calculator) -> Option<Calculator> {
    match calculator {
        v1::Calculator::Osu => Some(Calculator::Osu),
        v1::Calculator::Etterna => Some(Calculator::Etterna),
        _ => None,
    }
}

fn check_rating_columns(rating: &v1::RatingDeclaration) -> Result<(), Refusal> {
    let ids = rating.columns.iter().map(|column| column.id.as_str());
    check_unique(ids.clone()).map_err(|error| error.within("columns"))?;
    let Some(known) = convert_calculator(rating.calculator()).map(Calculator::columns) else {
        return Ok(());
    };
    match ids.enumerate().find(|(_, id)| !known.contains(id)) {
        Some((index, id)) => {
            let message = unknown_name("column of this calculator", id, known.iter().copied());
            Err(Refusal::new("id", message).at(index).within("columns"))
        }
        None => Ok(()),
    }
}

fn check_scroll_speed(scale: &v1::ScrollSpeedDeclaration) -> Result<(), Refusal> {
    let points = &scale.points;
    for (index, pair) in points.windows(2).enumerate() {
        let (previous, setting) = (pair[0].setting, pair[1].setting);
        if setting <= previous {
            let message = format!("must be above the point before it, {previous}, got {setting}");
            return Err(Refusal::new("setting", message)
                .at(index + 1)
                .within("points"));
        }
    }
    let (min, max) = (points[0].setting, points[points.len() - 1].setting);
    check_range(scale.default, min, max).map_err(|error| error.within("default"))
}

/// Converts a declaration to its spec through the SDK's JSON, which both share, and builds it.
fn build_rule<M: BuiltIn, S: DeserializeOwned, R>(
    declared: &M,
    build: fn(S) -> Result<R, RuleError>,
) -> Result<R, Refusal> {
    let json = MessageSchema::of::<M>().json_value(&declared.encode_to_vec(), Flow::FromMod);
    let spec = serde_json::from_value(json).map_err(|it| Refusal::new("", it.to_string()))?;
    build(spec).map_err(|error| Refusal::new(&error.path, error.message))
}
