//! The game's side of the codex: its own feats, the passport's name and the admin key.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use outrigger_host::kit::player_name;
use outrigger_host::{Builder, Control, read_settings, v1};
use outrigger_library::SledLibrary;
use outrigger_library::scoring::{Hit, Part};
use outrigger_progression::{Error, LOCAL_PLAYER, Progression, Report};
use tempfile::{NamedTempFile, TempPath};

use crate::screen::Text;

pub fn open(library: Arc<SledLibrary>) -> anyhow::Result<Progression> {
    let progression = Progression::open(library.clone())?;
    Wording::of(&read_settings(&*library)?).apply(&progression)?;
    Ok(progression)
}

const KEY_FILE: &str = "admin.key";

pub fn attach(progression: &Progression, host: Builder, admin_key: &str) -> Builder {
    let host = progression.attach(host, Some(admin_key.to_owned()));
    let (progression, admin_key) = (progression.clone(), admin_key.to_owned());
    host.services(move |control, services| {
        services.restore(KEY_FILE, &admin_key);
        drop(tokio::spawn(follow_settings(progression, control.clone())))
    })
}

/// Writes `admin.key`, which only the owner can read and which goes when the result is dropped.
pub fn publish_key(run_dir: &Path, key: &str) -> anyhow::Result<TempPath> {
    let path = run_dir.join(KEY_FILE);
    let write = || {
        let mut file = NamedTempFile::new_in(run_dir)?;
        file.write_all(key.as_bytes())?;
        file.persist(&path)?;
        TempPath::try_from_path(&path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// What a play counts for in the game's own catalogue.
pub fn reports(end: &v1::PlayEnd, streak: u32) -> Vec<Report> {
    let count = |id: &str, amount: u32| Report::Count(id.to_owned(), amount.into());
    if end.abandoned || end.bot {
        return Vec::new();
    } else if end.playback {
        return vec![count("watched", 1)];
    }
    let mut reports = vec![
        count("plays", 1),
        count("combo", end.max_combo),
        count("streak", streak),
    ];
    reports.extend((end.misses == 0).then(|| Report::Award("flawless".to_owned())));
    reports
}

/// The most notes hit with no miss between them. A combo may count a hold twice; this never does.
pub fn longest_streak(hits: &[Hit]) -> u32 {
    let (mut held, mut streak, mut longest) = (HashSet::new(), 0, 0);
    for hit in hits {
        let is_counted = hit.part == Part::Tail && held.remove(&hit.column);
        if hit.part == Part::Head {
            held.insert(hit.column);
        }
        streak = hit.offset_ms.map_or(0, |_| streak + u32::from(!is_counted));
        longest = longest.max(streak);
    }
    longest
}

/// The settings that the codex shows: the passport's name, and the language of the game's feats.
#[derive(Clone, PartialEq)]
struct Wording {
    name: String,
    language: String,
}

impl Wording {
    fn of(settings: &v1::Settings) -> Self {
        Self {
            name: player_name(settings).to_owned(),
            language: settings.language.clone(),
        }
    }

    fn apply(&self, progression: &Progression) -> Result<(), Error> {
        progression.name_player(LOCAL_PLAYER, &self.name)?;
        progression.declare("Outrigger", &catalogue(Text::new(&self.language)))
    }
}

fn catalogue(text: Text) -> v1::CatalogueDeclaration {
    let say = |key: &str| text.get(&format!("codex.game.{key}")).to_owned();
    let statistic = |id: &str, best| v1::StatisticDeclaration {
        id: id.to_owned(),
        name: say(id),
        best,
    };
    let feat = |id: &str, goal: Option<(&str, u64)>| v1::FeatDeclaration {
        id: id.to_owned(),
        name: say(id),
        description: Some(say(&format!("{id}.hint"))),
        hidden: goal.is_none(),
        goal: goal.map(|(statistic, count)| v1::FeatGoal {
            statistic: statistic.to_owned(),
            count,
        }),
    };
    v1::CatalogueDeclaration {
        statistics: vec![
            statistic("plays", false),
            statistic("watched", false),
            statistic("combo", true),
            statistic("streak", true),
        ],
        feats: vec![
            feat("first-play", Some(("plays", 1))),
            feat("regular", Some(("plays", 25))),
            feat("stride", Some(("streak", 200))),
            feat("flawless", None),
        ],
        ..v1::CatalogueDeclaration::default()
    }
}

async fn follow_settings(progression: Progression, control: Control) {
    let (mut changes, mut shown) = (control.state_changes(), None);
    loop {
        let wording = control.snapshot().state.settings.as_ref().map(Wording::of);
        if let Some(wording) = wording.filter(|wording| shown.as_ref() != Some(wording)) {
            shown = Some(wording.clone());
            let progression = progression.clone();
            // A store that fails has failed the setting too, which told the player.
            let _ = tokio::task::spawn_blocking(move || wording.apply(&progression)).await;
        }
        if changes.changed().await.is_err() {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use outrigger_library::scoring::synthetic::{Bot, ChartPlan};
    use outrigger_library::scoring::{Judgement, Live, Scorer};

    use super::*;

    #[test]
    fn a_streak_counts_each_note_once_under_every_judgement_and_ends_at_a_miss() {
        let plan = ChartPlan {
            notes: 137,
            hold_ratio: 0.6,
            ..ChartPlan::default()
        };
        for judgement in Judgement::built_ins() {
            let chart = plan.generate();
            let replay = Bot::new("Exact Bot", 0.0, 1).play(&chart);
            let live = Live::new(Scorer::new(chart, judgement, None), replay).unwrap();
            let mut hits = live.playback().hits.clone();
            assert_eq!(longest_streak(&hits), 137, "{}", judgement.id());
            let middle = hits.len() / 2;
            hits[middle].offset_ms = None;
            assert!(longest_streak(&hits) < 100, "{}", judgement.id());
        }
    }
}
