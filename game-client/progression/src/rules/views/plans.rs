//! Plans. A block that the player has not found is as absent as air.

use std::sync::Arc;

use outrigger_proto::v1;
use outrigger_proto_progression::{Catalogue, List, Schematic};

use super::page;
use crate::Error;
use crate::rules::progress::Scope;
use crate::rules::{Mark, Progress};

/// A picture that has been allowed, and can be drawn with no lock held.
pub struct PlanDrawing {
    catalogue: Arc<Catalogue>,
    plan: usize,
    /// The positions of the known materials.
    shown: Vec<usize>,
    picture: v1::PlanPicture,
}

impl<'a> Progress<'a> {
    pub fn plans(self, request: &v1::CodexListRequest) -> Result<v1::PlanPage, Error> {
        let rows = self.scopes().flat_map(|scope| {
            let plans = (0..scope.declared().plans.len()).filter(move |&it| scope.shows_plan(it));
            plans.map(move |plan| (scope, plan))
        });
        let view = |(scope, plan): (Scope, usize)| scope.plan_view(plan);
        let (plans, next_page_token) = page(rows, request.page_size, &request.page_token, view)?;
        Ok(v1::PlanPage {
            view: self.view.into(),
            plans,
            next_page_token,
        })
    }

    pub fn plan_details(self, key: &str) -> Result<v1::PlanDetails, Error> {
        let (scope, plan) = self.plan(key)?;
        Ok(v1::PlanDetails {
            view: self.view.into(),
            plan: Some(scope.plan_view(plan)),
        })
    }

    pub fn plan_drawing(self, key: &str) -> Result<PlanDrawing, Error> {
        let (scope, plan) = self.plan(key)?;
        let (shown, materials) = scope.materials(scope.schematic(plan)?).unzip();
        Ok(PlanDrawing {
            catalogue: Arc::clone(&scope.indexed.catalogue),
            plan,
            shown,
            picture: v1::PlanPicture {
                view: self.view.into(),
                materials,
                ..v1::PlanPicture::default()
            },
        })
    }

    pub fn plan_file(self, key: &str) -> Result<v1::PlanFile, Error> {
        let (scope, plan) = self.plan(key)?;
        scope.schematic(plan)?;
        if !scope.may_download(plan) {
            return Err(Error::PlanIncomplete);
        }
        let plan = &scope.declared().plans[plan];
        Ok(v1::PlanFile {
            name: format!("{}.litematic", plan.id),
            content: plan.schematic().to_vec(),
        })
    }

    fn plan(self, key: &str) -> Result<(Scope<'a>, usize), Error> {
        let located = self.locate(List::Plans, key);
        (located.filter(|(scope, plan)| scope.shows_plan(*plan))).ok_or(Error::NotFound("plan"))
    }
}

impl<'a> Scope<'a> {
    fn has_plan(self, plan: usize) -> bool {
        self.ledger.has(Mark::Plan, &self.declared().plans[plan].id)
    }

    fn shows_plan(self, plan: usize) -> bool {
        self.sees_all || self.has_plan(plan)
    }

    fn schematic(self, plan: usize) -> Result<&'a Schematic, Error> {
        (self.indexed.catalogue.schematic(plan)).ok_or(Error::NotFound("schematic"))
    }

    /// The view has no bearing on it. A block that no entry names cannot be found, so is not asked.
    fn may_download(self, plan: usize) -> bool {
        self.schematic(plan).is_ok_and(|schematic| {
            let mut entries = schematic.materials.iter().filter_map(|it| it.entry);
            self.has_plan(plan) && entries.all(|entry| self.ledger.has_found(entry))
        })
    }

    /// The known materials, each with its position among all.
    fn materials(self, of: &'a Schematic) -> impl Iterator<Item = (usize, v1::QuantityView)> {
        let all = of.materials.iter().enumerate();
        all.filter_map(move |(position, material)| {
            let view = match material.entry {
                Some(entry) => (self.knows(entry))
                    .then(|| self.quantity_view(self.entry(entry), material.count)),
                None => self.sees_all.then(|| v1::QuantityView {
                    name: material.block.clone(),
                    count: material.count,
                    ..v1::QuantityView::default()
                }),
            };
            Some((position, view?))
        })
    }

    fn plan_view(self, position: usize) -> v1::PlanView {
        let (plan, schematic) = (
            &self.declared().plans[position],
            self.schematic(position).ok(),
        );
        v1::PlanView {
            key: self.indexed.key(&plan.id),
            name: plan.name.clone(),
            description: plan.description().to_owned(),
            materials: match schematic {
                Some(schematic) => self.materials(schematic).map(|(_, view)| view).collect(),
                None => self.quantities(&plan.materials),
            },
            received: self.has_plan(position),
            size: schematic.map(
                |&Schematic {
                     size: [x, y, z], ..
                 }| v1::PlanSize { x, y, z },
            ),
            downloadable: self.may_download(position),
        }
    }
}

impl PlanDrawing {
    pub fn draw(self) -> v1::PlanPicture {
        let file = self.catalogue.declared().plans[self.plan].schematic();
        let schematic = self.catalogue.schematic(self.plan).expect("it has one");
        let top = schematic.top_view(file, &self.shown);
        let number = |material| self.shown.partition_point(|&it| it <= material) as u32;
        let cell = |cell: Option<_>| cell.map_or((0, 0), |(height, it)| (number(it), height));
        let (cells, heights) = top.cells.into_iter().map(cell).unzip();
        v1::PlanPicture {
            columns: top.columns,
            cells,
            heights,
            ..self.picture
        }
    }
}
