//! Keeps other users of the machine, and other sites' pages, from reading the screen or posting to it.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use outrigger_host::v1::Icon;

use super::page::empty;
use super::{Screen, Text};

const RESPONSE_HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub async fn guard(request: Request, next: Next) -> Response {
    let mut response = match admit(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
    };
    for (name, value) in RESPONSE_HEADERS {
        let value = HeaderValue::from_static(value);
        response.headers_mut().insert(name, value);
    }
    response
}

/// Lets in only requests that carry the secret.
pub async fn door(State(screen): State<Screen>, request: Request, next: Next) -> Response {
    if screen.secret.is_in(request.uri()) {
        return next.run(request).await;
    }
    // The browser's language, since the player's own is none of a stranger's business.
    let header = |name| request.headers().get(name)?.to_str().ok();
    let text = Text::new(
        header("accept-language")
            .and_then(|list| list.get(..2))
            .unwrap_or(""),
    );
    if header("accept").is_some_and(|kinds| kinds.starts_with("text/html")) {
        (StatusCode::FORBIDDEN, locked(text, screen.secret.name())).into_response()
    } else {
        (StatusCode::FORBIDDEN, text.get("door.hint")).into_response()
    }
}

fn locked(text: Text, secret_name: &str) -> Markup {
    html! {
        (DOCTYPE)
        html lang=(text.language()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Outrigger" }
                script src="/assets/scripts/door.js" data-name=(secret_name) {}
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/themes/dark.css";
                link rel="stylesheet" href="/assets/styles/base.css";
            }
            body { main { (empty(Icon::Info, text.get("door.title"), text.get("door.hint"))) } }
        }
    }
}

fn admit(headers: &HeaderMap) -> Result<(), &'static str> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    // A site can point its own name at this machine; the request then carries that name.
    let host = header("host").filter(|host| is_loopback(host));
    let host = host.ok_or("the screen answers only to localhost and loopback addresses")?;
    // Browsers name the origin on every post. Following a link from elsewhere is harmless.
    let other_origin =
        header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
    let other_site =
        header("sec-fetch-site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    if other_origin || (other_site && header("sec-fetch-dest") != Some("document")) {
        return Err("the screen answers only to its own pages");
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        name.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(headers: &[(&'static str, &str)]) -> bool {
        let pair = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        admit(&headers.iter().map(pair).collect()).is_ok()
    }

    #[test]
    fn only_loopback_names_are_answered() {
        for host in ["127.0.0.1:80", "LOCALHOST:9", "[::1]:9", "localhost"] {
            assert!(admits(&[("host", host)]), "{host}");
        }
        for host in [
            "site.test",
            "localhost.site.test:9",
            "127.0.0.1.site.test",
            "",
        ] {
            assert!(!admits(&[("host", host)]), "{host}");
        }
        assert!(!admits(&[]));
    }

    #[test]
    fn only_the_screens_own_origin_is_answered() {
        let host = ("host", "localhost:9");
        assert!(admits(&[host, ("origin", "http://localhost:9")]));
        for origin in ["http://localhost:10", "https://site.test", "null"] {
            assert!(!admits(&[host, ("origin", origin)]), "{origin}");
        }
        let elsewhere = ("sec-fetch-site", "same-site");
        assert!(admits(&[host, elsewhere, ("sec-fetch-dest", "document")]));
        assert!(!admits(&[host, elsewhere, ("sec-fetch-dest", "script")]));
    }
}
