//! Who is asking, and the forms that change something.

use axum::Form;
use axum::extract::{FromRequest, Query, RawForm, Request, State};
use axum::http::StatusCode;
use axum::http::header::REFERER;
use axum::response::{IntoResponse, Response};
use outrigger_host::v1;
use outrigger_progression::{Error, Viewer};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::address::Address;
use crate::screen::{Refused, Screen};

/// The part of a request's query that names the player. It is never a cookie, which all windows
/// would share and which a browser also sends to the games on other ports.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Identity {
    /// Empty for the local player.
    credential: String,
}

impl Identity {
    /// As over gRPC: the holder of the credential, or else the local player.
    pub fn authenticate(&self, screen: &Screen) -> Result<Viewer, Error> {
        let credential = Some(self.credential.trim()).filter(|it| !it.is_empty());
        screen.progression.authenticate(credential)
    }

    pub fn to_query(&self) -> String {
        serde_urlencoded::to_string(self).expect("its field is a string")
    }
}

/// A posted form, with who sent it and from which view.
pub struct Posted<T> {
    identity: Identity,
    view: i32,
    form: T,
}

impl<T: DeserializeOwned> FromRequest<Screen> for Posted<T> {
    type Rejection = Response;

    async fn from_request(request: Request, screen: &Screen) -> Result<Self, Response> {
        let (headers, target) = (request.headers().clone(), request.uri().clone());
        let Query(identity) = Query::try_from_uri(&target).map_err(IntoResponse::into_response)?;
        let fields = RawForm::from_request(request, screen).await;
        let RawForm(fields) = fields.map_err(IntoResponse::into_response)?;
        let form = serde_urlencoded::from_bytes(&fields);
        let form = form.map_err(|it| (StatusCode::BAD_REQUEST, it.to_string()).into_response())?;
        let page = headers.get(REFERER).and_then(|it| it.to_str().ok());
        let page = page.and_then(|address| Some(address.split_once('?')?.1));
        let queries = page.into_iter().chain(target.query()).map(str::as_bytes);
        let view = (queries.chain([&fields[..]]))
            .flat_map(serde_urlencoded::from_bytes)
            .find(Address::is_operator)
            .unwrap_or_default()
            .view();
        Ok(Self {
            identity,
            view,
            form,
        })
    }
}

impl<T: Send + 'static> Posted<T> {
    async fn act<Done: 'static>(
        self,
        screen: Screen,
        work: fn(Viewer, T, i32) -> Result<Done, Error>,
    ) -> Answer {
        answer(screen, move |screen| {
            work(self.identity.authenticate(screen)?, self.form, self.view)?;
            Ok(StatusCode::NO_CONTENT)
        })
        .await
    }
}

#[derive(Deserialize)]
pub struct Claim {
    quest: String,
    idempotency_key: String,
    state_version: u64,
}

pub async fn claim(State(screen): State<Screen>, posted: Posted<Claim>) -> Answer {
    let claim = |viewer: Viewer, form: Claim, view| {
        viewer.claim(&v1::ClaimRequest {
            quest: form.quest,
            idempotency_key: form.idempotency_key,
            state_version: form.state_version,
            view,
        })
    };
    posted.act(screen, claim).await
}

#[derive(Deserialize)]
pub struct Pin {
    feat: String,
    unpin: bool,
}

pub async fn pin(State(screen): State<Screen>, posted: Posted<Pin>) -> Answer {
    let pin = |viewer: Viewer, Pin { feat, unpin }, view| {
        viewer.pin_feat(&v1::PinFeatRequest { feat, unpin, view })
    };
    posted.act(screen, pin).await
}

#[derive(Deserialize)]
pub struct Favourite {
    category: String,
    entry: String,
}

pub async fn favourite(State(screen): State<Screen>, posted: Posted<Favourite>) -> Answer {
    let choose = |viewer: Viewer, Favourite { category, entry }, view| {
        viewer.set_favourite(&v1::SetFavouriteRequest {
            category,
            entry,
            view,
        })
    };
    posted.act(screen, choose).await
}

/// Only checks the credential. `scripts/codex.js` then stores it.
pub async fn sign_in(State(screen): State<Screen>, Form(identity): Form<Identity>) -> Answer {
    answer(screen, move |screen| {
        identity.authenticate(screen)?;
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

pub type Answer = Result<Response, Refused>;

/// What `work` gives, or its refusal in words.
pub async fn answer<Done: IntoResponse>(
    screen: Screen,
    work: impl FnOnce(&Screen) -> Result<Done, Error> + Send + 'static,
) -> Answer {
    let answer = move |screen: &Screen| match work(screen) {
        Ok(done) => done.into_response(),
        Err(error) => {
            let text = screen.get_text();
            (super::status(&error), super::explain(text, &error)).into_response()
        }
    };
    screen.read(move |screen| Ok(answer(screen))).await
}
