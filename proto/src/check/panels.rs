//! Checks of a panel beyond the bounds of its fields.

use super::{Caller, Declarations, Images, Refusal, check_unique};
use crate::limits::LISTS_PER_MOD;
use crate::v1::{self, panel};

impl Declarations {
    /// Every panel of the mod's tabs and extensions.
    pub fn panels(&self) -> impl Iterator<Item = &panel::Kind> {
        let own = self.tabs.iter().map(|tab| &tab.panels);
        let added = self.extensions.iter().map(|extension| &extension.panels);
        own.chain(added)
            .flatten()
            .filter_map(|panel| panel.kind.as_ref())
    }

    /// Checks the panels of one more tab or extension, and returns the mod's images with theirs.
    pub(super) fn admit_panels(
        &self,
        caller: &Caller,
        panels: &mut [v1::Panel],
    ) -> Result<Images, Refusal> {
        for (index, panel) in panels.iter().enumerate() {
            let mut kits =
                (caller.checks.get_names()).filter_map(|kit| self.find_checks(caller, kit));
            check_panel(panel)
                .and_then(|()| kits.try_for_each(|kit| kit.check_panel(panel)))
                .map_err(|error| error.at(index).within("panels"))?;
        }
        let all = self
            .panels()
            .chain(panels.iter().filter_map(|panel| panel.kind.as_ref()));
        let lists = all.map(|kind| match kind {
            panel::Kind::Table(_) => 1,
            panel::Kind::Plot(plot) => plot.series.len(),
            _ => 0,
        });
        let lists: usize = lists.sum();
        if lists > LISTS_PER_MOD {
            let problem = format!(
                "a mod may show at most {LISTS_PER_MOD} tables and series of plots together, got {lists}"
            );
            return Err(Refusal::new("panels", problem));
        }
        let mut images = self.images.clone();
        for (index, panel) in panels.iter_mut().enumerate() {
            if let Some(panel::Kind::Image(image)) = &mut panel.kind {
                images
                    .add(&mut image.file)
                    .map_err(|error| error.at(index).within("panels"))?;
            }
        }
        Ok(images)
    }
}

fn check_panel(panel: &v1::Panel) -> Result<(), Refusal> {
    match &panel.kind {
        Some(panel::Kind::Plot(plot)) => check_plot(plot),
        Some(panel::Kind::Buttons(panel)) => {
            let ids = panel.buttons.iter().map(|button| button.id.as_str());
            check_unique(ids).map_err(|error| error.within("buttons"))
        }
        _ => Ok(()),
    }
}

fn check_plot(plot: &v1::PlotPanel) -> Result<(), Refusal> {
    if plot.bin_width.is_some() && plot.style() != v1::PlotStyle::Histogram {
        return Err(Refusal::new("binWidth", "is for the style histogram only"));
    }
    for (name, axis) in [("x", &plot.x), ("y", &plot.y)] {
        let ends = axis.as_ref().and_then(|axis| axis.min.zip(axis.max));
        if let Some((min, max)) = ends.filter(|(min, max)| min >= max) {
            let problem = format!("must be above min, which is {min}, got {max}");
            return Err(Refusal::new("max", problem).within(name));
        }
    }
    Ok(())
}
