//! Progression: the wallet, and quests by set.

use maud::{Markup, html};
use outrigger_host::v1::{self, Icon, QuestState};
use outrigger_progression::Error;

use super::Visit;
use super::address::{Address, Place};
use super::parts::{LOCK, TICK, fingerprint, gauge};
use crate::screen::icons::icon;

impl Visit {
    pub fn quests(&self) -> Result<Markup, Error> {
        let page = self.viewer.list_quests(&self.list())?;
        let version = page.state_version;
        Ok(html! {
            @if page.sets.is_empty() && page.long_quests.is_empty() { (self.nothing(Icon::Target, "declared")) }
            dl #wallet .figures aria-label=(self.say("wallet")) {
                @for money in &page.wallet { div.slab { dt { (money.name) } dd { (money.amount) } } }
            }
            div.boards {
                // What can be worked on comes before what is locked.
                @for set in page.sets.iter().filter(|set| set.locked.is_none()) { (self.set(set, version)) }
                @for quest in &page.long_quests {
                    section.slab.set {
                        h2 { (quest.title) }
                        (self.goals("tiers", &quest.tiers, version))
                    }
                }
                @for set in page.sets.iter().filter(|set| set.locked.is_some()) { (self.set(set, version)) }
            }
            (self.pager(&page.next_page_token))
        })
    }

    fn set(&self, set: &v1::SetView, version: u64) -> Markup {
        let members = Address {
            set: set.key.clone(),
            ..self.at.to(Place::Entries, "")
        };
        html! {
            section.slab.set.locked[set.locked.is_some()] {
                @if let Some(lock) = &set.locked { (self.lock(lock)) }
                @if !set.name.is_empty() {
                    div.set-title { h2 { (set.name) } a.button href=(members) { (self.say("browse")) } }
                    (gauge(&set.name, set.found, set.total))
                    (self.goals("milestones", &set.milestones, version))
                    (self.goals("collection", &set.quests, version))
                }
            }
        }
    }

    fn lock(&self, lock: &v1::LockView) -> Markup {
        let (made, needed) = (lock.discoveries_made, lock.discoveries_needed);
        let discoveries = self
            .text
            .fill("codex.lock.discoveries", &[("source", &lock.source)]);
        html! {
            div.badged {
                span.medal { (icon(LOCK)) }
                div {
                    strong { (self.say("lock")) }
                    @if made < needed { p.muted { (discoveries) } (gauge(&discoveries, made, needed)) }
                    @for set in &lock.sets {
                        p.muted {
                            @if set.name.is_empty() { (self.say("lock.unknown-set")) }
                            @else { (self.text.fill("codex.lock.set", &[("set", &set.name)])) }
                        }
                    }
                }
            }
        }
    }

    fn goals(&self, heading: &str, goals: &[v1::QuestView], version: u64) -> Markup {
        html! {
            @if !goals.is_empty() {
                h3.caption { (self.say(heading)) }
                ul { @for goal in goals { (self.goal(goal, &format!("codex.{heading}.step"), version)) } }
            }
        }
    }

    /// `step` is the phrase for a goal that has no title.
    fn goal(&self, goal: &v1::QuestView, step: &str, version: u64) -> Markup {
        let title = match goal.title.as_str() {
            "" => self.text.fill(step, &[("count", &goal.total)]),
            title => title.to_owned(),
        };
        // The same button sends the same key, so a double click is one claim.
        let (key, version) = (
            format!("screen-{version}-{:x}", fingerprint(&goal.key)),
            version.to_string(),
        );
        let fields = [
            ("quest", goal.key.as_str()),
            ("idempotency_key", &key),
            ("state_version", &version),
        ];
        html! {
            li.goal.claimed[goal.state() == QuestState::Claimed] data-quest=(goal.key) {
                div {
                    p.chips {
                        strong { (title) }
                        @for money in &goal.reward { span.chip { (money.amount) " " (money.name) } }
                    }
                    (gauge(&title, goal.progress, goal.total))
                }
                @match goal.state() {
                    QuestState::Claimed => span.paid.good role="img" aria-label=(self.say("claimed")) { (icon(TICK)) },
                    QuestState::Reached if self.at.is_operator() => span.chip { (self.say("reached")) },
                    _ if self.at.is_operator() => {},
                    QuestState::Reached => (self.action("/codex/claim", &fields, html! { button.primary { (self.say("claim")) } })),
                    _ => button disabled { (self.say("claim")) },
                }
            }
        }
    }
}
