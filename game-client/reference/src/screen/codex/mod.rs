//! The codex. Each page draws what a [`Viewer`] answers, and decides and counts nothing.

mod actions;
mod address;
mod discovery;
mod frame;
mod parts;
mod passport;
mod plans;
mod quests;
mod talents;
mod world;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use maud::Markup;
use outrigger_host::v1;
use outrigger_progression::{Error, Viewer};
use tonic::Code;

use self::actions::Identity;
use self::address::{Address, Place};
use super::secret::Secret;
use super::{Screen, Text};

/// One request for a page.
struct Visit {
    identity: Identity,
    viewer: Viewer,
    state: Arc<v1::GameState>,
    at: Address,
    text: Text,
    secret: Secret,
    overview: v1::CodexOverview,
}

pub fn routes() -> Router<Screen> {
    let actions = Router::new()
        .route("/codex/claim", post(actions::claim))
        .route("/codex/pin", post(actions::pin))
        .route("/codex/favourite", post(actions::favourite))
        .route(plans::PICTURE, get(plans::picture))
        .route(plans::FILE, get(plans::file))
        .route("/codex/sign-in", post(actions::sign_in));
    Place::ALL.into_iter().fold(actions, |routes, place| {
        let handler =
            move |State(screen): State<Screen>, Query(identity), Query(at): Query<Address>| {
                screen.read(move |screen| Ok(show(screen, &identity, Address { place, ..at })))
            };
        routes.route(place.path(), get(handler))
    })
}

/// Has open pages render again after each change, a revocation among them.
pub async fn follow(screen: Screen) {
    let mut changes = screen.progression.changes();
    while changes.changed().await.is_ok() {
        screen.changes.send_replace(());
    }
}

/// A refusal is a page too, so that it replaces what an open page may no longer show.
fn show(screen: &Screen, identity: &Identity, at: Address) -> Response {
    let state = &screen.control.snapshot().state;
    let text = Text::of(state);
    let visit = identity.authenticate(screen).and_then(|viewer| {
        let overview = viewer.get_overview(&v1::OverviewRequest { view: at.view() })?;
        Ok(Visit {
            identity: identity.clone(),
            viewer,
            state: Arc::clone(state),
            at: at.clone(),
            text,
            secret: screen.secret.clone(),
            overview,
        })
    });
    let body = visit.as_ref().map_err(Error::clone).and_then(Visit::body);
    let status = body.as_ref().map_or_else(status, |_| StatusCode::OK);
    let body = body.unwrap_or_else(|error| frame::refusal(text, &at, &error));
    let as_player = |_| {
        identity
            .authenticate(screen)?
            .get_overview(&Default::default())
    };
    let overview = visit
        .map(|visit| visit.overview)
        .or_else(as_player)
        .unwrap_or_default();
    (status, frame::render(screen, state, &at, &overview, body)).into_response()
}

impl Visit {
    fn body(&self) -> Result<Markup, Error> {
        match self.at.place {
            Place::Entries => self.entries(),
            Place::Entry => self.entry(),
            Place::Recipes => self.recipes(),
            Place::Skills => self.skills(),
            Place::Feats => self.feats(),
            Place::Statistics => self.statistics(),
            Place::Quests => self.quests(),
            Place::Atlas => self.atlas(),
            Place::Map | Place::Minimap => self.map(),
            Place::Plans => self.plans(),
            Place::Plan => self.plan(),
            Place::History => self.history(),
            Place::Passport => self.passport(),
            Place::Player if self.at.is_operator() => {
                Ok(frame::refusal(self.text, &self.at, &Error::OnlyLooking))
            }
            Place::Player => Ok(passport::sign_in(self.text)),
        }
    }

    /// The request for this page of any plain list.
    fn list(&self) -> v1::CodexListRequest {
        v1::CodexListRequest {
            view: self.at.view(),
            page_size: 0,
            page_token: self.at.page.clone(),
        }
    }
}

fn status(error: &Error) -> StatusCode {
    match error.code() {
        Code::InvalidArgument => StatusCode::BAD_REQUEST,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Unauthenticated | Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::AlreadyExists | Code::Aborted | Code::FailedPrecondition => StatusCode::CONFLICT,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// A refusal in the player's language.
fn explain(text: Text, error: &Error) -> String {
    let key = match error {
        // The only fields that a player can get wrong are those of a page's address.
        Error::NotFound(_) | Error::Invalid(_) => "codex.error.not-found",
        Error::UnknownCredential => "codex.error.credential",
        Error::NotOperator => "codex.error.operator",
        Error::OnlyLooking => "codex.error.looking",
        Error::FeatureLocked => "codex.error.feature",
        Error::SetLocked => "codex.error.set",
        Error::Unreached | Error::Unearned => "codex.error.unreached",
        Error::PlanIncomplete => "codex.error.plan",
        Error::AlreadyClaimed => "codex.error.claimed",
        Error::StaleVersion => "codex.error.stale",
        Error::ShowcaseFull => "codex.error.pins",
        Error::Cooldown { .. } => "codex.error.cooldown",
        Error::Store(_) => return format!("{} ({error})", text.get("error.store")),
        _ => return format!("{} ({error})", text.get("error.unavailable")),
    };
    text.get(key).to_owned()
}
