//! Recipes. None names an entry that the player has not found.

use outrigger_proto::v1::{self, CodexFeature};

use super::page;
use crate::Error;
use crate::rules::progress::Scope;
use crate::rules::{Mark, Progress};

impl Progress<'_> {
    pub fn recipes(self, request: &v1::RecipesRequest) -> Result<v1::RecipePage, Error> {
        let about = match request.entry.as_str() {
            "" => None,
            key => Some(self.entry(key)?),
        };
        let scopes: Vec<Scope> =
            about.map_or_else(|| self.scopes().collect(), |(scope, _)| vec![scope]);
        let is_locked = |scope: &Scope| !scope.may_use(CodexFeature::Recipes);
        if scopes.iter().any(is_locked) && !scopes.iter().any(|scope| scope.offers_recipes()) {
            return Err(Error::FeatureLocked);
        }
        let about = about.map(|(scope, entry)| scope.entry(entry).id());
        let rows = scopes.into_iter().flat_map(|scope| {
            let recipes = scope.recipes(about);
            recipes.map(move |recipe| (scope, recipe))
        });
        let view = |(scope, recipe): (Scope, &v1::RecipeDeclaration)| v1::RecipeView {
            result: recipe.result.as_ref().and_then(|it| scope.quantity(it)),
            ingredients: scope.quantities(&recipe.ingredients),
            revealed: scope.is_revealed(recipe),
        };
        let (recipes, next_page_token) = page(rows, request.page_size, &request.page_token, view)?;
        Ok(v1::RecipePage {
            view: self.view.into(),
            recipes,
            next_page_token,
        })
    }
}

impl<'a> Scope<'a> {
    /// Whether the viewer belongs in the menu. Recipes that the player cannot
    /// see have no say, or the menu would tell that they exist.
    pub(super) fn offers_recipes(self) -> bool {
        self.may_use(CodexFeature::Recipes)
            && (self.gate(CodexFeature::Recipes).is_some() || self.recipes(None).next().is_some())
    }

    /// Three separate decisions: the viewer is open, the result is discovered,
    /// and the recipe is revealed.
    fn recipes(self, about: Option<&'a str>) -> impl Iterator<Item = &'a v1::RecipeDeclaration> {
        let is_open = self.may_use(CodexFeature::Recipes);
        let recipes = self.declared().recipes.iter().zip(&self.indexed.results);
        recipes
            .take_while(move |_| is_open)
            .filter(move |&(recipe, &result)| {
                let mut involved = recipe.result.iter().chain(&recipe.ingredients);
                self.knows(result)
                    && about.is_none_or(|id| involved.any(|it| it.entry == id))
                    && (self.sees_all || self.is_revealed(recipe))
            })
            .map(|(recipe, _)| recipe)
    }

    fn is_revealed(self, recipe: &v1::RecipeDeclaration) -> bool {
        recipe.revealed || self.ledger.has(Mark::Recipe, &recipe.id)
    }
}
