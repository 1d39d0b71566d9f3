//! A mod's picture.

use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use maud::{Markup, html};
use outrigger_host::v1::ResolvedImage;

use crate::screen::{Refused, Screen};

pub fn render(screen: &Screen, image: &ResolvedImage) -> Markup {
    let address = screen
        .secret
        .added_to(&format!("/mods/images/{}", image.key));
    html! { img src=(address) alt=(image.alt) width=(image.width) height=(image.height); }
}

pub async fn serve(
    State(screen): State<Screen>,
    Path(key): Path<String>,
) -> Result<impl IntoResponse, Refused> {
    let image = screen
        .read(move |screen| screen.control.image(&key))
        .await?;
    Ok(([(CONTENT_TYPE, image.media_type)], image.data))
}
