//! The playfield's page, and the forms that start and stop a play.

mod frames;
mod presence;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Form, Router};
use maud::{Markup, html};
use outrigger_host::Playback;
use outrigger_host::format_accuracy;
use outrigger_host::v1::Icon;
use serde::Deserialize;

pub use self::presence::Presence;
use super::page::{Page, empty};
use super::panels::{player_name, rate};
use super::{Done, Refused, Screen, Text};
use crate::game::{Ending, PRACTICE_BOT, Performer, Play, Source};

/// The bot that the player can watch.
const BOT: Performer = Performer::Bot {
    name: PRACTICE_BOT,
    error_ms: 18.0,
};

pub fn routes() -> Router<Screen> {
    Router::new()
        .route("/play", get(page))
        .route("/play/start", post(start))
        .route("/play/replay", post(replay))
        .route("/play/stop", post(stop))
        .route("/play/chart", get(frames::chart))
        .route("/play/frames", get(frames::stream))
        .route("/overlay/shapes", get(frames::stage_alone))
}

async fn page(State(screen): State<Screen>) -> Result<Markup, Refused> {
    screen.read(|screen| Ok(render(screen))).await
}

fn render(screen: &Screen) -> Markup {
    let state = &screen.control.snapshot().state;
    let text = Text::of(state);
    let page = Page {
        title: text.get("nav.playing"),
        path: "/play",
        styles: &["play"],
        scripts: &["play"],
        gone: &[],
    };
    let Some(play) = screen.plays.latest() else {
        let nothing = empty(
            Icon::Music,
            text.get("play.none"),
            text.get("play.none.hint"),
        );
        return page.render(screen, state, html! { main { (nothing) } });
    };
    let content = html! {
        main.stage {
            (about(text, &play))
            canvas role="img" aria-label=(text.get("play.field")) data-keep {}
            (score(text, &play))
        }
    };
    page.render(screen, state, content)
}

fn about(text: Text, play: &Play) -> Markup {
    let (names, info) = (&play.chart.metadata, &play.info);
    let source = match play.source {
        Source::Keyboard => "play.keyboard",
        Source::Bot => "play.by-bot",
        Source::Replay => "play.playback",
    };
    html! {
        section.about {
            h1 title=(names.title) { (names.title) }
            p.muted.one-line.wide-only { (names.artist) }
            p.one-line { strong { (player_name(text, info.player_name.as_deref())) } }
            ul {
                li.chip.good { (text.get(source)) }
                li.chip { (rate(info.rate)) }
                li.chip.one-line { (play.judgement.name()) }
                @for modifier in &info.modifiers { li.chip.one-line { (modifier.name()) } }
            }
        }
    }
}

fn score(text: Text, play: &Play) -> Markup {
    let standing = play.standing();
    html! {
        section.score {
            div {
                p.caption role="status" {
                    @match play.ending() {
                        None => (text.get("ranking.accuracy")),
                        Some(Ending::Watched) => (text.get("play.finished")),
                        Some(Ending::Recorded(_)) => span.good { (text.get("play.recorded")) },
                        Some(Ending::Abandoned) => (text.get("play.abandoned")),
                        Some(Ending::Unsaved(reason)) => span.bad { (text.fill("play.unsaved", &[("reason", reason)])) },
                    }
                }
                p.final { (standing.accuracy.map_or("–".to_owned(), format_accuracy)) }
            }
            dl {
                @for (tier, count) in play.judgement.tiers().iter().zip(standing.counts) {
                    div { dt.one-line { (tier.name) } dd { (count) } }
                }
            }
            @if play.ending().is_none() {
                form method="post" action="/play/stop" { button #leave { (text.get("play.stop")) } }
            } @else {
                a.button.primary #leave href="/?tab=leaderboard" data-resume { (text.get("play.back")) }
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "by", rename_all = "lowercase")]
enum Start {
    Keyboard,
    Bot,
}

async fn start(State(screen): State<Screen>, Form(by): Form<Start>) -> Done {
    let performer = match by {
        Start::Keyboard => Performer::Keyboard,
        Start::Bot => BOT,
    };
    let begun = begin(screen.clone(), performer).await?;
    tokio::spawn(presence::attend(screen));
    Ok(begun)
}

#[derive(Deserialize)]
struct Watch {
    replay: u64,
}

async fn replay(State(screen): State<Screen>, Form(watch): Form<Watch>) -> Done {
    begin(screen, Performer::Replay(watch.replay)).await
}

async fn begin(screen: Screen, performer: Performer<'static>) -> Done {
    screen
        .act(|screen| screen.plays.start(&screen.control, performer))
        .await
}

async fn stop(State(screen): State<Screen>) -> Done {
    screen
        .act(|screen| {
            screen.plays.stop();
            Ok(())
        })
        .await
}
