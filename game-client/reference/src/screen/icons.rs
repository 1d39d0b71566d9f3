//! Line icons on a 24 by 24 grid. They are decoration: a label always goes with them.

use maud::{Markup, html};
use outrigger_host::v1::Icon;

pub const CANOE: &str = "M2 16c2 5 10 5 12 0zM8 16V3c4 2 6 6 6 9H8M14 16h6v3M18 19.5h4";
pub const PLAY: &str = "M7 4l13 8-13 8z";
pub const BOT: &str = "M5 8h14v11H5zM12 8V4M9 12v2M15 12v2M2 12v3M22 12v3";
pub const SLIDERS: &str = "M4 6h16M4 12h16M4 18h16M9 4v4M16 10v4M7 16v4";
pub const WARNING: &str = "M12 3l10 17H2zM12 10v4M12 17h.01";
pub const CHEVRON_DOWN: &str = "M5 9l7 7 7-7";
pub const CHEVRON_UP: &str = "M5 15l7-7 7 7";
pub const DOWNLOAD: &str = "M12 4v11M7 10l5 5 5-5M5 20h14";
pub const UPLOAD: &str = "M12 15V4M7 9l5-5 5 5M5 20h14";
pub const REFRESH: &str = "M19.5 15a8 8 0 1 1-.6-7L20 10M20 4v6h-6";
pub const SHIELD: &str = "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z";
pub const SHIELD_CHECK: &str = "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zM8.5 12l2.5 2.5 4.5-5";
pub const CROSS: &str = "M6 6l12 12M18 6L6 18";
pub const BIN: &str = "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5";
pub const CAST: &str = "M3 8V5h18v14h-7M3 12a7 7 0 0 1 7 7M3 16a3 3 0 0 1 3 3";
pub const MORE: &str = "M11 5h2v1h-2zM11 11.5h2v1h-2zM11 18h2v1h-2z";
pub const GLOBE: &str = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18";

/// The outline of an icon that mods can name.
pub fn outline(icon: Icon) -> &'static str {
    match icon {
        Icon::Gauge => "M4.5 19a9 9 0 1 1 15 0M12 14l4-5",
        Icon::Chart => "M4 4v16h16M9 16v-4M14 16V7M19 16v-6",
        Icon::Trophy => {
            "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3c0 4 2 5 4 5M17 6h4c0 4-2 5-4 5M12 15v5M8 20h8"
        }
        Icon::Star => "M12 3l2.8 5.8 6.2.9-4.5 4.4 1 6.3-5.5-3-5.5 3 1-6.3L3 9.7l6.2-.9z",
        Icon::Clock => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 7v5l3 2",
        Icon::Target => {
            "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M8 12a4 4 0 1 0 8 0 4 4 0 1 0-8 0M12 12h.01"
        }
        Icon::List => "M9 6h11M9 12h11M9 18h11M4 6h.01M4 12h.01M4 18h.01",
        Icon::Book => "M12 6C10 4 6 4 3 5v14c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1v14",
        Icon::Music => "M9 18a3 3 0 1 0-6 0 3 3 0 1 0 6 0V5l11-2v13a3 3 0 1 0-6 0 3 3 0 1 0 6 0",
        Icon::Flame => "M12 3c1 4 7 6 7 11a7 7 0 0 1-14 0c0-2 1-4 2-5l2 3c2-2 3-5 3-9z",
        Icon::Info => "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 11v5M12 8h.01",
        Icon::Puzzle => "M4 8h4a3 3 0 1 1 4 0h4v4a3 3 0 1 1 0 4v4H4v-4a2.5 2.5 0 1 0 0-4z",
        _ => "",
    }
}

pub fn icon(outline: &str) -> Markup {
    html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(outline) {} } }
}
