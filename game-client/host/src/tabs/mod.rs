//! Lays out mods' tabs and fills their panels with values.

mod layout;
mod panels;
mod plot;
mod table;
mod time_axis;

pub use self::layout::{LayoutPlanner, Rejection, TabLayout};
pub use self::panels::{PanelResolver, PanelSources, Series, list_value_keys};
pub use self::table::rows;
