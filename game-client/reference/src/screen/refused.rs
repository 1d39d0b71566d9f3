//! Error responses, in plain text that the page shows to the player.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use outrigger_host::Error;

use super::Text;

/// Why a request was not carried out, in the player's language.
pub struct Refused {
    status: StatusCode,
    message: &'static str,
    /// In English, since no catalogue can translate it.
    cause: String,
    includes_cause: bool,
}

impl Refused {
    pub fn new(text: Text, error: &Error) -> Self {
        let (status, key) = match error {
            Error::Invalid(_) => (StatusCode::BAD_REQUEST, "error.invalid"),
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "error.not-found"),
            Error::Store(_) => (StatusCode::SERVICE_UNAVAILABLE, "error.store"),
            _ => (StatusCode::SERVICE_UNAVAILABLE, "error.unavailable"),
        };
        Self {
            status,
            message: text.get(key),
            cause: error.to_string(),
            includes_cause: status.is_server_error(),
        }
    }

    /// By default, only a failure of the game itself is shown with its cause.
    pub fn include_cause(mut self) -> Self {
        self.includes_cause = true;
        self
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let body = match self.includes_cause {
            true => format!("{} ({})", self.message, self.cause),
            false => self.message.to_owned(),
        };
        (self.status, body).into_response()
    }
}
