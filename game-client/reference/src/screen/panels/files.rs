//! The files that mods offer on a click. `scripts/downloads.js` downloads them.

use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use maud::{Markup, html};
use outrigger_host::v1::FileOffer;

use crate::screen::{Refused, Screen};

pub fn render_file_offers(offers: &[FileOffer]) -> Markup {
    html! {
        div #file-offers hidden {
            @for offer in offers { data value=(offer.id) data-mod-id=(offer.mod_id) { (offer.name) } }
        }
    }
}

pub async fn take_file(
    State(screen): State<Screen>,
    Path(offer_id): Path<u32>,
) -> Result<impl IntoResponse, Refused> {
    let file = screen
        .read(move |it| it.control.take_file(offer_id))
        .await?;
    // A browser changes no extension to match this type.
    Ok(([(CONTENT_TYPE, "application/octet-stream")], file.text))
}
