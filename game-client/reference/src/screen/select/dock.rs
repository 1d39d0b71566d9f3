//! The choices for a play, and the buttons that start one.

use maud::{Markup, html};
use outrigger_host::v1::{Choice, Icon};

use super::View;
use crate::screen::icons::{self, icon, outline};
use crate::screen::settings::{choices, describe_range, setting};

impl View<'_> {
    pub(super) fn dock(&self) -> Markup {
        let text = self.text;
        let idle = self.snapshot.state.selected.is_none();
        html! {
            footer.dock.card {
                button.narrow-only popovertarget="library" { (icon(outline(Icon::Music))) span { (text.get("charts.label")) } }
                button.narrow-only popovertarget="options" aria-label=(text.get("options.label")) { (icon(icons::SLIDERS)) }
                div #options .sheet popover { (self.options()) }
                form method="post" action="/play/start" data-then="/play" {
                    button name="by" value="bot" disabled[idle] title=(text.get("play.bot")) aria-label=(text.get("play.bot")) {
                        (icon(icons::BOT))
                    }
                    button.primary name="by" value="keyboard" disabled[idle] aria-keyshortcuts="P" {
                        (icon(icons::PLAY)) (text.get("play.start")) kbd.wide-only aria-hidden="true" { "P" }
                    }
                }
            }
        }
    }

    fn options(&self) -> Markup {
        let (text, state) = (self.text, &self.snapshot.state);
        let chosen = state.settings.clone().unwrap_or_default();
        let applied = state.applied.clone().unwrap_or_default();
        let or_applied = |chosen: &str, applied: &str| {
            if chosen.is_empty() { applied } else { chosen }.to_owned()
        };
        let scales = state.scroll_speeds.iter();
        let scale = scales
            .clone()
            .find(|scale| scale.key == applied.scroll_speed);
        let scales = scales.map(|scale| Choice {
            key: scale.key.clone(),
            name: scale.name.clone(),
        });
        let list =
            |label: &str, name: &str, chosen: &str, blank: Option<&str>, offered: &[Choice]| {
                let blank = blank.map(|key| text.get(key));
                setting(text.get(label), choices(text, name, chosen, blank, offered))
            };
        html! {
            div.short {
                (setting(text.get("options.rate"), html! {
                    input type="number" name="rate" value=(chosen.rate) min="0.5" max="3" step="0.05"
                        data-invalid=(describe_range(text, 0.5, 3.0));
                }))
            }
            (list("options.judgement", "judgement", &or_applied(&chosen.judgement, &applied.judgement), None, &state.judgements))
            (list("options.calculator", "calculator", &chosen.calculator, Some("options.automatic"), &state.calculators))
            (list("options.modifier", "modifier", &chosen.modifier, Some("options.none"), &state.modifiers))
            (list("options.scale", "scroll_speed", &or_applied(&chosen.scroll_speed, &applied.scroll_speed), None, &scales.collect::<Vec<_>>()))
            @if let Some(scale) = scale {
                div.short {
                    (setting(text.get("options.speed"), html! {
                        input type="number" name="scroll_setting" value=(applied.scroll_setting)
                            min=(scale.min) max=(scale.max) step=(step(scale.max - scale.min))
                            data-invalid=(describe_range(text, scale.min, scale.max));
                    }))
                }
            }
        }
    }
}

/// The power of ten that crosses a scale in 20 to 200 steps.
fn step(span: f64) -> f64 {
    10f64.powf((span / 20.0).log10().floor())
}
