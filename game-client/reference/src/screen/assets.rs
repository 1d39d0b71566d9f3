//! Stylesheets and scripts, built into the binary.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

/// Each file under `assets/`, by its path there.
macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../assets/", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "icon.svg",
    "scripts/bands.js",
    "scripts/codex.js",
    "scripts/door.js",
    "scripts/downloads.js",
    "scripts/focus.js",
    "scripts/live.js",
    "scripts/morph.js",
    "scripts/place.js",
    "scripts/play.js",
    "scripts/playfield.js",
    "scripts/secret.js",
    "scripts/select.js",
    "scripts/socket.js",
    "scripts/stage.js",
    "scripts/tabs.js",
    "styles/base.css",
    "styles/codex.css",
    "styles/codex-pages.css",
    "styles/lists.css",
    "styles/manager.css",
    "styles/mods.css",
    "styles/overlays.css",
    "styles/panels.css",
    "styles/play.css",
    "styles/ranking.css",
    "styles/select.css",
    "styles/stream.css",
    "styles/tabs.css",
    "themes/dark.css",
    "themes/light.css",
    "themes/lagoon.css",
    "themes/sunset.css",
    "themes/forest.css",
    "themes/arcade.css",
    "themes/paper.css",
    "themes/contrast.css",
];

/// The themes' names, the default first.
pub fn themes() -> impl Iterator<Item = &'static str> {
    let name = |path: &'static str| path.strip_prefix("themes/")?.strip_suffix(".css");
    FILES.iter().filter_map(move |(path, _)| name(path))
}

pub async fn serve(Path(path): Path<String>) -> Response {
    let Some((_, content)) = FILES.iter().find(|(known, _)| *known == path) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "image/svg+xml",
    };
    ([(CONTENT_TYPE, kind)], *content).into_response()
}
